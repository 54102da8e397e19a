//! The ground's layers on the GPU, as the texture arrays that `shaders/include/ground.glsl` reads.

use std::sync::Arc;

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use glam::{DVec2, UVec2, Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4};
use image::RgbaImage;
use rayon::prelude::*;

use crate::gpu::{Descriptor, Device, Image, ImageDesc, Recorder, Sampler, Staging, vk};
use crate::scene::{
    Cover, DrapedImage, Effect, Ground, Layer, MAX_LAYERS, Material, Rule, View, drape, mipmaps, noise_map,
};
use crate::srgb;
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

pub(super) struct GroundMaps {
    albedo: Image,
    /// Made when a view first has normal maps or highlights.
    finish: Option<Image>,
    materials: Vec<Arc<Material>>,
    splat: Image,
    noise: Image,
    /// The draped image, with its alpha premultiplied.
    image: Option<Image>,
    /// For the layers and for the draped image, with their anisotropy.
    samplers: Option<([Sampler; 2], u32)>,
    noise_sampler: Sampler,
    splat_sampler: Sampler,
    /// Each with its repeats in a metre.
    layers: Vec<(DVec2, LayerUniforms)>,
    splat_uv: Vec4,
    draped_uv: Vec4,
    cell: DVec2,
    pub has_splat: bool,
    pub has_noise: bool,
    pub image_hides_all: bool,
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
        let sampler = |name, address| Sampler::new(staging.device(), name, vk::Filter::LINEAR, address);
        Ok(Self {
            samplers: None,
            image_hides_all: image.is_some_and(|image| image.hides_all(terrain.size())),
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
            image: image.map(|image| upload_draped(staging, image)).transpose()?,
            splat: upload_array(staging, "splat texture", NUMBERS, splat_size, splats, RgbaImage::clone)?,
            materials,
            layers,
            splat_uv: splat_uv(splat_size, terrain),
            draped_uv: image.map_or(Vec4::ZERO, |image| draped_uv(image, terrain)),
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
        for ((scale, _), layer) in self.layers.iter_mut().zip(&ground.layers) {
            *scale = repeats(layer);
        }
    }

    pub fn has_image(&self) -> bool {
        self.image.is_some()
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
    ) -> Result<[Descriptor<'_>; 6]> {
        let (eye, anisotropy) = (view.camera.eye, view.drawing.anisotropy);
        let samplers = match self.samplers.take().filter(|(_, made_with)| *made_with == anisotropy) {
            Some((samplers, _)) => samplers,
            None => [
                Sampler::anisotropic(device, "layers", vk::SamplerAddressMode::REPEAT, anisotropy)?,
                Sampler::anisotropic(device, "draped image", vk::SamplerAddressMode::CLAMP_TO_EDGE, anisotropy)?,
            ],
        };
        let ([sampler, image_sampler], _) = &*self.samplers.insert((samplers, anisotropy));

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
        Ok([
            Descriptor::Uniform(recorder.write_discard(&[uniforms])?.untyped()),
            Descriptor::Texture(&self.albedo, sampler),
            // Something must be bound, even where no shader reads it.
            Descriptor::Texture(self.finish.as_ref().unwrap_or(&self.albedo), sampler),
            Descriptor::Texture(&self.splat, &self.splat_sampler),
            Descriptor::Texture(&self.noise, &self.noise_sampler),
            Descriptor::Texture(self.image.as_ref().unwrap_or(&self.albedo), image_sampler),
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
            ruggedness: layer.ruggedness,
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
