//! The ground's layers on the GPU, as the texture arrays that `shaders/include/ground.glsl` reads.

use std::borrow::Borrow;
use std::sync::Arc;

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, UVec2, Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4};
use image::RgbaImage;

use crate::gpu::{Descriptor, Device, Image, ImageDesc, Recorder, Sampler, Staging, Use, vk};
use crate::scene::{Cover, Ground, Layer, MAX_LAYERS, Mapping, Rule, View, drape, noise_map};
use crate::terrain::Heightmap;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct LayerUniforms {
    pub uv_from_eye: Vec4,
    pub side_offset: Vec2,
    pub variation: f32,
    pub ruggedness: f32,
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
    pub splat_uv_from_eye: Vec4,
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
    finish: Image,
    splat: Image,
    noise: Image,
    /// With its anisotropy.
    layer_sampler: Option<(Sampler, u32)>,
    noise_sampler: Sampler,
    splat_sampler: Sampler,
    layers: Vec<(UvTransform, LayerUniforms)>,
    splat_uv: UvTransform,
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
        let materials = || ground.layers.iter().map(|layer| &layer.material);
        let size = materials().map(|material| material.size()).fold(UVec2::ONE, UVec2::max);
        let finish_size = if materials().any(|material| material.has_finish()) { size } else { UVec2::ONE };
        let albedos = materials().map(|material| material.pack_albedo(size));
        let finishes = materials().map(|material| material.pack_finish(finish_size));
        let no_splat = [RgbaImage::new(1, 1)];
        let splats = ground.splat.as_ref().map_or(&no_splat[..], |splat| &splat.images);
        let splat_size = splats[0].dimensions().into();

        let layers = ground.layers.iter().map(|layer| {
            let uv = match layer.mapping {
                Mapping::Tiled(metres) => UvTransform::tiled(metres, layer.material.size()),
                Mapping::Draped => UvTransform::draped(size, terrain),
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
                vk::Format::R8G8B8A8_UNORM,
                UVec2::splat(noise_map::SIDE),
                [&*noise_map::NOISE_MAP].into_iter(),
            )?,
            has_noise: layers.iter().any(|(_, layer)| layer.variation > 0.0 || layer.noise > 0.0),
            albedo: upload_array(staging, "colour texture", vk::Format::R8G8B8A8_SRGB, size, albedos)?,
            finish: upload_array(staging, "finish texture", vk::Format::R8G8B8A8_UNORM, finish_size, finishes)?,
            splat: upload_array(staging, "splat texture", vk::Format::R8G8B8A8_UNORM, splat_size, splats.iter())?,
            layers,
            splat_uv: UvTransform::draped(splat_size, terrain),
            has_splat: ground.splat.is_some(),
        })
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

        let mut uniforms = GroundUniforms { splat_uv_from_eye: self.splat_uv.relative_to(eye), ..Zeroable::zeroed() };
        for (slot, (uv, layer)) in uniforms.layers.iter_mut().zip(&self.layers) {
            *slot = LayerUniforms {
                uv_from_eye: uv.relative_to(eye),
                side_offset: (DVec2::new(eye.z, -eye.y) * uv.scale).fract().as_vec2(),
                ..*layer
            };
        }
        Ok([
            Descriptor::Uniform(recorder.write_discard(&[uniforms])?.untyped()),
            Descriptor::Texture(&self.albedo, sampler),
            Descriptor::Texture(&self.finish, sampler),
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

fn upload_array(
    staging: &mut Staging,
    name: &str,
    format: vk::Format,
    size: UVec2,
    pictures: impl ExactSizeIterator<Item = impl Borrow<RgbaImage>>,
) -> Result<Image> {
    let layers = Some(pictures.len() as u32);
    let desc =
        ImageDesc { layers, mipmapped: true, resting: Use::FragmentRead, ..ImageDesc::texture(name, format, size) };
    let array = Image::new(staging, &desc)?;
    for (layer, picture) in (0..).zip(pictures) {
        staging.fill_rect::<[u8; 4]>(&array, array.rect(layer), bytemuck::cast_slice(picture.borrow()))?;
    }
    staging.generate_mipmaps(&array)?;
    Ok(array)
}
