//! The terrain on the GPU, as the arrays of tiles that `shaders/include/tiles.glsl` reads.

use anyhow::{Context, Result};
use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};
use half::f16;
use rayon::prelude::*;

use crate::formats::Voids;
use crate::gpu::{Buffer, Descriptor, Image, ImageDesc, Sampler, Staging, Use, vk};
use crate::scene::{Effect, Effects};
use crate::terrain::{
    Heightmap, SlopeLevel, TILE_SAMPLES, TileLevel, TilePyramid, curvature, sky_visibility, without_terraces,
};

/// Enough for the longest map that has a legal number of samples.
const MAX_LEVELS: usize = 24;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct LevelUniforms {
    pub last_tile: UVec2,
    pub first_slot: u32,
    pub tiles_across: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct TileUniforms {
    pub levels: [LevelUniforms; MAX_LEVELS],
    pub last_sample: UVec2,
    pub top_level: u32,
    pub height_step: f32,
}

pub(super) struct Tiles {
    pub pyramid: TilePyramid,
    pub cuts_voids: bool,
    /// Sun, sky, curvature, and what smoothing adds to the height. `shadows` writes the first, and the coarser levels.
    pub light: Image,
    uniforms: Buffer<TileUniforms>,
    heights: Image,
    slopes: Image,
    /// One texel, unless voids are cut.
    voids: Image,
    /// Whether the slopes and the light were made with smoothed terraces, and with sky occlusion.
    made_with: Option<[bool; 2]>,
    /// Not every GPU can filter 32-bit floats, and heights are only ever fetched.
    nearest: Sampler,
    linear: Sampler,
}

impl Tiles {
    /// Uploads the heights. [`Self::update`] must follow before a frame is drawn.
    pub fn upload(staging: &mut Staging, terrain: &Heightmap, voids: Voids) -> Result<Self> {
        use vk::ImageUsageFlags as Usage;
        let device = staging.device().clone();
        let pyramid = TilePyramid::new(terrain.last());
        let (finest, cuts_voids) = (pyramid.levels()[0], voids == Voids::Cut && terrain.void_count() > 0);
        let all = (TILE_SAMPLES, pyramid.slots());
        let void_tiles = if cuts_voids { (TILE_SAMPLES, finest.tiles.element_product()) } else { (1, 1) };
        let mut array = |name, format, (side, layers), usage| {
            let tile = ImageDesc::texture(name, format, UVec2::splat(side));
            Image::new(staging, &ImageDesc { layers: Some(layers), usage, ..tile }).with_context(|| {
                let UVec2 { x, y } = terrain.size();
                format!("a terrain of {x}x{y} samples is too large for this device; crop it or scale it down")
            })
        };
        let clamped = |name, filter| Sampler::new(&device, name, filter, vk::SamplerAddressMode::CLAMP_TO_EDGE);
        let tiles = Self {
            heights: array("height tiles", vk::Format::R32_SFLOAT, all, Usage::SAMPLED)?,
            slopes: array("slope tiles", vk::Format::R16G16_SFLOAT, all, Usage::SAMPLED)?,
            light: array("light tiles", vk::Format::R8G8B8A8_UNORM, all, Usage::SAMPLED | Usage::STORAGE)?,
            voids: array("void tiles", vk::Format::R8_UNORM, void_tiles, Usage::SAMPLED)?,
            uniforms: Buffer::new(&device, "tile table", 1, vk::BufferUsageFlags::UNIFORM_BUFFER, Use::ShaderRead)?,
            nearest: clamped("heights", vk::Filter::NEAREST)?,
            linear: clamped("slopes and light", vk::Filter::LINEAR)?,
            made_with: None,
            cuts_voids,
            pyramid,
        };
        staging.fill(&tiles.uniforms, [TileUniforms::new(&tiles.pyramid, terrain)])?;
        for level in tiles.pyramid.levels() {
            fill_level(staging, &tiles.heights, level, |point| {
                terrain.height((point << level.level).min(terrain.last()))
            })?;
        }
        if cuts_voids {
            fill_level(staging, &tiles.voids, &finest, |point| {
                255 * u8::from(terrain.is_void(point.min(terrain.last())))
            })?;
        }
        Ok(tiles)
    }

    /// Makes the slopes and the finest light tiles, unless they suit these effects already. Returns whether it did.
    pub fn update(&mut self, staging: &mut Staging, terrain: &Heightmap, effects: Effects) -> Result<bool> {
        let wanted @ [smooths, occludes] =
            [Effect::SmoothTerraces, Effect::SkyOcclusion].map(|effect| effects.has(effect));
        if self.made_with == Some(wanted) {
            return Ok(false);
        }
        let smooth = smooths.then(|| without_terraces(terrain)).flatten();
        let lit = smooth.as_ref().unwrap_or(terrain);

        let (mut slopes, steepest) = (SlopeLevel::finest(lit), Vec2::splat(f16::MAX.into()));
        for level in self.pyramid.levels() {
            fill_level(staging, &self.slopes, level, |point| {
                slopes.at(point).clamp(-steepest, steepest).to_array().map(f16::from_f32)
            })?;
            slopes = slopes.coarser();
        }

        let (sky, curvature) = (occludes.then(|| sky_visibility(lit)), curvature(lit));
        let signed = |value: f32| (128.5 + 127.0 * value) as u8;
        fill_level(staging, &self.light, &self.pyramid.levels()[0], |point| {
            let at = point.min(terrain.last());
            let smoothing = (lit.height(at) - terrain.height(at)) / terrain.step().max(f32::MIN_POSITIVE);
            [
                255,
                sky.as_ref().map_or(255, |sky| (0.5 + 255.0 * sky.at(at)) as u8),
                signed(curvature.at(at)),
                signed(smoothing),
            ]
        })?;
        self.made_with = Some(wanted);
        Ok(true)
    }

    pub fn descriptors(&self) -> [Descriptor<'_>; 5] {
        [
            Descriptor::Uniform(self.uniforms.slice().untyped()),
            Descriptor::Texture(&self.heights, &self.nearest),
            Descriptor::Texture(&self.slopes, &self.linear),
            Descriptor::Texture(&self.voids, &self.nearest),
            Descriptor::Texture(&self.light, &self.linear),
        ]
    }
}

/// Computes each tile of a level straight into staging memory. `texel` takes the level's own points.
fn fill_level<T: Pod + Send>(
    staging: &mut Staging,
    tiles: &Image,
    level: &TileLevel,
    texel: impl Fn(UVec2) -> T + Sync,
) -> Result<()> {
    for (slot, origin) in level.origins() {
        let mut lock = staging.lock_rect::<T>(tiles, tiles.rect(slot))?;
        (origin.y..).zip(lock.rows_mut()).collect::<Vec<_>>().into_par_iter().for_each(|(y, row)| {
            (origin.x..).zip(row).for_each(|(x, slot)| *slot = texel(UVec2::new(x, y)));
        });
        lock.unlock()?;
    }
    Ok(())
}

impl TileUniforms {
    fn new(pyramid: &TilePyramid, terrain: &Heightmap) -> Self {
        let top_level = pyramid.levels().len() as u32 - 1;
        let mut uniforms =
            Self { last_sample: terrain.last(), top_level, height_step: terrain.step(), ..Self::zeroed() };
        for (slot, &TileLevel { tiles, first_slot, .. }) in uniforms.levels.iter_mut().zip(pyramid.levels()) {
            *slot = LevelUniforms { last_tile: tiles - 1, first_slot, tiles_across: tiles.x };
        }
        uniforms
    }
}
