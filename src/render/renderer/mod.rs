//! A scene on the GPU: making it, keeping it up to date with edits, and reading its pictures. A frame is in `draw`.

mod ahead;
mod draw;

use std::sync::Arc;

use anyhow::{Context, Result};
use image::RgbImage;

use super::frame::{camera::FrameCamera, stats::FrameStats, targets::OffscreenTargets};
use super::gpu_terrain::{GpuTerrain, tile_arrays::TileUpload};
use super::passes::sides::Sides;
use super::passes::surface_cache::{PageCounts, SurfaceCache};
use super::paths::{self, DrawPath, PathInfo, Setup, SurfaceKind};
use super::pipelines::{Pipelines, variant::Variant};
use crate::gpu::{Device, Heap, Image, RecorderRing, Staging};
use crate::progress::Progress;
use crate::scene::{Change, Drawing, Ground, PathChoice, Scene, VertexMemory, View};
use crate::terrain::{LogCursor, PatchSize, Selection, TerrainChange, TileSource};

/// A terrain and its ground on one device.
pub struct Renderer {
    terrain: GpuTerrain,
    selection: Selection,
    staging: Staging,
    /// The frames in flight.
    recorders: RecorderRing,
    /// The pipelines that serve every path.
    pipelines: Pipelines,
    cache: SurfaceCache,
    sides: Sides,
    offscreen: Option<OffscreenTargets>,
    /// The last frame's near plane, in metres.
    near: f64,
    is_timed: bool,
    identity: Arc<()>,
}

/// A draw path with its buffers and pipelines, for the renderer that prepared it.
pub struct PreparedPath {
    info: PathInfo,
    path: Box<dyn DrawPath>,
    pipelines: Pipelines,
    /// The variants that it has drawn, whose pipelines are all there. That of its last frame is last.
    variants: Vec<Variant>,
    /// Its place in the terrain's change log.
    seen: LogCursor,
    patch_size: PatchSize,
    memory_bytes: u64,
    /// Tells renderers apart.
    owner: Arc<()>,
}

impl PreparedPath {
    /// Which path it is.
    pub fn info(&self) -> &PathInfo {
        &self.info
    }

    /// The GPU memory of its own buffers.
    pub fn memory_bytes(&self) -> u64 {
        self.memory_bytes
    }
}

impl Renderer {
    /// Uploads a scene's terrain and ground.
    pub fn new(device: &Arc<Device>, scene: &Scene) -> Result<Self> {
        let _progress = Progress::start("uploading the terrain".into(), None);
        let mut staging = Staging::new(device)?;
        Ok(Self {
            recorders: RecorderRing::new(device, "frame")?,
            terrain: GpuTerrain::upload(&mut staging, scene)?,
            selection: Selection::default(),
            pipelines: Pipelines::new(device),
            cache: SurfaceCache::default(),
            sides: Sides::default(),
            offscreen: None,
            near: 0.0,
            is_timed: false,
            identity: Arc::default(),
            staging,
        })
    }

    /// Builds the chosen one of `paths`. A path that the device cannot run is an error, never replaced by another.
    pub fn prepare(&mut self, paths: &[PathInfo], choice: &PathChoice) -> Result<PreparedPath> {
        let (info, patch_size) = (*paths::find(paths, &choice.name)?, choice.patch_size);
        let _progress = Progress::start(format!("preparing the {} path", info.name), None);
        let device = self.staging.device().clone();
        let store = &mut self.terrain.store;
        info.check_support(&device, store.terrain())?;
        if info.surface == SurfaceKind::Lod {
            store.ensure_quadtree(patch_size)?;
        }
        let heap = match choice.vertex_memory {
            VertexMemory::Device => Heap::Device,
            VertexMemory::Host => Heap::Host,
        };
        let mut setup =
            Setup { staging: &mut self.staging, terrain: store.terrain(), patch_size, heap, memory_bytes: 0 };
        let path = (info.create)(&mut setup).with_context(|| info.cannot_use())?;
        let (memory_bytes, seen, owner) = (setup.memory_bytes, store.changes.end(), self.identity.clone());
        let pipelines = self.pipelines.sibling();
        Ok(PreparedPath { info, path, pipelines, variants: Vec::new(), seen, patch_size, memory_bytes, owner })
    }

    /// Follows an edit of the scene that it was made for, and uploads only what that reaches.
    ///
    /// Heights, normals, errors, bounds and weights follow at once. Shadows, sky light and the smoothing of terraces
    /// reach far, so they wait for a change that [is final](Change::is_final). The first edit of streamed heights makes
    /// the terrain resident, and uploads all of it.
    pub fn follow(&mut self, scene: &Scene, change: Change) -> Result<()> {
        self.terrain.follow(&mut self.staging, scene, change)?;
        self.staging.flush()?;
        Ok(())
    }

    /// Takes the layers' tiling anew.
    pub fn set_tiling(&mut self, ground: &Ground) {
        self.terrain.ground.set_tiling(ground);
        self.invalidate_pages();
    }

    /// Empties the surface cache, so that the next frame gains nothing from those before.
    pub fn invalidate_pages(&mut self) {
        self.terrain.store.changes.push(TerrainChange::AllLook);
    }

    /// The bytes that have gone through its staging so far.
    pub fn staged_bytes(&self) -> u64 {
        self.staging.uploaded_bytes()
    }

    /// Makes room for the paint of so many layers, which the first paint would otherwise do.
    pub fn prepare_paint(&mut self, layers: usize) -> Result<()> {
        self.terrain.paint.ensure(&mut self.staging, &self.terrain.tiles, layers.div_ceil(4))
    }

    /// The slopes and light that a view shows, for the CPU to read. They are computed when first needed.
    pub fn tile_source(&mut self, view: &View) -> Result<&dyn TileSource> {
        self.terrain.store.source(view.drawing.landform())
    }

    /// Waits for tiles: until the GPU has all that a view needs, or all of those that the memory budget holds.
    #[doc(alias = "wait_for_tiles")]
    pub fn settle(&mut self, path: &PreparedPath, view: &View) -> Result<()> {
        let needs = self.terrain.needs(view, &FrameCamera::of(self.terrain.store.terrain(), view), path.patch_size);
        self.terrain.store.load(
            &needs,
            true,
            &mut self.selection,
            &mut TileUpload(&self.terrain.tiles, &mut self.staging),
        )?;
        Ok(self.staging.flush().map(drop)?)
    }

    /// Fails, once, if a streamed tile has been given up. Frames that do not wait draw coarser tiles in its place.
    pub fn take_failure(&mut self) -> Result<()> {
        self.terrain.store.take_failure()
    }

    /// The device that it draws on.
    pub fn device(&self) -> &Arc<Device> {
        self.staging.device()
    }

    /// Makes the frames from now on write timestamps between their passes.
    pub fn time_passes(&mut self) {
        self.is_timed = true;
    }

    /// Waits for one of the last two frames, and gives each of its passes' names and milliseconds on the GPU.
    pub fn pass_times(&self, frame: &FrameStats) -> Result<Vec<(&'static str, f64)>> {
        Ok(self.recorders.spans(frame.ticket)?)
    }

    /// The triangles in the path's last frame as the GPU counted them, if it decides that. This waits for the GPU.
    pub fn read_triangle_count(&mut self, path: &PreparedPath) -> Result<Option<u64>> {
        path.path.read_triangle_count(&mut self.staging)
    }

    /// What the last frame asked of the surface cache, if it used that. This waits for the GPU.
    pub fn read_page_counts(&mut self, frame: &FrameStats) -> Result<Option<PageCounts>> {
        frame.is_cached.then(|| self.cache.read_counts(&mut self.staging)).transpose()
    }

    /// The last frame, in sRGB.
    pub fn read_color(&mut self) -> Result<RgbImage> {
        self.offscreen.as_ref().context(NOTHING_DRAWN)?.read_color(&mut self.staging)
    }

    /// The last frame's depth at the pixels' centres, top row first: metres along the camera's forward axis, and
    /// infinity for the sky. `path` and `view` are that frame's. If it was multisampled, it is drawn again without.
    pub fn read_depth(&mut self, path: &mut PreparedPath, view: &View) -> Result<Vec<f32>> {
        if view.drawing.msaa > 1 {
            self.draw(path, &View { drawing: Drawing { msaa: 1, ..view.drawing }, ..*view })?;
        }
        self.offscreen.as_ref().context(NOTHING_DRAWN)?.read_depth(&mut self.staging, self.near as f32)
    }

    /// The last frame's picture, in [`Use::FragmentRead`](crate::gpu::Use::FragmentRead), to copy or to sample.
    pub fn picture(&self) -> Result<&Image> {
        Ok(&self.offscreen.as_ref().context(NOTHING_DRAWN)?.picture)
    }
}

const NOTHING_DRAWN: &str = "no frame has been drawn";
