//! The sequence of a frame.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use image::RgbImage;

use super::dome::Dome;
use super::frame::Frame;
use super::frame_uniforms::{FrameUniforms, near_plane};
use super::ground::GroundMaps;
use super::paths::{self, DrawPath, PathInfo, Setup, Square, SurfaceKind};
use super::pipelines::{Pipelines, Variant};
use super::scenery::Scenery;
use super::shadows::Shadows;
use super::targets::Targets;
use super::tiles::Tiles;
use crate::gpu::{Descriptor, Device, Heap, RecorderRing, Staging, Ticket, Use, vk};
use crate::progress::Progress;
use crate::scene::{Drawing, PathChoice, Quality, Scene, Shading, VertexMemory, View};
use crate::terrain::{Heightmap, Patch, PatchSize, Quadtree, Selection};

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
    dome: Dome,
    shadows: Shadows,
    scenery: Scenery,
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
    patch_size: PatchSize,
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

/// The quality for a device, where the user names none.
pub fn usual_quality(device: &Device) -> Quality {
    if device.adapter().kind == vk::PhysicalDeviceType::CPU { Quality::Medium } else { Quality::High }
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
            dome: Dome::new(&mut staging, &scene.view.light)?,
            shadows: Shadows::new(device)?,
            scenery: Scenery::new(device),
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
        let pipelines = Pipelines::new(&device);
        Ok(PreparedPath { info, path, pipelines, quadtree, patch_size, memory_bytes, owner: self.identity.clone() })
    }

    /// Records and submits one frame. It waits only if the frame before the last is still being drawn.
    pub fn draw(&mut self, path: &mut PreparedPath, view: &View) -> Result<FrameStats> {
        ensure!(Arc::ptr_eq(&path.owner, &self.identity), "the path was prepared by another renderer");
        let targets = match self
            .targets
            .take()
            .filter(|targets| (targets.color.size(), targets.samples) == (view.size, view.drawing.msaa))
        {
            Some(targets) => targets,
            None => Targets::new(&mut self.staging, view.size, view.drawing.msaa)?,
        };
        let targets = self.targets.insert(targets);
        let effects = view.drawing.effects.iter().filter(|&effect| view.drawing.applies(effect)).collect();
        // Flat shading reads neither slopes nor light.
        let is_lit = view.drawing.shading != Shading::Flat;
        if is_lit && self.tiles.update(&mut self.staging, &self.terrain, view.drawing.effects)? {
            self.shadows.forget();
        }
        self.dome.update(&mut self.staging, &view.light)?;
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
        if is_lit {
            self.shadows.record(recorder, &self.tiles, &self.terrain, view)?;
        }
        let variant = Variant {
            shading: view.drawing.shading,
            wireframe: view.drawing.wireframe,
            effects,
            samples: view.drawing.msaa,
            taps: if view.drawing.anisotropy > 1 && self.staging.device().limits().has_sound_anisotropy {
                0
            } else {
                view.drawing.anisotropy
            },
            patch_size: path.patch_size,
            layer_count: self.ground.layer_count(),
            has_splat: self.ground.has_splat,
            has_noise: self.ground.has_noise,
            has_water: view.water_level().is_some(),
            cuts_voids: self.tiles.cuts_voids,
        };
        let uniforms = Descriptor::Uniform(
            recorder.write_discard(&[FrameUniforms::new(&self.terrain, view, &self.dome.sky)])?.untyped(),
        );
        let [table, heights, slopes, voids, light] = self.tiles.descriptors();
        let [layers, albedo, finish, splat, noise] = self.ground.descriptors(self.staging.device(), recorder, view)?;
        let patches = selection.map_or(&[][..], Selection::patches);
        let mut frame = Frame {
            recorder,
            frustum: &frustum,
            patches,
            patches_in_sight: selection.map_or(0, Selection::in_sight),
            shared: [
                uniforms,
                table,
                heights,
                slopes,
                voids,
                light,
                layers,
                albedo,
                finish,
                splat,
                noise,
                self.dome.descriptor(),
            ],
            pipelines: &mut path.pipelines,
            variant,
            targets,
            has_drawn: false,
        };
        let drawn = path.path.record(&mut frame)?;
        let square = |patch: &Patch| Square {
            origin: patch.origin,
            side: path.patch_size.get() << patch.level,
            step: 1 << patch.level,
        };
        self.scenery.record(
            &mut frame,
            &self.terrain,
            view,
            patches.iter().map(square).chain(path.path.squares().iter().copied()),
        )?;
        recorder.image_barrier(&targets.color, Use::ColorAttachment, Use::FragmentRead);
        recorder.end_span("scenery");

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

    /// The last frame's depth at the pixels' centres, top row first: metres along the camera's forward axis, and
    /// infinity for the sky. `path` and `view` are that frame's. If it was multisampled, it is drawn again without.
    pub fn read_depth(&mut self, path: &mut PreparedPath, view: &View) -> Result<Vec<f32>> {
        if view.drawing.msaa > 1 {
            self.draw(path, &View { drawing: Drawing { msaa: 1, ..view.drawing }, ..*view })?;
        }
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
