//! The terrain on the GPU, as the arrays of tiles that `shaders/include/tiles.glsl` reads.

use anyhow::{Context, Result};
use bytemuck::{Pod, Zeroable};
use glam::UVec2;
use rayon::prelude::*;

use super::streaming;
use super::tile_filters::{TileArray, TileFilters};
use crate::gpu::{Buffer, Descriptor, Image, ImageDesc, Rect, Sampler, Staging, Use, vk};
use crate::scene::Scene;
use crate::terrain::{Heightmap, Region, TILE_SAMPLES, TileLevel, TilePart, TilePyramid, Void};

/// Enough for the longest map that has a legal number of samples.
const MAX_LEVELS: usize = 24;
/// As in `shaders/include/residency.glsl`.
const RESIDENCY_WIDTH: u32 = 256;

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
    pub filters: TileFilters,
    /// Of each array: one for every tile, or the slots of the pool.
    pub layers: u32,
    /// Each tile's slot, if it is streamed.
    residency: Image,
    pub cuts_voids: bool,
    /// The kinds of void that are not drawn.
    pub cut_kinds: &'static [Void],
    pub linear: Sampler,
    /// Not every GPU can filter 32-bit floats, and heights are only ever fetched.
    nearest: Sampler,
    uniforms: Buffer<TileUniforms>,
    pub heights: Image,
    /// One texel, unless voids are cut.
    pub voids: Image,
}

impl Tiles {
    /// Those of a streamed terrain are left empty.
    pub fn upload(staging: &mut Staging, scene: &Scene) -> Result<Self> {
        let Scene { terrain, voids, stream, .. } = scene;
        let device = staging.device().clone();
        let pyramid = TilePyramid::new(terrain.last());
        let (finest, cuts_voids) = (pyramid.levels()[0], scene.cuts_voids());
        let pool = stream.as_ref().map(|stream| streaming::capacity(&device, stream, &pyramid, cuts_voids));
        let (layers, entries) =
            (pool.unwrap_or(pyramid.slots()), UVec2::new(RESIDENCY_WIDTH, pyramid.slots().div_ceil(RESIDENCY_WIDTH)));
        let void_tiles = if cuts_voids { pool.unwrap_or(finest.tiles.element_product()) } else { 0 };
        let too_large = || {
            let UVec2 { x, y } = terrain.size();
            format!(
                "a terrain of {x}x{y} samples is too large for this device to hold; give a --memory-budget to stream it"
            )
        };
        let clamped = |name, filter| Sampler::new(&device, name, filter, vk::SamplerAddressMode::CLAMP_TO_EDGE);
        let tiles = Self {
            heights: new_array(staging, "height tiles", vk::Format::R32_SFLOAT, layers).with_context(too_large)?,
            voids: new_array(staging, "void tiles", vk::Format::R8_UNORM, void_tiles)?,
            uniforms: Buffer::new(&device, "tile table", 1, vk::BufferUsageFlags::UNIFORM_BUFFER, Use::ShaderRead)?,
            residency: Image::new(staging, &ImageDesc::texture("residency", vk::Format::R32_UINT, entries))?,
            layers,
            nearest: clamped("heights", vk::Filter::NEAREST)?,
            linear: clamped("slopes, light and paint", vk::Filter::LINEAR)?,
            filters: TileFilters::new(&device)?,
            cuts_voids,
            cut_kinds: voids.cut_kinds(),
            pyramid,
        };
        staging.fill(&tiles.uniforms, [TileUniforms::new(&tiles.pyramid, terrain)])?;
        if pool.is_some() {
            return Ok(tiles);
        }
        tiles.upload_heights(staging, terrain, finest.region())?;
        if cuts_voids {
            let is_cut = |point: UVec2| 255 * u8::from(scene.is_cut(point.min(terrain.last())));
            fill(staging, &tiles.voids, finest.parts(finest.region()), is_cut)?;
        }
        Ok(tiles)
    }

    pub fn upload_heights(&self, staging: &mut Staging, terrain: &Heightmap, changed: Region) -> Result<()> {
        self.pyramid.reached_by(changed).try_for_each(|(level, points)| {
            let height = |point: UVec2| terrain.height((point << level.level).min(terrain.last()));
            fill(staging, &self.heights, level.parts(points), height)
        })
    }

    pub fn upload_residency(&self, staging: &mut Staging, entries: &[u32]) -> Result<()> {
        let whole = Rect { origin: UVec2::ZERO, size: self.residency.size(), layer: 0, level: 0 };
        let mut lock = staging.lock_rect(&self.residency, whole)?;
        for (row, entries) in lock.rows_mut().zip(entries.chunks(RESIDENCY_WIDTH as usize)) {
            row[..entries.len()].copy_from_slice(entries);
        }
        Ok(lock.unlock()?)
    }

    pub fn residency(&self) -> Descriptor<'_> {
        Descriptor::Texture(&self.residency, &self.nearest)
    }

    /// The table, the heights and the voids.
    pub fn descriptors(&self) -> [Descriptor<'_>; 3] {
        [
            Descriptor::Uniform(self.uniforms.slice().untyped()),
            Descriptor::Texture(&self.heights, &self.nearest),
            Descriptor::Texture(&self.voids, &self.nearest),
        ]
    }

    pub fn array<'a>(&'a self, image: &'a Image, first_layer: u32) -> TileArray<'a> {
        TileArray { image, first_layer, pyramid: &self.pyramid, table: self.descriptors()[0] }
    }
}

/// With no tiles it is one texel, to have something to bind. Compute shaders can write to an array of RGBA8.
pub(super) fn new_array(staging: &mut Staging, name: &str, format: vk::Format, tiles: u32) -> Result<Image> {
    let mut desc = ImageDesc::texture(name, format, UVec2::splat(if tiles == 0 { 1 } else { TILE_SAMPLES }));
    if format == vk::Format::R8G8B8A8_UNORM {
        desc.usage |= vk::ImageUsageFlags::STORAGE;
    }
    Ok(Image::new(staging, &ImageDesc { layers: Some(tiles.max(1)), ..desc })?)
}

/// Locks a rectangle for each part, and computes it straight into staging memory. `texel` takes the level's own points.
pub(super) fn fill<T: Pod + Send>(
    staging: &mut Staging,
    tiles: &Image,
    parts: impl Iterator<Item = TilePart>,
    texel: impl Fn(UVec2) -> T + Sync,
) -> Result<()> {
    for TilePart { slot, offset, points } in parts {
        let mut lock =
            staging.lock_rect::<T>(tiles, Rect { origin: offset, size: points.size(), layer: slot, level: 0 })?;
        let rows: Vec<_> = (points.first.y..).zip(lock.rows_mut()).collect();
        rows.into_par_iter().with_min_len(32).for_each(|(y, row)| {
            (points.first.x..).zip(row).for_each(|(x, slot)| *slot = texel(UVec2::new(x, y)));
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
