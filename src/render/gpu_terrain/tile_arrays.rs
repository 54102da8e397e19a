//! The terrain on the GPU, as the arrays of tiles that `shaders/include/tiles/lookup.glsl` reads.

use anyhow::{Context, Result};
use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use crate::constants::{MAX_TILE_LEVELS, RESIDENCY_WIDTH};
use crate::gpu::{Buffer, Device, Image, ImageDesc, Rect, Sampler, Staging, Use, vk};
use crate::scene::Scene;
use crate::terrain::{Plane, TILE_BYTES, TILE_SAMPLES, TileLevel, TilePyramid, TileSink, Window};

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
}

pub(crate) struct TileArrays {
    pub pyramid: TilePyramid,
    /// The layers of each array: one for every tile, or as many as the memory budget holds.
    pub slots: u32,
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
        let (device, UVec2 { x, y }) = (staging.device().clone(), scene.terrain.size());
        let pyramid = TilePyramid::new(scene.terrain.last());
        let slots =
            scene.terrain.stream().map_or(pyramid.slots(), |_| pool_capacity(&device, scene).min(pyramid.slots()));
        let too_large = || {
            format!(
                "a terrain of {x}x{y} samples is too large for this device to hold; give a --memory-budget to stream it"
            )
        };
        let mut array = |name, format| new_array(staging, name, format, slots).with_context(too_large);
        let planes = [
            array("height tiles", vk::Format::R32_SFLOAT)?,
            array("slope tiles", vk::Format::R16G16_SFLOAT)?,
            array("light tiles", vk::Format::R8G8B8A8_UNORM)?,
        ];
        let entries = UVec2::new(RESIDENCY_WIDTH, pyramid.slots().div_ceil(RESIDENCY_WIDTH));
        let residency = Image::new(staging, &ImageDesc::texture("residency", vk::Format::R32_UINT, entries))?;

        let mut table =
            TileUniforms { last_sample: scene.terrain.last(), top_level: pyramid.top().level, ..Zeroable::zeroed() };
        for (entry, &TileLevel { tiles, first_slot, .. }) in table.levels.iter_mut().zip(pyramid.levels()) {
            *entry = LevelUniforms { last_tile: tiles - 1, first_slot, tiles_across: tiles.x };
        }
        let uniforms = Buffer::new(&device, "tile table", 1, vk::BufferUsageFlags::UNIFORM_BUFFER, Use::ShaderRead)?;
        staging.write(&uniforms, &[table])?;
        let clamped = |name, filter| Sampler::new(&device, name, filter, vk::SamplerAddressMode::CLAMP_TO_EDGE);
        let (nearest, linear) = (clamped("nearest", vk::Filter::NEAREST)?, clamped("linear", vk::Filter::LINEAR)?);
        Ok(Self { pyramid, slots, planes, residency, uniforms, linear, nearest })
    }
}

impl TileSink for TileUpload<'_> {
    fn write(&mut self, plane: Plane, slot: u32, offset: UVec2, texels: &Window<u32>) -> Result<()> {
        let rect = Rect { origin: offset, size: texels.region.size(), layer: slot, level: 0 };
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

/// An array of tiles. With no tiles it is one texel, to have something to bind.
pub(crate) fn new_array(staging: &mut Staging, name: &str, format: vk::Format, tiles: u32) -> Result<Image> {
    let desc = ImageDesc::texture(name, format, UVec2::splat(if tiles == 0 { 1 } else { TILE_SAMPLES }));
    Ok(Image::new(staging, &ImageDesc { layers: Some(tiles.max(1)), ..desc })?)
}

/// The slots that a memory budget buys. A software device's memory is the process's own, so it gets few by default.
fn pool_capacity(device: &Device, scene: &Scene) -> u32 {
    let usual = if device.adapter().is_software() { 128 } else { 1024 };
    let bytes = u64::from(scene.memory_budget.map_or(usual, u32::from)) << 20;
    let most = device.limits().max_image_layers.min(u16::MAX.into());
    (bytes.min(2 * device.limits().max_allocation_bytes) / TILE_BYTES).clamp(1, most.into()) as u32
}
