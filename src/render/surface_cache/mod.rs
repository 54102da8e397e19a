//! The surface cache: a virtual texture of ground that is already blended and lit. `docs/surface-cache.md` explains it.
//!
//! The GPU finds the pages that a frame needs and fills the missing ones within that same frame. Nothing is read back,
//! and a picture does not depend on the ones before it. The steps are the shaders in `shaders/cache/`.

mod pool;
mod programs;
mod stale;
mod steps;
mod window;

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use anyhow::{Context, Result};

use super::frame::Frame;
use super::pipelines::Variant;
use crate::gpu::{Buffer, Staging, Use, vk};
use crate::scene::{Effect, Light, View};
use crate::terrain::Heightmap;
pub use pool::PageCounts;
pub(super) use pool::Work;
use pool::{Pool, PoolShape};
use programs::Programs;
pub(super) use stale::Stale;
#[cfg(test)]
pub(super) use stale::StalePart;
use steps::Steps;
pub(super) use window::PageWindow;

/// It holds nothing until it is first used.
#[derive(Default)]
pub(super) struct SurfaceCache {
    pub stale: Stale,
    pool: Option<Pool>,
    table: Option<Buffer<u32>>,
    programs: HashMap<Variant, Programs>,
    /// All that the pages depend on, besides the tiles and the layers. The last is the water's level.
    shown: Option<(Variant, Light, Option<f32>)>,
}

impl SurfaceCache {
    /// Makes the room that a view needs, before its frame is begun. `None` if that frame is to do without the cache.
    pub fn prepare(
        &mut self,
        staging: &mut Staging,
        terrain: &Heightmap,
        view: &View,
        near: f64,
    ) -> Result<Option<PageWindow>> {
        if !view.drawing.applies(Effect::SurfaceCache) {
            return Ok(None);
        }
        let Some(window) = PageWindow::of(terrain, &view.camera.frustum(view.size), near) else { return Ok(None) };
        let shape = PoolShape::new(staging.device(), view.size, view.drawing.applies(Effect::Specular));
        self.pool.take_if(|pool| pool.shape != shape);
        if self.pool.is_none() {
            self.pool = Some(Pool::new(staging, shape)?);
            self.stale.add_all();
        }
        if self.table.as_ref().is_none_or(|table| table.count() < window.entries()) {
            // With room to spare, since the window's size changes as the camera turns.
            let (count, usage) = (4 * window.entries(), vk::BufferUsageFlags::STORAGE_BUFFER);
            self.table = Some(Buffer::new(staging.device(), "page table", count, usage, Use::FragmentRead)?);
        }
        Ok(Some(window))
    }

    /// Shades all that a frame has drawn to the depth buffer so far.
    pub fn record(&mut self, frame: &mut Frame, window: &PageWindow, terrain: &Heightmap, view: &View) -> Result<()> {
        let (pool, table) = self.pool.as_ref().zip(self.table.as_ref()).context("the surface cache is not prepared")?;
        let variant = frame.variant.for_any_path();
        let programs = match self.programs.entry(variant) {
            Entry::Occupied(made) => made.into_mut(),
            Entry::Vacant(slot) => slot.insert(Programs::new(frame.pipelines.device(), variant)?),
        };
        let shown = (Variant { is_under_water: false, ..variant }, view.light, view.water_level(terrain));
        let is_all_stale = self.shown.replace(shown) != Some(shown) || self.stale.is_all;
        let start = Work::start(&self.stale);
        // Until it is submitted. Should it never be, the next frame must not trust the pool.
        self.stale.add_all();
        Steps { pool, programs, window, table: table.range(0..window.entries())?, start }.record(frame, is_all_stale)
    }

    /// The frame that it has recorded into is on its way.
    pub fn submitted(&mut self) {
        self.stale.clear();
    }

    /// Of the last frame that used it.
    pub fn read_counts(&self, staging: &mut Staging) -> Result<PageCounts> {
        self.pool.as_ref().context("the surface cache has not been used")?.read_counts(staging)
    }
}
