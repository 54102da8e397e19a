//! How tiles lie in the layers of their arrays, and how many the memory budget holds.
//!
//! A GPU stores an image in blocks whose sides are powers of two, and a tile is one texel more than a power of two. With
//! one tile in each layer, AMD's drivers take 1.26 times the texels' size, and NVK 2.1 times. A grid of tiles in each
//! layer shares that padding. The device is asked for the real size of each grid, and the cheapest is taken.

use std::cmp::Reverse;

use anyhow::{Context, Result};
use glam::UVec2;

use crate::gpu::{Device, ImageDesc, Rect, vk};
use crate::scene::Scene;
use crate::terrain::{TILE_BYTES, TILE_SAMPLES, TilePyramid};

/// The names and formats of the arrays, by [`Plane`](crate::terrain::Plane).
pub(super) const PLANES: [(&str, vk::Format); 3] = [
    ("height tiles", vk::Format::R32_SFLOAT),
    ("slope tiles", vk::Format::R16G16_SFLOAT),
    ("light tiles", vk::Format::R8G8B8A8_UNORM),
];

/// A grid costs shaders some arithmetic, so it is not used to save less padding than this.
const TOLERATED_PADDING: f64 = 1.1;
/// So many tiles fit along the 4096 texels that every device has.
const MAX_GRID_SIDE: u32 = 15;
/// The residency table has 16 bits for a slot.
const MAX_SLOTS: u32 = u16::MAX as u32;
/// The default budgets, in MiB. A software device's memory is the process's own.
const USUAL_BUDGET: u64 = 1024;
const SOFTWARE_BUDGET: u64 = 138;
/// A driver may say that no video memory is free, and then use the system's. That is slow, but a pool of one tile is useless.
const LEAST_BUDGET: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TileLayout {
    /// Tiles across and down in each layer.
    pub grid: UVec2,
    /// A slot for every tile or, if the terrain is streamed, as many as the budget holds.
    pub slots: u32,
    /// What the three arrays really take on this device.
    pub bytes: u64,
}

impl TileLayout {
    pub fn choose(device: &Device, scene: &Scene) -> Result<Self> {
        let (tiles, is_streamed) = (TilePyramid::new(scene.terrain.last()).slots(), scene.terrain.stream().is_some());
        let (wanted, budget) =
            if is_streamed { (tiles.min(MAX_SLOTS), budget(device, scene)) } else { (tiles, u64::MAX) };
        let fitting = |grid| Self::fitting(device, grid, wanted, budget).filter(|it| is_streamed || it.slots == wanted);

        let is_good = |plain: &Self| {
            let fits_layers = plain.slots == wanted || plain.slots < device.limits().max_image_layers;
            fits_layers && plain.bytes as f64 <= TOLERATED_PADDING * (u64::from(plain.slots) * TILE_BYTES) as f64
        };
        let cheapest = || {
            let grids = (1..=MAX_GRID_SIDE)
                .flat_map(|rows| [1, 2, 4, 8, MAX_GRID_SIDE].map(|columns| UVec2::new(columns, rows)));
            grids.filter_map(fitting).min_by_key(|layout| (Reverse(layout.slots), layout.bytes))
        };
        // Nothing can be drawn without the top tile, so a budget that is too small for one tile gets one all the same.
        let least = || Self::fitting(device, UVec2::ONE, 1, u64::MAX).filter(|_| is_streamed);
        (fitting(UVec2::ONE).filter(is_good).or_else(cheapest).or_else(least)).with_context(|| too_large(scene))
    }

    /// As many of the `wanted` slots in this grid as the budget and the device's limits allow.
    fn fitting(device: &Device, grid: UVec2, wanted: u32, budget: u64) -> Option<Self> {
        let (in_layer, limits) = (grid.element_product(), device.limits());
        let mut layers = wanted.div_ceil(in_layer).min(limits.max_image_layers);
        while layers > 0 {
            let mut layout = Self { grid, slots: wanted.min(layers * in_layer), bytes: 0 };
            let [a, b, c] =
                PLANES.map(|(name, format)| device.image_bytes(&layout.desc(name, format, layout.slots)).ok());
            let sizes = [a?, b?, c?];
            layout.bytes = sizes.iter().sum();
            let largest = sizes.into_iter().fold(0, u64::max);
            let fits = (budget as f64 / layout.bytes as f64).min(limits.max_allocation_bytes as f64 / largest as f64);
            if fits >= 1.0 {
                return Some(layout);
            }
            layers = (f64::from(layers) * fits) as u32;
        }
        None
    }

    pub fn is_packed(self) -> bool {
        self.grid != UVec2::ONE
    }

    /// An array with this grid, for so many tiles.
    pub fn desc(self, name: &str, format: vk::Format, tiles: u32) -> ImageDesc<'_> {
        let layers = Some(tiles.div_ceil(self.grid.element_product()));
        ImageDesc { layers, ..ImageDesc::texture(name, format, self.grid * TILE_SAMPLES) }
    }

    /// Where some texels of a slot are. `texelIn` in `shaders/include/tiles/pyramid.glsl` is the other half.
    pub fn rect(self, slot: u32, offset: UVec2, size: UVec2) -> Rect {
        let (column, line) = (slot % self.grid.x, slot / self.grid.x);
        let origin = UVec2::new(column, line % self.grid.y) * TILE_SAMPLES + offset;
        Rect { origin, size, layer: line / self.grid.y, level: 0 }
    }
}

/// The bytes for a streamed terrain's tiles. By default, half of the free video memory is left for all else.
fn budget(device: &Device, scene: &Scene) -> u64 {
    let usual = if device.adapter().is_software() { SOFTWARE_BUDGET } else { USUAL_BUDGET };
    let by_default = || (device.free_video_memory() / 2).clamp(LEAST_BUDGET << 20, usual << 20);
    scene.memory_budget.map_or_else(by_default, |given| u64::from(given.get()) << 20)
}

pub(super) fn too_large(scene: &Scene) -> String {
    let UVec2 { x, y } = scene.terrain.size();
    format!("a terrain of {x}x{y} samples is too large for this device to hold; give a --memory-budget to stream it")
}
