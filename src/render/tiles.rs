//! The terrain's heights and slopes on the GPU, as the arrays of tiles that `shaders/include/tiles.glsl` reads.

use anyhow::{Context, Result};
use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};
use half::f16;
use rayon::prelude::*;

use crate::formats::Voids;
use crate::gpu::{Buffer, Descriptor, Image, ImageDesc, Sampler, Staging, Use, vk};
use crate::terrain::{Heightmap, SlopeLevel, TILE_SAMPLES, TileLevel, TilePyramid, grid};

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
    padding: u32,
}

pub(super) struct Tiles {
    uniforms: Buffer<TileUniforms>,
    heights: Image,
    slopes: Image,
    /// One texel, unless voids are cut.
    voids: Image,
    pub cuts_voids: bool,
    /// Not every GPU can filter 32-bit floats, and heights are only ever fetched.
    nearest: Sampler,
    linear: Sampler,
}

impl Tiles {
    pub fn upload(staging: &mut Staging, terrain: &Heightmap, voids: Voids) -> Result<Self> {
        let device = staging.device().clone();
        let pyramid = TilePyramid::new(terrain.last());
        let cuts_voids = voids == Voids::Cut && terrain.void_count() > 0;
        let (all, finest) =
            ((TILE_SAMPLES, pyramid.slots()), (TILE_SAMPLES, pyramid.levels()[0].tiles.element_product()));
        let mut array = |name, format, (side, layers)| {
            let tile = ImageDesc::texture(name, format, UVec2::splat(side));
            Image::new(staging, &ImageDesc { layers: Some(layers), ..tile }).with_context(|| {
                let UVec2 { x, y } = terrain.size();
                format!("a terrain of {x}x{y} samples is too large for this device; crop it or scale it down")
            })
        };
        let clamped = |name, filter| Sampler::new(&device, name, filter, vk::SamplerAddressMode::CLAMP_TO_EDGE);
        let tiles = Self {
            heights: array("height tiles", vk::Format::R32_SFLOAT, all)?,
            slopes: array("slope tiles", vk::Format::R16G16_SFLOAT, all)?,
            voids: array("void tiles", vk::Format::R8_UNORM, if cuts_voids { finest } else { (1, 1) })?,
            cuts_voids,
            uniforms: Buffer::new(&device, "tile table", 1, vk::BufferUsageFlags::UNIFORM_BUFFER, Use::ShaderRead)?,
            nearest: clamped("heights", vk::Filter::NEAREST)?,
            linear: clamped("slopes", vk::Filter::LINEAR)?,
        };
        staging.fill(&tiles.uniforms, [TileUniforms::new(&pyramid, terrain)])?;

        let mut slopes = SlopeLevel::finest(terrain);
        for level in pyramid.levels() {
            tiles.upload_level(staging, terrain, level, &slopes)?;
            slopes = slopes.coarser();
        }
        if cuts_voids {
            tiles.upload_voids(staging, terrain, &pyramid.levels()[0])?;
        }
        Ok(tiles)
    }

    pub fn descriptors(&self) -> [Descriptor<'_>; 4] {
        [
            Descriptor::Uniform(self.uniforms.slice().untyped()),
            Descriptor::Texture(&self.heights, &self.nearest),
            Descriptor::Texture(&self.slopes, &self.linear),
            Descriptor::Texture(&self.voids, &self.nearest),
        ]
    }

    fn upload_voids(&self, staging: &mut Staging, terrain: &Heightmap, finest: &TileLevel) -> Result<()> {
        for (slot, origin) in finest.origins() {
            let mut lock = staging.lock_rect::<u8>(&self.voids, self.voids.rect(slot))?;
            for (texel, at) in lock.rows_mut().flatten().zip(grid::points(UVec2::splat(TILE_SAMPLES))) {
                *texel = if terrain.is_void((origin + at).min(terrain.last())) { 255 } else { 0 };
            }
            lock.unlock()?;
        }
        Ok(())
    }

    /// Each tile is computed straight into staging memory.
    fn upload_level(
        &self,
        staging: &mut Staging,
        terrain: &Heightmap,
        level: &TileLevel,
        slopes: &SlopeLevel,
    ) -> Result<()> {
        let steepest = Vec2::splat(f16::MAX.into());
        for (slot, origin) in level.origins() {
            let mut lock = staging.lock_rect::<f32>(&self.heights, self.heights.rect(slot))?;
            for (y, row) in (origin.y..).zip(lock.rows_mut()) {
                level.copy_heights(terrain, origin.with_y(y), row);
            }
            lock.unlock()?;

            let mut lock = staging.lock_rect::<[f16; 2]>(&self.slopes, self.slopes.rect(slot))?;
            (origin.y..).zip(lock.rows_mut()).collect::<Vec<_>>().into_par_iter().for_each(|(y, row)| {
                for (x, texel) in (origin.x..).zip(row) {
                    *texel = slopes.at(UVec2::new(x, y)).clamp(-steepest, steepest).to_array().map(f16::from_f32);
                }
            });
            lock.unlock()?;
        }
        Ok(())
    }
}

impl TileUniforms {
    fn new(pyramid: &TilePyramid, terrain: &Heightmap) -> Self {
        let top_level = pyramid.levels().len() as u32 - 1;
        let mut uniforms = Self { last_sample: terrain.last(), top_level, ..Self::zeroed() };
        for (slot, &TileLevel { tiles, first_slot, .. }) in uniforms.levels.iter_mut().zip(pyramid.levels()) {
            *slot = LevelUniforms { last_tile: tiles - 1, first_slot, tiles_across: tiles.x };
        }
        uniforms
    }
}
