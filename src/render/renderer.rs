//! The sequence of a frame.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use image::RgbImage;

use super::frame::Frame;
use super::frame_uniforms::{FrameUniforms, near_plane};
use super::ground::GroundMaps;
use super::paths::{self, DrawPath, PathInfo, Setup, SurfaceKind};
use super::pipelines::{Pipelines, Variant};
use super::sky::Sky;
use super::targets::Targets;
use super::tiles::Tiles;
use crate::gpu::{Descriptor, Device, Heap, RecorderRing, Staging, Ticket, Use};
use crate::progress::Progress;
use crate::scene::{PathChoice, Scene, VertexMemory, View};
use crate::terrain::{Heightmap, PatchSize, Quadtree, Selection};

/// A terrain and its ground on one device.
pub struct Renderer {
    terrain: Arc<Heightmap>,
    /// The last one built, for the next path with the same patch size.
    quadtree: Option<Arc<Quadtree>>,
    selection: Selection,
    staging: Staging,
    recorders: RecorderRing,
    tiles: Tiles,
    ground: GroundMaps,
    sky: Sky,
    targets: Option<Targets>,
    is_timed: bool,
    identity: Arc<()>,
}

/// A draw path with its buffers and pipelines, for the renderer that prepared it.
pub struct PreparedPath {
    info: PathInfo,
    path: Box<dyn DrawPath>,
    pipelines: Pipelines,
    quadtree: Option<Arc<Quadtree>>,
    memory_bytes: u64,
    /// Tells renderers apart.
    owner: Arc<()>,
}

/// What a frame held, and what it cost the CPU.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameStats {
    /// Terrain triangles submitted.
    pub triangles: u64,
    /// Terrain draw calls.
    pub draws: u32,
    /// The bound that the frame met, in pixels.
    pub pixel_error: f64,
    /// Uniforms, patches, indirect draws and push constants.
    pub uploaded_bytes: u64,
    /// Choosing the triangles.
    pub select: Duration,
    /// Recording the commands, not counting the wait for a free recorder.
    pub record: Duration,
    /// Ending the command buffer and submitting it.
    pub submit: Duration,
    /// The frame's submission, to [wait](Device::wait) for.
    pub ticket: Ticket,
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
            quadtree: None,
            selection: Selection::default(),
            recorders: RecorderRing::new(device, "frame")?,
            tiles: Tiles::upload(&mut staging, &scene.terrain, scene.voids)?,
            ground: GroundMaps::upload(&mut staging, &scene.ground, &scene.terrain)?,
            sky: Sky::new(device)?,
            targets: None,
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
        let quadtree = (info.surface == SurfaceKind::Lod).then(|| self.quadtree(patch_size));
        let heap = match choice.vertex_memory {
            VertexMemory::Device => Heap::Device,
            VertexMemory::Host => Heap::Host,
        };
        let mut setup = Setup::new(&mut self.staging, &self.terrain, quadtree.as_ref(), patch_size, heap);
        let path = (info.create)(&mut setup).with_context(cannot_use)?;
        let memory_bytes = setup.memory_bytes();
        let pipelines = Pipelines::new(&device, &self.tiles, &self.ground, patch_size);
        Ok(PreparedPath { info, path, pipelines, quadtree, memory_bytes, owner: self.identity.clone() })
    }

    /// Records and submits one frame. It waits only if the frame before the last is still being drawn.
    pub fn draw(&mut self, path: &mut PreparedPath, view: &View) -> Result<FrameStats> {
        ensure!(Arc::ptr_eq(&path.owner, &self.identity), "the path was prepared by another renderer");
        let targets = match self.targets.take().filter(|targets| targets.color.size() == view.size) {
            Some(targets) => targets,
            None => Targets::new(&mut self.staging, view.size)?,
        };
        let targets = self.targets.insert(targets);
        self.staging.flush()?;

        let recorder = self.recorders.begin()?;
        let (start, frustum) = (Instant::now(), view.camera.frustum(view.size));
        let asked = view.drawing.pixel_error;
        let own_bound = path.path.select(&frustum, asked);
        let selection = path.quadtree.as_ref().map(|quadtree| {
            let choose = if path.path.culls_patches() { Selection::choose_unculled } else { Selection::choose };
            choose(&mut self.selection, quadtree, &frustum, asked);
            &self.selection
        });
        let selected = Instant::now();

        if self.is_timed {
            recorder.start_timing()?;
        }
        let uniforms =
            Descriptor::Uniform(recorder.write_discard(&[FrameUniforms::new(&self.terrain, view)])?.untyped());
        let [tile_table, heights, slopes, voids] = self.tiles.descriptors();
        let [layers, albedo, finish, splat] = self.ground.descriptors(recorder, view.camera.eye)?;
        let mut frame = Frame {
            recorder,
            frustum: &frustum,
            patches: selection.map_or(&[], Selection::patches),
            patches_in_sight: selection.map_or(0, Selection::in_sight),
            shared: [uniforms, tile_table, heights, slopes, voids, layers, albedo, finish, splat],
            pipelines: &mut path.pipelines,
            variant: Variant { shading: view.drawing.shading, wireframe: view.drawing.wireframe },
            targets,
            has_drawn: false,
        };
        let drawn = path.path.record(&mut frame)?;
        self.sky.record(&mut frame)?;
        recorder.image_barrier(&targets.color, Use::ColorAttachment, Use::FragmentRead);
        recorder.end_span("sky");

        let (uploaded_bytes, recorded) = (recorder.uploaded_bytes(), Instant::now());
        let ticket = self.recorders.submit()?;
        Ok(FrameStats {
            triangles: drawn.triangles,
            draws: drawn.draws,
            pixel_error: selection.map_or(own_bound, Selection::pixel_error),
            uploaded_bytes,
            select: selected - start,
            record: recorded - selected,
            submit: recorded.elapsed(),
            ticket,
        })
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

    /// The last frame, in sRGB.
    pub fn read_color(&mut self) -> Result<RgbImage> {
        self.targets.as_ref().context(NOTHING_DRAWN)?.read_color(&mut self.staging)
    }

    /// The last frame's depth, top row first: metres along the camera's forward axis, and infinity for the sky.
    pub fn read_depth(&mut self) -> Result<Vec<f32>> {
        self.targets.as_ref().context(NOTHING_DRAWN)?.read_depth(&mut self.staging, near_plane(&self.terrain) as f32)
    }

    pub(super) fn targets(&self) -> Result<&Targets> {
        self.targets.as_ref().context(NOTHING_DRAWN)
    }

    fn quadtree(&mut self, patch_size: PatchSize) -> Arc<Quadtree> {
        self.quadtree.take_if(|quadtree| quadtree.patch_size() != patch_size);
        self.quadtree.get_or_insert_with(|| Arc::new(Quadtree::new(&self.terrain, patch_size))).clone()
    }
}

const NOTHING_DRAWN: &str = "no frame has been drawn";
