//! A scene on the GPU: making it, keeping it up to date with edits, and reading its pictures. A frame is in `draw`.

mod draw;

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use image::RgbImage;

use super::edit_log::EditLog;
use super::frame_stats::FrameStats;
use super::maps::Maps;
use super::paths::{self, DrawPath, PathInfo, Setup, SurfaceKind};
use super::pipelines::Pipelines;
use super::scenery::Scenery;
use super::shadows::Shadows;
use super::streaming::{self, Arrays, Streaming};
use super::surface_cache::{PageCounts, SurfaceCache};
use super::targets::Targets;
use crate::edit::Change;
use crate::gpu::{Device, Heap, RecorderRing, Staging};
use crate::progress::Progress;
use crate::scene::{Drawing, Ground, PathChoice, Quality, Scene, VertexMemory, View};
use crate::terrain::{Heightmap, LitSurface, PatchSize, Quadtree, Region, Selection};

/// A terrain and its ground on one device.
pub struct Renderer {
    /// The scene's own until that is edited, and from then on a copy that follows it.
    terrain: Arc<Heightmap>,
    edits: EditLog,
    /// Where heights have changed in the stroke that is going on.
    unsettled: Option<Region>,
    /// One for each patch size that a path has asked for.
    quadtrees: Vec<Quadtree>,
    /// A streamed terrain's one quadtree is in here.
    streaming: Option<Streaming>,
    selection: Selection,
    staging: Staging,
    recorders: RecorderRing,
    maps: Maps,
    shadows: Shadows,
    cache: SurfaceCache,
    scenery: Scenery,
    targets: Option<Targets>,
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
    /// Its index among the renderer's.
    quadtree: Option<usize>,
    edits_seen: usize,
    patch_size: PatchSize,
    memory_bytes: u64,
    /// Tells renderers apart.
    owner: Arc<()>,
}

/// The quality for a device, where the user names none.
pub fn usual_quality(device: &Device) -> Quality {
    if device.adapter().is_software() { Quality::Medium } else { Quality::High }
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
            terrain: scene.terrain.clone(),
            edits: EditLog::default(),
            unsettled: None,
            quadtrees: Vec::new(),
            streaming: scene.stream.clone().map(Streaming::new),
            selection: Selection::default(),
            recorders: RecorderRing::new(device, "frame")?,
            maps: Maps::upload(&mut staging, scene)?,
            shadows: Shadows::new(device),
            cache: SurfaceCache::default(),
            scenery: Scenery::new(device),
            targets: None,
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
        let cannot_use = || format!("the {} path cannot be used", info.name);
        (info.support)(device.adapter())
            .map_err(|reason| anyhow!("{reason}; choose another path"))
            .with_context(cannot_use)?;
        let is_lod = info.surface == SurfaceKind::Lod;
        if let Some(streaming) = &mut self.streaming {
            ensure!(
                is_lod,
                "{}: it needs every sample at once, and this terrain is streamed; choose a lod path",
                cannot_use()
            );
            let mut arrays = Arrays { staging: &mut self.staging, maps: &self.maps, stale: &mut self.cache.stale };
            streaming.suit(&mut arrays, &self.terrain, patch_size)?;
        }
        let quadtree = (is_lod && self.streaming.is_none()).then(|| self.quadtree(patch_size));
        let heap = match choice.vertex_memory {
            VertexMemory::Device => Heap::Device,
            VertexMemory::Host => Heap::Host,
        };
        let mut setup = Setup::new(&mut self.staging, &self.terrain, patch_size, heap);
        let path = (info.create)(&mut setup).with_context(cannot_use)?;
        let memory_bytes = setup.memory_bytes();
        let pipelines = Pipelines::new(&device);
        Ok(PreparedPath {
            info,
            path,
            pipelines,
            quadtree,
            edits_seen: self.edits.count(),
            patch_size,
            memory_bytes,
            owner: self.identity.clone(),
        })
    }

    /// Follows an edit of the scene that it was made for, and uploads only what that reaches.
    ///
    /// Heights, normals, errors, bounds and weights follow at once. Shadows, sky light and the smoothing of terraces
    /// reach far, so they wait for a change that [is final](Change::is_final).
    pub fn follow(&mut self, scene: &Scene, change: Change) -> Result<()> {
        if let Some(changed) = change.heights {
            let terrain = Arc::make_mut(&mut self.terrain);
            terrain.edit(changed, |at, _| scene.terrain.height(at));
            self.quadtrees.iter_mut().for_each(|quadtree| quadtree.follow(terrain, changed));
            self.edits.push(changed);
            self.unsettled = changed.added_to(self.unsettled);
            self.maps.tiles.upload_heights(&mut self.staging, terrain, changed)?;
            self.cache.stale.add(self.maps.light.follow(&mut self.staging, &self.maps.tiles, terrain, changed)?);
        }
        if let Some((changed, paint)) = change.paint.zip(scene.paint.as_ref()) {
            self.maps.paint.upload(&mut self.staging, &self.maps.tiles, paint, changed)?;
            self.cache.stale.add(changed);
        }
        if let Some(changed) = self.unsettled.take_if(|_| change.is_final) {
            self.quadtrees.iter_mut().for_each(|quadtree| quadtree.measure_again(&self.terrain, changed));
            self.maps.light.settle(&mut self.staging, &self.maps.tiles, &self.terrain, changed)?;
            self.shadows.forget();
            self.cache.stale.add_all();
        }
        self.staging.flush()?;
        Ok(())
    }

    /// Takes the layers' tiling anew.
    pub fn set_tiling(&mut self, ground: &Ground) {
        self.maps.ground.set_tiling(ground);
        self.cache.stale.add_all();
    }

    /// Empties the surface cache, so that the next frame gains nothing from those before.
    pub fn forget_pages(&mut self) {
        self.cache.stale.add_all();
    }

    /// The bytes that have gone through its staging so far.
    pub fn staged_bytes(&self) -> u64 {
        self.staging.uploaded_bytes()
    }

    /// Makes room for the paint of so many layers, which the first paint would otherwise do.
    pub fn prepare_paint(&mut self, layers: usize) -> Result<()> {
        self.maps.paint.prepare(&mut self.staging, &self.maps.tiles, layers.div_ceil(4))
    }

    /// The surface that a view's light and rules read. It is made, and uploaded, when first needed.
    pub fn lit_surface(&mut self, view: &View) -> Result<&LitSurface> {
        if self.maps.light.suit(&mut self.staging, &self.maps.tiles, &self.terrain, view.drawing.effects)? {
            self.shadows.forget();
            self.cache.stale.add_all();
        }
        self.maps.light.surface().context("the light tiles are not made")
    }

    /// Waits until a streamed terrain has all the tiles that a view needs, or all of those that its budget holds.
    pub fn settle(&mut self, path: &PreparedPath, view: &View) -> Result<()> {
        let Some(streaming) = &mut self.streaming else { return Ok(()) };
        let mut arrays = Arrays { staging: &mut self.staging, maps: &self.maps, stale: &mut self.cache.stale };
        let needs = streaming::needs(&self.terrain, view, self.maps.tiles.cuts_voids);
        streaming.settle(&mut arrays, &self.terrain, path.patch_size, needs, &mut self.selection)?;
        self.staging.flush()?;
        streaming.stream.check()
    }

    /// Fails, once, if a streamed tile has been given up. Frames that do not wait draw coarser tiles in its place.
    pub fn take_failure(&mut self) -> Result<()> {
        self.streaming.as_mut().and_then(Streaming::streamer).map_or(Ok(()), |streamer| streamer.take_failure())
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
        self.targets.as_ref().context(NOTHING_DRAWN)?.read_color(&mut self.staging)
    }

    /// The last frame's depth at the pixels' centres, top row first: metres along the camera's forward axis, and
    /// infinity for the sky. `path` and `view` are that frame's. If it was multisampled, it is drawn again without.
    pub fn read_depth(&mut self, path: &mut PreparedPath, view: &View) -> Result<Vec<f32>> {
        if view.drawing.msaa > 1 {
            self.draw(path, &View { drawing: Drawing { msaa: 1, ..view.drawing }, ..*view })?;
        }
        self.targets.as_ref().context(NOTHING_DRAWN)?.read_depth(&mut self.staging, self.near as f32)
    }

    pub(super) fn targets(&self) -> Result<&Targets> {
        self.targets.as_ref().context(NOTHING_DRAWN)
    }

    fn quadtree(&mut self, patch_size: PatchSize) -> usize {
        self.quadtrees.iter().position(|quadtree| quadtree.patch_size() == patch_size).unwrap_or_else(|| {
            self.quadtrees.push(Quadtree::new(&self.terrain, patch_size));
            self.quadtrees.len() - 1
        })
    }
}

const NOTHING_DRAWN: &str = "no frame has been drawn";
