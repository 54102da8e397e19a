//! The ground's layers on the GPU, as the texture arrays that `shaders/include/ground/layers.glsl` reads.

use std::sync::Arc;

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, UVec2, Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4};
use image::RgbaImage;
use rayon::prelude::*;

use crate::gpu::{Device, Image, ImageDesc, Sampler, Staging, vk};
use crate::scene::{
    Cover, DrapedImage, Effect, Ground, Layer, MAX_LAYERS, Material, Rule, View, drape, mipmaps, noise_map,
};
use crate::terrain::Heightmap;
use crate::{constants, srgb};

const COLOURS: vk::Format = vk::Format::R8G8B8A8_SRGB;
const NUMBERS: vk::Format = vk::Format::R8G8B8A8_UNORM;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct LayerUniforms {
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
    pub bias: Vec3,
    pub noise: f32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GroundUniforms {
    pub layers: [LayerUniforms; MAX_LAYERS],
    pub splat_uv: Vec4,
    pub draped_uv: Vec4,
}

pub(crate) struct GroundMaps {
    pub albedo: Image,
    /// Made when a view first has normal maps or highlights.
    pub normal_roughness: Option<Image>,
    materials: Vec<Arc<Material>>,
    pub splat: Image,
    pub noise: Image,
    /// The draped image, with its alpha premultiplied.
    pub image: Option<Image>,
    /// The samplers of the layers and of the draped image, with the anisotropy that the last view chose.
    pub samplers: (Sampler, Sampler),
    anisotropy: u32,
    pub noise_sampler: Sampler,
    /// Each with its repeats in a metre.
    layers: Vec<(DVec2, LayerUniforms)>,
    splat_uv: Vec4,
    draped_uv: Vec4,
    cell: DVec2,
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

        let layers: Vec<_> = ground.layers.iter().map(|layer| (repeats(layer), LayerUniforms::new(layer))).collect();
        let image = ground.image.as_deref();
        Ok(Self {
            samplers: samplers(staging.device(), 1)?,
            anisotropy: 1,
            noise_sampler: Sampler::new(staging.device(), "noise", vk::Filter::LINEAR, vk::SamplerAddressMode::REPEAT)?,
            noise: upload_array(
                staging,
                "noise",
                NUMBERS,
                UVec2::splat(noise_map::SIDE),
                &[&*noise_map::NOISE_MAP],
                |&map| map.clone(),
            )?,
            albedo: upload_array(staging, "colour texture", COLOURS, size, &materials, |it| it.pack_albedo(size))?,
            normal_roughness: None,
            image: image.map(|image| upload_draped(staging, image)).transpose()?,
            splat: upload_array(staging, "splat texture", NUMBERS, splat_size, splats, RgbaImage::clone)?,
            materials,
            layers,
            splat_uv: splat_uv(splat_size, terrain),
            draped_uv: image.map_or(Vec4::ZERO, |image| draped_uv(image, terrain)),
            cell: terrain.cell(),
        })
    }

    /// Uploads what a view is the first to need.
    pub fn ensure_for(&mut self, staging: &mut Staging, view: &View) -> Result<()> {
        if self.anisotropy != view.drawing.anisotropy {
            (self.samplers, self.anisotropy) =
                (samplers(staging.device(), view.drawing.anisotropy)?, view.drawing.anisotropy);
        }
        if self.normal_roughness.is_none()
            && [Effect::NormalMaps, Effect::Specular].iter().any(|&it| view.drawing.applies(it))
        {
            let has_any = self.materials.iter().any(|material| material.has_normal_roughness());
            let size = if has_any { self.albedo.size() } else { UVec2::ONE };
            let pack = |material: &Arc<Material>| material.pack_finish(size);
            self.normal_roughness =
                Some(upload_array(staging, "normal and roughness texture", NUMBERS, size, &self.materials, pack)?);
        }
        Ok(())
    }

    pub fn set_tiling(&mut self, ground: &Ground) {
        for ((scale, _), layer) in self.layers.iter_mut().zip(&ground.layers) {
            *scale = repeats(layer);
        }
    }

    /// The uniforms depend on the eye, so they are made for each frame.
    pub fn uniforms(&self, eye: DVec3) -> GroundUniforms {
        let mut uniforms = GroundUniforms { splat_uv: self.splat_uv, draped_uv: self.draped_uv, ..Zeroable::zeroed() };
        for (slot, &(scale, layer)) in uniforms.layers.iter_mut().zip(&self.layers) {
            // Whole repeats are dropped in `f64`, so a texture far from the map's corner keeps its precision.
            *slot = LayerUniforms {
                uv_from_eye: Vec4::from((scale.as_vec2(), (eye.xz() * scale).fract().as_vec2())),
                repeats_per_sample: ((scale * self.cell).fract() * 2_f64.powi(32)).as_uvec2(),
                side_offset: (DVec2::new(eye.z, -eye.y) * scale).fract().as_vec2(),
                ..layer
            };
        }
        uniforms
    }
}

/// The samplers of the layers and of the draped image.
fn samplers(device: &Arc<Device>, anisotropy: u32) -> Result<(Sampler, Sampler)> {
    let layers = Sampler::anisotropic(device, "layers", vk::SamplerAddressMode::REPEAT, anisotropy)?;
    Ok((layers, Sampler::anisotropic(device, "draped image", vk::SamplerAddressMode::CLAMP_TO_EDGE, anisotropy)?))
}

impl LayerUniforms {
    fn new(layer: &Layer) -> Self {
        let (cover, rule) = match layer.cover {
            Cover::Base => (constants::COVER_BASE, Rule::ALL),
            Cover::Rule(rule) => (constants::COVER_RULE, rule),
            Cover::Over => (constants::COVER_OVER, Rule::ALL),
            Cover::Beside => (constants::COVER_BESIDE, Rule::ALL),
        };
        let [height_band, slope_band, curvature_band] =
            [rule.height, rule.slope, rule.curvature].map(|band| Vec3A::new(band.from, band.to, band.fade));
        Self {
            variation: layer.variation,
            ruggedness: layer.ruggedness,
            tint: layer.tint,
            cover,
            mean_albedo: layer.material.mean_albedo().into(),
            height_band,
            slope_band,
            curvature_band,
            bias: rule.bias,
            noise: rule.noise,
            ..Self::zeroed()
        }
    }
}

/// How often a layer repeats in a metre, eastward and southward.
fn repeats(layer: &Layer) -> DVec2 {
    let image = layer.material.size();
    f64::from(image.x) / (image.as_dvec2() * layer.tiling)
}

/// The scale and the offset from metres on the map to splat maps of this size.
fn splat_uv(image: UVec2, terrain: &Heightmap) -> Vec4 {
    let (scale, offset) = drape(image, terrain.size());
    Vec4::from(((scale / terrain.extent()).as_vec2(), offset.as_vec2()))
}

/// The scale and the offset from metres on the map to the draped image.
fn draped_uv(&DrapedImage { corner, extent, .. }: &DrapedImage, terrain: &Heightmap) -> Vec4 {
    Vec4::from(((extent * terrain.cell()).recip().as_vec2(), (-corner / extent).as_vec2()))
}

/// Its alpha is premultiplied in linear light, so that filtering takes no colour from pixels that have no data.
fn upload_draped(staging: &mut Staging, image: &DrapedImage) -> Result<Image> {
    let premultiplied = |pixels: &&RgbaImage| {
        let mut pixels = (*pixels).clone();
        for [rgb @ .., alpha] in pixels.as_chunks_mut::<4>().0.iter_mut().filter(|pixel| pixel[3] < 255) {
            let times_alpha =
                |byte: u8| srgb::encode(srgb::decode(f32::from(byte) / 255.0) * f32::from(*alpha) / 255.0);
            *rgb = if *alpha == 0 { [0; 3] } else { rgb.map(|byte| (255.0 * times_alpha(byte) + 0.5) as u8) };
        }
        pixels
    };
    upload_array(staging, "draped image", COLOURS, image.pixels.dimensions().into(), &[&image.pixels], premultiplied)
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
