//! The terrain on the GPU, as the arrays of tiles that `shaders/include/tiles/lookup.glsl` reads.

use anyhow::{Context, Result};
use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};

use super::tile_layout::{PLANES, TileLayout, too_large};
use crate::constants::{MAX_TILE_LEVELS, RESIDENCY_WIDTH};
use crate::gpu::{Buffer, Image, ImageDesc, Sampler, Staging, Use, vk};
use crate::scene::Scene;
use crate::terrain::{Plane, TileLevel, TilePyramid, TileSink, Window};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct LevelUniforms {
    pub last_tile: UVec2,
    pub first_slot: u32,
    pub tiles_across: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct TileUniforms {
    pub levels: [LevelUniforms; MAX_TILE_LEVELS as usize],
    pub last_sample: UVec2,
    pub top_level: u32,
    padding: u32,
    pub grid: UVec2,
    pub per_grid: Vec2,
}

pub(crate) struct TileArrays {
    pub pyramid: TilePyramid,
    pub layout: TileLayout,
    /// By [`Plane`].
    pub planes: [Image; 3],
    /// Each tile's slot, if it is streamed.
    pub residency: Image,
    pub uniforms: Buffer<TileUniforms>,
    /// It clamps to the edge.
    pub linear: Sampler,
    /// Not every GPU can filter 32-bit floats, and heights are only ever fetched.
    pub nearest: Sampler,
}

/// The tile store's way into the arrays. The locks' barriers keep a slot from changing under an earlier frame.
pub(crate) struct TileUpload<'a>(pub &'a TileArrays, pub &'a mut Staging);

impl TileArrays {
    /// Their texels are undefined until the store writes them.
    pub fn new(staging: &mut Staging, scene: &Scene) -> Result<Self> {
        let (device, pyramid) = (staging.device().clone(), TilePyramid::new(scene.terrain.last()));
        let layout = TileLayout::choose(&device, scene)?;
        let mut array = |plane: Plane| {
            let (name, format) = PLANES[plane as usize];
            Image::new(staging, &layout.desc(name, format, layout.slots)).with_context(|| too_large(scene))
        };
        let planes = [array(Plane::Heights)?, array(Plane::Slopes)?, array(Plane::Light)?];
        let entries = UVec2::new(RESIDENCY_WIDTH, pyramid.slots().div_ceil(RESIDENCY_WIDTH));
        let residency = Image::new(staging, &ImageDesc::texture("residency", vk::Format::R32_UINT, entries))?;

        let mut table = TileUniforms {
            last_sample: scene.terrain.last(),
            top_level: pyramid.top().level,
            grid: layout.grid,
            per_grid: layout.grid.as_vec2().recip(),
            ..Zeroable::zeroed()
        };
        for (entry, &TileLevel { tiles, first_slot, .. }) in table.levels.iter_mut().zip(pyramid.levels()) {
            *entry = LevelUniforms { last_tile: tiles - 1, first_slot, tiles_across: tiles.x };
        }
        let uniforms = Buffer::new(&device, "tile table", 1, vk::BufferUsageFlags::UNIFORM_BUFFER, Use::ShaderRead)?;
        staging.write(&uniforms, &[table])?;
        let clamped = |name, filter| Sampler::new(&device, name, filter, vk::SamplerAddressMode::CLAMP_TO_EDGE);
        let (nearest, linear) = (clamped("nearest", vk::Filter::NEAREST)?, clamped("linear", vk::Filter::LINEAR)?);
        Ok(Self { pyramid, layout, planes, residency, uniforms, linear, nearest })
    }
}

impl TileSink for TileUpload<'_> {
    fn write(&mut self, plane: Plane, slot: u32, offset: UVec2, texels: &Window<u32>) -> Result<()> {
        let rect = self.0.layout.rect(slot, offset, texels.region.size());
        Ok(self.1.fill_rect(&self.0.planes[plane as usize], rect, &texels.values)?)
    }

    fn set_residency(&mut self, table: &[u32]) -> Result<()> {
        let mut lock = self.1.lock_rect(&self.0.residency, self.0.residency.rect(0))?;
        for (row, entries) in lock.rows_mut().zip(table.chunks(RESIDENCY_WIDTH as usize)) {
            row[..entries.len()].copy_from_slice(entries);
        }
        Ok(lock.unlock()?)
    }
}
