//! The sun's visibility at every level of tiles. It belongs to the samples, not to the triangles, so every draw path
//! and level of detail has the same shadows, at any range.
//!
//! One level, the base, is swept whole, and coarser levels are averaged from it. As a rule the base is the finest.
//!
//! A map that is too large to hold is too large for that too. There a tile under the base is swept at its own level from
//! one tile further toward the sun. Its lines take up the shadows of the next level, which is swept likewise, and so on
//! up to the base. So whatever casts a shadow is sampled at a 128th of its distance or finer: about the sun's width.

use std::sync::Arc;

use anyhow::Result;
use glam::{UVec2, Vec2};
use parking_lot::Mutex;

use super::pyramid::{MAX_RESIDENT_TILES, TILE_CELLS, TilePyramid};
use super::source::TileSource;
use crate::terrain::filters::bytes::to_unorm;
use crate::terrain::filters::shadow_sweep::{NO_SHADOW, Sun, Sweep};
use crate::terrain::raster::mipmap::ByteMipmap;
use crate::terrain::{LargeGrid, Region, Window, grid};

/// The base of a very large map is the finest level with no more cells than this along a side.
const BASE_CELLS: u32 = 1024;

/// For one position of the sun.
pub struct Shadows {
    pub sun: Sun,
    base_level: u32,
    /// Swept by the first thread that needs it.
    base: Mutex<Option<Arc<Base>>>,
}

pub struct Base {
    /// The heights up to which part of the sun is hidden, and all of it. Only finer levels need them.
    tops: Option<Window<Vec2>>,
    visibility: ByteMipmap,
}

/// The level to sweep whole, for tiles that are read from disk.
pub fn streamed_base_level(pyramid: &TilePyramid) -> u32 {
    let too_fine = pyramid.levels().iter().filter(|level| level.last.max_element() > BASE_CELLS);
    if pyramid.slots() <= MAX_RESIDENT_TILES { 0 } else { too_fine.count() as u32 }
}

impl Shadows {
    pub fn new(sun: Sun, base_level: u32) -> Self {
        Self { sun, base_level, base: None.into() }
    }

    /// The fraction of the sun that some points of a level see.
    pub fn read(&self, source: &dyn TileSource, level: u32, points: Region) -> Result<Window<u8>> {
        let base = self.base(source)?;
        match level.checked_sub(self.base_level) {
            Some(above) => base.visibility.read(above, points),
            None => self.sweep_part(source, &base, level, points, |visibility, _| to_unorm(visibility)),
        }
    }

    /// Sweeps the base, unless that has been done. This uses rayon under a lock, so rayon's jobs must not be the first to call it.
    pub fn base(&self, source: &dyn TileSource) -> Result<Arc<Base>> {
        let mut base = self.base.lock();
        if let Some(base) = &*base {
            return Ok(base.clone());
        }
        let (level, pyramid) = (self.base_level, &source.layout().pyramid);
        let (sweep, all) = (self.sweep(source, level), Region::up_to(pyramid.levels()[level as usize].last));
        let read = |region| source.smooth_heights(level, region);
        let visibility = sweep.run(all, read, |_| NO_SHADOW, |visibility, _| to_unorm(visibility))?;
        // Such a base is small, so a second sweep costs less than the memory to hold both results together.
        let tops = (level > 0).then(|| sweep.run(all, read, |_| NO_SHADOW, |_, tops| tops)).transpose()?;
        let visibility = ByteMipmap::new(LargeGrid::of(all.size(), visibility.values), pyramid.top().level - level)?;
        Ok(base.insert(Arc::new(Base { tops, visibility })).clone())
    }

    /// What [`Sweep::run`] gives for the `wanted` points of a level under the base.
    fn sweep_part<T: Copy + Default + Send + Sync>(
        &self,
        source: &dyn TileSource,
        base: &Base,
        level: u32,
        wanted: Region,
        output: fn(f32, Vec2) -> T,
    ) -> Result<Window<T>> {
        let (sweep, levels) = (self.sweep(source, level), &source.layout().pyramid.levels()[level as usize..]);
        let away = sweep.ahead * TILE_CELLS as i32 + sweep.aside * (sweep.drift * TILE_CELLS as f32).ceil() as i32;
        let toward_sun = |point: UVec2| point.saturating_add_signed(-away).min(levels[0].last);
        let upwind = Region { first: toward_sun(wanted.first), last: toward_sun(wanted.last) };
        let window = wanted.union(upwind).grown(2, levels[0].last);

        let coarser = (level + 1 < self.base_level)
            .then(|| self.sweep_part(source, base, level + 1, window.halved(levels[1].last), |_, tops| tops))
            .transpose()?;
        let entering = |at: UVec2| {
            let mean = |tops: &Window<Vec2>| grid::CORNERS.map(|to| tops.clamped((at + to) / 2) / 4.0).iter().sum();
            coarser.as_ref().or(base.tops.as_ref()).map_or(NO_SHADOW, mean)
        };
        let heights = source.smooth_heights(level, window)?;
        Ok(sweep.run(window, |strip| Ok(heights.cut(strip)), entering, output)?.cut(wanted))
    }

    fn sweep(&self, source: &dyn TileSource, level: u32) -> Sweep {
        let layout = source.layout();
        Sweep::new(layout.pyramid.levels()[level as usize].last + 1, layout.cell * f64::from(1 << level), self.sun)
    }
}
