//! The sequence of a frame.

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, anyhow, ensure};
use image::RgbImage;

use super::dome::Dome;
use super::edit_log::EditLog;
use super::frame::Frame;
use super::frame_stats::FrameStats;
use super::frame_uniforms::{FrameUniforms, near_plane};
use super::ground::GroundMaps;
use super::light_tiles::LightTiles;
use super::paint_tiles::PaintTiles;
use super::paths::{self, DrawPath, PathInfo, Setup, Square, SurfaceKind};
use super::pipelines::{Pipelines, Variant};
use super::scenery::Scenery;
use super::shadows::Shadows;
use super::streaming::{self, Arrays, Streaming};
use super::targets::Targets;
use super::tiles::Tiles;
use crate::edit::Change;
use crate::gpu::{Descriptor, Device, Heap, RecorderRing, Staging, Use, vk};
use crate::progress::Progress;
use crate::scene::{Drawing, Ground, PathChoice, Quality, Scene, Shading, VertexMemory, View};
use crate::terrain::{Heightmap, LitSurface, Patch, PatchSize, Quadtree, Region, Selection};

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
    tiles: Tiles,
    light: LightTiles,
    paint: PaintTiles,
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
        let tiles = Tiles::upload(&mut staging, scene)?;
        let mut paint = PaintTiles::none(&mut staging)?;
        if let Some(shares) = &scene.paint {
            paint.upload(&mut staging, &tiles, shares, scene.terrain.region())?;
        }
        Ok(Self {
            terrain: scene.terrain.clone(),
            edits: EditLog::default(),
            unsettled: None,
            quadtrees: Vec::new(),
            streaming: scene.stream.clone().map(Streaming::new),
            selection: Selection::default(),
            recorders: RecorderRing::new(device, "frame")?,
            light: LightTiles::new(&mut staging, &tiles)?,
            tiles,
            paint,
            ground: GroundMaps::upload(&mut staging, &scene.ground, &scene.terrain)?,
            dome: Dome::new(&mut staging, &scene.view.light)?,
            shadows: Shadows::new(device),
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
        let is_lod = info.surface == SurfaceKind::Lod;
        if let Some(streaming) = &mut self.streaming {
            ensure!(
                is_lod,
                "{}: it needs every sample at once, and this terrain is streamed; choose a lod path",
                cannot_use()
            );
            let mut arrays = Arrays { staging: &mut self.staging, tiles: &self.tiles, light: &self.light };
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
            self.tiles.upload_heights(&mut self.staging, terrain, changed)?;
            self.light.follow(&mut self.staging, &self.tiles, terrain, changed)?;
        }
        if let Some((changed, paint)) = change.paint.zip(scene.paint.as_ref()) {
            self.paint.upload(&mut self.staging, &self.tiles, paint, changed)?;
        }
        if let Some(changed) = self.unsettled.take_if(|_| change.is_final) {
            self.quadtrees.iter_mut().for_each(|quadtree| quadtree.measure_again(&self.terrain, changed));
            self.light.settle(&mut self.staging, &self.tiles, &self.terrain, changed)?;
            self.shadows.forget();
        }
        self.staging.flush()?;
        Ok(())
    }

    /// Takes the layers' tiling anew.
    pub fn set_tiling(&mut self, ground: &Ground) {
        self.ground.set_tiling(ground);
    }

    /// The bytes that have gone through its staging so far.
    pub fn staged_bytes(&self) -> u64 {
        self.staging.uploaded_bytes()
    }

    /// Makes room for the paint of so many layers, which the first paint would otherwise do.
    pub fn prepare_paint(&mut self, layers: usize) -> Result<()> {
        self.paint.prepare(&mut self.staging, &self.tiles, layers.div_ceil(4))
    }

    /// The surface that a view's light and rules read. It is made, and uploaded, when first needed.
    pub fn lit_surface(&mut self, view: &View) -> Result<&LitSurface> {
        if self.light.suit(&mut self.staging, &self.tiles, &self.terrain, view.drawing.effects)? {
            self.shadows.forget();
        }
        self.light.surface().context("the light tiles are not made")
    }

    /// Waits until a streamed terrain has all the tiles that a view needs, or all of those that its budget holds.
    pub fn settle(&mut self, path: &PreparedPath, view: &View) -> Result<()> {
        let Some(streaming) = &mut self.streaming else { return Ok(()) };
        let mut arrays = Arrays { staging: &mut self.staging, tiles: &self.tiles, light: &self.light };
        let needs = streaming::needs(&self.terrain, view, self.tiles.cuts_voids);
        streaming.settle(&mut arrays, &self.terrain, path.patch_size, needs, &mut self.selection)?;
        self.staging.flush()?;
        streaming.stream.check()
    }

    /// Fails, once, if a streamed tile has been given up. Frames that do not wait draw coarser tiles in its place.
    pub fn take_failure(&mut self) -> Result<()> {
        self.streaming.as_mut().and_then(Streaming::streamer).map_or(Ok(()), |streamer| streamer.take_failure())
    }

    /// Records and submits one frame. It waits if the frame before the last is still being drawn, and it
    /// [settles](Self::settle) first unless the stream has [stopped waiting](crate::stream::Stream::stop_waiting).
    pub fn draw(&mut self, path: &mut PreparedPath, view: &View) -> Result<FrameStats> {
        ensure!(Arc::ptr_eq(&path.owner, &self.identity), "the path was prepared by another renderer");
        if let Some(streaming) = self.streaming.as_mut().filter(|streaming| !streaming.stream.waits()) {
            let mut arrays = Arrays { staging: &mut self.staging, tiles: &self.tiles, light: &self.light };
            let streamer = streaming.suit(&mut arrays, &self.terrain, path.patch_size)?;
            arrays.receive(streamer)?;
            streaming.settled = None;
        } else {
            self.settle(path, view)?;
        }
        // Flat shading reads neither slopes nor light.
        let is_lit = view.drawing.shading != Shading::Flat;
        if is_lit {
            self.lit_surface(view)?;
        }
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
        for changed in self.edits.since(path.edits_seen, self.terrain.region()) {
            path.path.follow(&mut self.staging, &self.terrain, changed)?;
        }
        path.edits_seen = self.edits.count();
        self.dome.update(&mut self.staging, &view.light)?;
        self.staging.flush()?;

        let recorder = self.recorders.begin()?;
        let (start, frustum) = (Instant::now(), view.camera.frustum(view.size));
        let (asked, chosen_for) = (view.drawing.pixel_error, view.frozen.unwrap_or(view.camera).frustum(view.size));
        let own_bound = path.path.select(&chosen_for, asked);
        let choose = if path.path.culls_patches() { Selection::choose_unculled } else { Selection::choose };
        let (quadtree, residency) = match self.streaming.as_mut().and_then(Streaming::streamer) {
            Some(streamer) => {
                choose(&mut self.selection, streamer.tree(), &chosen_for, asked);
                let needs = streaming::needs(&self.terrain, view, self.tiles.cuts_voids);
                let residency = streamer.request(&self.terrain, needs, self.selection.tiles());
                (Some(streamer.tree()), Some(residency))
            }
            None => {
                let quadtree = path.quadtree.map(|index| &self.quadtrees[index]);
                (quadtree.inspect(|quadtree| choose(&mut self.selection, quadtree, &chosen_for, asked)), None)
            }
        };
        let selection = quadtree.map(|_| &self.selection);
        let selected = Instant::now();

        if self.is_timed {
            recorder.start_timing()?;
        }
        // Streamed tiles come with their shadows.
        if is_lit && residency.is_none() {
            self.shadows.record(recorder, &self.tiles, &self.light.light, &self.terrain, view)?;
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
            has_water: view.water_level(&self.terrain).is_some(),
            cuts_voids: self.tiles.cuts_voids,
            has_paint: self.paint.exist,
            is_streamed: residency.is_some(),
        };
        let uniforms = Descriptor::Uniform(
            recorder.write_discard(&[FrameUniforms::new(&self.terrain, view, &self.dome.sky)])?.untyped(),
        );
        let ([table, heights, voids], [slopes, light]) =
            (self.tiles.descriptors(), self.light.descriptors(&self.tiles));
        let [layers, albedo, finish, splat, noise] = self.ground.descriptors(self.staging.device(), recorder, view)?;
        let patches = selection.map_or(&[][..], Selection::patches);
        let mut frame = Frame {
            recorder,
            frustum: &frustum,
            patches,
            quadtree,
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
                self.paint.descriptor(&self.tiles),
                self.tiles.residency(),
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
            residency,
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

    fn quadtree(&mut self, patch_size: PatchSize) -> usize {
        self.quadtrees.iter().position(|quadtree| quadtree.patch_size() == patch_size).unwrap_or_else(|| {
            self.quadtrees.push(Quadtree::new(&self.terrain, patch_size));
            self.quadtrees.len() - 1
        })
    }
}

const NOTHING_DRAWN: &str = "no frame has been drawn";
