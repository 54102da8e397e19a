//! The ground's layers on the GPU, as the texture arrays that `shaders/include/ground.glsl` reads.

use std::sync::Arc;

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, UVec2, Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4};
use image::RgbaImage;
use rayon::prelude::*;

use crate::gpu::{Descriptor, Device, Image, ImageDesc, Recorder, Sampler, Staging, vk};
use crate::scene::{
    Cover, Effect, Ground, Layer, MAX_LAYERS, Mapping, Material, Rule, View, drape, mipmaps, noise_map,
};
use crate::terrain::Heightmap;

const COLOURS: vk::Format = vk::Format::R8G8B8A8_SRGB;
const NUMBERS: vk::Format = vk::Format::R8G8B8A8_UNORM;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct LayerUniforms {
    pub uv_from_eye: Vec4,
    pub side_offset: Vec2,
    pub variation: f32,
    pub ruggedness: f32,
    pub repeats_per_sample: UVec2,
    padding: [u32; 2],
    pub tint: Vec3,
    pub cover: u32,
    pub mean_albedo: Vec3A,
    pub height_band: Vec3A,
    pub slope_band: Vec3A,
    pub curvature_band: Vec3A,
    pub lean: Vec3,
    pub noise: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct GroundUniforms {
    pub layers: [LayerUniforms; MAX_LAYERS],
    pub splat_uv: Vec4,
    pub draped_uv: Vec4,
}

/// From metres east and south to a texture's coordinates.
#[derive(Clone, Copy)]
struct UvTransform {
    scale: DVec2,
    offset: DVec2,
    repeats: bool,
}

pub(super) struct GroundMaps {
    albedo: Image,
    /// Made when a view first has normal maps or highlights.
    finish: Option<Image>,
    materials: Vec<Arc<Material>>,
    splat: Image,
    noise: Image,
    /// With its anisotropy.
    layer_sampler: Option<(Sampler, u32)>,
    noise_sampler: Sampler,
    splat_sampler: Sampler,
    layers: Vec<(UvTransform, LayerUniforms)>,
    splat_uv: UvTransform,
    draped_uv: UvTransform,
    cell: DVec2,
    pub has_splat: bool,
    pub has_noise: bool,
}

impl GroundMaps {
    pub fn upload(staging: &mut Staging, ground: &Ground, terrain: &Heightmap) -> Result<Self> {
        let count = ground.layers.len();
        anyhow::ensure!(
            (1..=MAX_LAYERS).contains(&count),
            "there are {count} layers, and there must be 1 to {MAX_LAYERS}"
        );
        // The images of an array are all one size, so each grows to the largest.
        let materials: Vec<_> = ground.layers.iter().map(|layer| layer.material.clone()).collect();
        let size = materials.iter().map(|material| material.size()).fold(UVec2::ONE, UVec2::max);
        let no_splat = [RgbaImage::new(1, 1)];
        let splats = ground.splat.as_ref().map_or(&no_splat[..], |splat| &splat.images);
        let splat_size = splats[0].dimensions().into();

        let draped_uv = UvTransform::draped(size, terrain);
        let layers = ground.layers.iter().map(|layer| {
            let uv = match layer.mapping {
                Mapping::Tiled(metres) => UvTransform::tiled(metres, layer.material.size()),
                Mapping::Draped => draped_uv,
            };
            (uv, LayerUniforms::new(layer))
        });
        let layers: Vec<_> = layers.collect();
        let sampler = |name, address| Sampler::new(staging.device(), name, vk::Filter::LINEAR, address);
        Ok(Self {
            layer_sampler: None,
            splat_sampler: sampler("splat maps", vk::SamplerAddressMode::CLAMP_TO_EDGE)?,
            noise_sampler: sampler("noise", vk::SamplerAddressMode::REPEAT)?,
            noise: upload_array(
                staging,
                "noise",
                NUMBERS,
                UVec2::splat(noise_map::SIDE),
                &[&*noise_map::NOISE_MAP],
                |&map| map.clone(),
            )?,
            has_noise: layers.iter().any(|(_, layer)| layer.variation > 0.0 || layer.noise > 0.0),
            albedo: upload_array(staging, "colour texture", COLOURS, size, &materials, |it| it.pack_albedo(size))?,
            finish: None,
            splat: upload_array(staging, "splat texture", NUMBERS, splat_size, splats, RgbaImage::clone)?,
            materials,
            layers,
            splat_uv: UvTransform::draped(splat_size, terrain),
            draped_uv,
            cell: terrain.cell(),
            has_splat: ground.splat.is_some(),
        })
    }

    /// Uploads what a view is the first to need.
    pub fn suit(&mut self, staging: &mut Staging, view: &View) -> Result<()> {
        if self.finish.is_none() && [Effect::NormalMaps, Effect::Specular].iter().any(|&it| view.drawing.applies(it)) {
            let has_any = self.materials.iter().any(|material| material.has_finish());
            let size = if has_any { self.albedo.size() } else { UVec2::ONE };
            let pack = |material: &Arc<Material>| material.pack_finish(size);
            self.finish = Some(upload_array(staging, "finish texture", NUMBERS, size, &self.materials, pack)?);
        }
        Ok(())
    }

    pub fn set_tiling(&mut self, ground: &Ground) {
        for ((uv, _), layer) in self.layers.iter_mut().zip(&ground.layers) {
            if let Mapping::Tiled(metres) = layer.mapping {
                *uv = UvTransform::tiled(metres, layer.material.size());
            }
        }
    }

    pub fn layer_count(&self) -> u32 {
        self.layers.len() as u32
    }

    /// Writes this frame's uniforms, which depend on the eye.
    pub fn descriptors(
        &mut self,
        device: &Arc<Device>,
        recorder: &mut Recorder,
        view: &View,
    ) -> Result<[Descriptor<'_>; 5]> {
        let (eye, anisotropy) = (view.camera.eye, view.drawing.anisotropy);
        let sampler = match self.layer_sampler.take().filter(|(_, made_with)| *made_with == anisotropy) {
            Some(sampler) => sampler,
            None => {
                let repeats = self.layers.iter().any(|(uv, _)| uv.repeats);
                let address =
                    if repeats { vk::SamplerAddressMode::REPEAT } else { vk::SamplerAddressMode::CLAMP_TO_EDGE };
                (Sampler::anisotropic(device, "layers", address, anisotropy)?, anisotropy)
            }
        };
        let (sampler, _) = &*self.layer_sampler.insert(sampler);

        let mut uniforms = GroundUniforms {
            splat_uv: self.splat_uv.relative_to(DVec3::ZERO),
            draped_uv: self.draped_uv.relative_to(DVec3::ZERO),
            ..Zeroable::zeroed()
        };
        for (slot, (uv, layer)) in uniforms.layers.iter_mut().zip(&self.layers) {
            *slot = LayerUniforms {
                uv_from_eye: uv.relative_to(eye),
                repeats_per_sample: ((uv.scale * self.cell).fract() * 2_f64.powi(32)).as_uvec2(),
                side_offset: (DVec2::new(eye.z, -eye.y) * uv.scale).fract().as_vec2(),
                ..*layer
            };
        }
        Ok([
            Descriptor::Uniform(recorder.write_discard(&[uniforms])?.untyped()),
            Descriptor::Texture(&self.albedo, sampler),
            // Something must be bound, even where no shader reads it.
            Descriptor::Texture(self.finish.as_ref().unwrap_or(&self.albedo), sampler),
            Descriptor::Texture(&self.splat, &self.splat_sampler),
            Descriptor::Texture(&self.noise, &self.noise_sampler),
        ])
    }
}

impl LayerUniforms {
    fn new(layer: &Layer) -> Self {
        let (cover, rule) = match layer.cover {
            Cover::Base => (0, Rule::ALL),
            Cover::Rule(rule) => (1, rule),
            Cover::Over => (2, Rule::ALL),
            Cover::Beside => (3, Rule::ALL),
        };
        let [height_band, slope_band, curvature_band] =
            [rule.height, rule.slope, rule.curvature].map(|band| Vec3A::new(band.from, band.to, band.fade));
        Self {
            variation: layer.variation,
            ruggedness: if layer.mapping == Mapping::Draped { -1.0 } else { layer.ruggedness },
            tint: layer.tint,
            cover,
            mean_albedo: layer.material.mean_albedo().into(),
            height_band,
            slope_band,
            curvature_band,
            lean: rule.lean,
            noise: rule.noise,
            ..Self::zeroed()
        }
    }
}

impl UvTransform {
    fn tiled(metres: f64, image: UVec2) -> Self {
        Self { scale: f64::from(image.x) / (image.as_dvec2() * metres), offset: DVec2::ZERO, repeats: true }
    }

    fn draped(image: UVec2, terrain: &Heightmap) -> Self {
        let (scale, offset) = drape(image, terrain.size());
        Self { scale: scale / terrain.extent(), offset, repeats: false }
    }

    /// For positions relative to the eye. Whole repeats are dropped in `f64`, so a texture far from the map's corner
    /// keeps its precision.
    fn relative_to(&self, eye: DVec3) -> Vec4 {
        let at_eye = eye.xz() * self.scale + self.offset;
        Vec4::from((self.scale.as_vec2(), if self.repeats { at_eye.fract() } else { at_eye }.as_vec2()))
    }
}

/// A layer for each source, with a lock for each of its mip levels.
fn upload_array<T: Sync>(
    staging: &mut Staging,
    name: &str,
    format: vk::Format,
    size: UVec2,
    sources: &[T],
    picture: impl Fn(&T) -> RgbaImage + Sync,
) -> Result<Image> {
    let desc =
        ImageDesc { layers: Some(sources.len() as u32), mipmapped: true, ..ImageDesc::texture(name, format, size) };
    let (array, mut layers) = (Image::new(staging, &desc)?, 0..);
    // A few at a time, since they may be large.
    for sources in sources.chunks(rayon::current_num_threads().min(4)) {
        let chains: Vec<_> = sources.par_iter().map(|it| mipmaps::chain(picture(it), format == COLOURS)).collect();
        for (chain, layer) in chains.iter().zip(&mut layers) {
            for (level, picture) in (0..).zip(chain) {
                staging.fill_rect::<[u8; 4]>(&array, array.level_rect(layer, level), picture.as_chunks().0)?;
            }
        }
    }
    Ok(array)
}
