//! The surface cache: a runtime virtual texture of ground that is already blended and lit. `docs/surface-cache.md`
//! explains it, and gives its costs.
//!
//! The GPU finds the pages that a frame needs and fills the missing ones within that same frame. Nothing is read back,
//! and a picture does not depend on the ones before it. Its three passes run the shaders in `shaders/cache/`.

mod feedback;
mod fill;
pub mod pool;
pub mod programs;
mod shade;
pub mod window;

use anyhow::{Context, Result};

use crate::constants::{self as binding, by_index};
use crate::gpu::{Buffer, BufferSlice, Descriptor, DescriptorSet, Staging, Use, vk};
use crate::render::frame::{Frame, camera::FrameCamera};
use crate::render::pipelines::variant::Variant;
use crate::scene::{Effect, Light, View};
use crate::terrain::{ChangeLog, Heightmap, LogCursor, TerrainChange};
pub use pool::PageCounts;
use pool::{Pool, PoolShape, Work};
use programs::Programs;
use window::PageWindow;

/// It holds nothing until it is first used.
#[derive(Default)]
pub(crate) struct SurfaceCache {
    pool: Option<Pool>,
    table: Option<Buffer<u32>>,
    /// All that the pages depend on, besides what the change log covers. The last is the water's level.
    shown: Option<(Variant, Light, Option<f32>)>,
    /// The place in the change log that the pages are true for. `None` if none of them can be trusted.
    seen: Option<LogCursor>,
}

/// What the three passes of one frame share.
struct Pages<'a> {
    pool: &'a Pool,
    programs: &'a Programs,
    window: &'a PageWindow,
    table: BufferSlice<'a, u32>,
    /// Sets 0 and 1 of the two passes over the picture.
    pixel_sets: [DescriptorSet; 2],
}

impl SurfaceCache {
    /// Makes the room that a view needs, before its frame is begun. `None` if that frame is to do without the cache.
    pub fn prepare(
        &mut self,
        staging: &mut Staging,
        terrain: &Heightmap,
        view: &View,
        camera: &FrameCamera,
    ) -> Result<Option<PageWindow>> {
        let Some(window) = PageWindow::for_view(terrain, view, camera) else { return Ok(None) };
        let shape = PoolShape::new(staging.device(), view.size, view.drawing.applies(Effect::Specular));
        self.pool.take_if(|pool| pool.shape != shape);
        if self.pool.is_none() {
            (self.pool, self.seen) = (Some(Pool::new(staging, shape)?), None);
        }
        if self.table.as_ref().is_none_or(|table| table.count() < window.entries()) {
            // With room to spare, since the window's size changes as the camera turns.
            let (count, usage) = (4 * window.entries(), vk::BufferUsageFlags::STORAGE_BUFFER);
            self.table = Some(Buffer::new(staging.device(), "page table", count, usage, Use::FragmentRead)?);
        }
        Ok(Some(window))
    }

    /// Shades all that a frame has drawn to the depth buffer so far. Returns false if there was nothing to shade.
    pub fn record(&mut self, frame: &mut Frame, window: Option<&PageWindow>, changes: &ChangeLog) -> Result<bool> {
        let Some(window) = window.filter(|_| frame.depth_use.is_some()) else { return Ok(false) };
        let (pool, table) = self.pool.as_ref().zip(self.table.as_ref()).context("the surface cache is not prepared")?;
        let (variant, table) = (frame.variant.for_any_path(), table.range(0..window.entries())?);
        let programs = &Programs::get(frame.pipelines, variant)?;
        let own_set = frame.recorder.write_descriptors(&by_index([
            (binding::TABLE_BINDING, Descriptor::Storage(table.untyped())),
            (binding::LIGHT_PAGES_BINDING, Descriptor::Texture(&pool.light, &pool.linear)),
            (binding::NORMAL_ROUGHNESS_PAGES_BINDING, Descriptor::Texture(&pool.normal_roughness, &pool.linear)),
            (binding::DEPTH_BUFFER_BINDING, Descriptor::Depth(frame.targets.depth, &pool.nearest)),
        ]))?;
        let pages = Pages { pool, programs, window, table, pixel_sets: [frame.shared_set, own_set] };

        let shown = (variant.for_any_eye(), frame.view.light, frame.view.water_level(frame.terrain));
        let is_same = self.shown.replace(shown) == Some(shown);
        // It is taken until `submitted`. Should that never come, the next frame must not trust the pool.
        let seen =
            self.seen.take().filter(|&seen| is_same && changes.since(seen).all(|it| it != TerrainChange::AllLook));
        feedback::record(frame, &pages, &Work::start(changes.since(seen.unwrap_or(changes.end()))), seen.is_none())?;
        fill::record(frame, &pages)?;
        shade::record(frame, &pages).map(|()| true)
    }

    /// The frame that it has recorded into is on its way.
    pub fn submitted(&mut self, changes: &ChangeLog) {
        self.seen = Some(changes.end());
    }

    /// What the last frame that used it asked of it.
    pub fn read_counts(&self, staging: &mut Staging) -> Result<PageCounts> {
        self.pool.as_ref().context("the surface cache has not been used")?.read_counts(staging)
    }
}
