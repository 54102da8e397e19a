//! What is open: a document, its renderer, and the user's place in it.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use glam::{DVec2, UVec2, Vec3};

use super::brushing::Brushing;
use super::pilot::{Pilot, ground_at};
use crate::edit::{AUTOSAVE_DELAY, Autosave, Document, RecoveryCopy};
use crate::gpu::Device;
use crate::output::note;
use crate::render::paths::PathInfo;
use crate::render::{FrameStats, PreparedPath, Renderer, interactive_quality};
use crate::scene::{DrawingOptions, PathChoice, Pick, Quality, Scene, SceneOptions, View};
use crate::terrain::Hit;

/// Frames in the graph.
pub(super) const TIMED_FRAMES: usize = 120;

/// When [`Workspace::draw`] draws.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Redraw {
    /// If the picture is out of date, and the pipelines are ready.
    IfChanged,
    /// If the pipelines are ready.
    Always,
    /// If the picture is out of date, even if that means waiting for pipelines.
    Now,
}

/// How the renderer's picture stands.
#[derive(Clone, Copy, PartialEq)]
enum Picture {
    OutOfDate,
    /// It is out of date, and the pipelines for this view are being compiled.
    Awaits(View),
    Shows(View),
}

pub(super) struct Workspace {
    pub document: Document,
    /// The user has chosen to lose its unsaved strokes.
    pub is_given_up: bool,
    pub autosave: Autosave,
    pub pilot: Pilot,
    pub brushing: Brushing,
    /// Each layer's mean colour.
    pub swatches: Vec<Vec3>,
    /// The CPU's and the GPU's milliseconds, oldest first. Not every device has a clock.
    pub times: VecDeque<(f64, Option<f64>)>,
    /// With all that was uploaded since the frame before.
    pub last_frame: Option<FrameStats>,
    pub renderer: Renderer,
    picture: Picture,
    untimed: Option<FrameStats>,
    staged_bytes: u64,
    last_pick: Option<(Hit, Pick)>,
    has_missed: bool,
    has_failed: bool,
    path: PreparedPath,
}

impl Workspace {
    pub fn new(device: &Arc<Device>, mut document: Document, paths: &[PathInfo]) -> Result<Self> {
        let (home, scene) = (document.home(), &mut document.scene);
        set_usual_quality(scene, device);
        scene.terrain.stream().inspect(|stream| stream.stop_waiting());
        let (renderer, path) = new_renderer(device, scene, paths)?;
        Ok(Self {
            path,
            pilot: Pilot::new(home),
            brushing: Brushing::new(&scene.terrain),
            swatches: scene.ground.layers.iter().map(|layer| layer.material.mean_albedo()).collect(),
            is_given_up: false,
            autosave: Autosave::new(AUTOSAVE_DELAY, None),
            times: VecDeque::new(),
            last_frame: None,
            picture: Picture::OutOfDate,
            untimed: None,
            staged_bytes: 0,
            last_pick: None,
            has_missed: false,
            has_failed: false,
            renderer,
            document,
        })
    }

    /// Opens another file, with the quality that was chosen here.
    pub fn open_another(&self, file: &Path, paths: &[PathInfo], notes: &mut Vec<String>) -> Result<Self> {
        let scene = &self.document.scene;
        let mut flags = SceneOptions::default();
        flags.drawing = DrawingOptions { quality: scene.drawing_options.quality, ..flags.drawing };
        flags.stream = self.document.stream_options();
        flags.camera.size = Some(scene.view.size);
        let document = Document::open(Some(file), &flags, notes)?;
        self.showing(document, paths).with_context(|| format!("cannot show {}", file.display()))
    }

    /// A workspace for this document with the work in a recovery copy, which from then on it keeps up to date.
    pub fn recover(&self, copy: RecoveryCopy, paths: &[PathInfo], notes: &mut Vec<String>) -> Result<Self> {
        let mut other = self.showing(self.document.recover(&copy, notes)?, paths)?;
        other.autosave = Autosave::new(AUTOSAVE_DELAY, Some(copy));
        Ok(other)
    }

    /// Reads the document's files again, and keeps the user's place. If that fails, nothing changes.
    pub fn reload(&mut self, paths: &[PathInfo], notes: &mut Vec<String>) -> Result<()> {
        let new = self.showing(self.document.reopen(notes)?, paths)?;
        let old = std::mem::replace(self, new);
        self.pilot = old.pilot;
        self.pilot.home = self.document.home();
        self.brushing.take_up(&old.brushing, &self.document.scene);
        // The ground may have risen round a camera that was carried over.
        if self.document.scene.view.camera != self.document.home() {
            self.pilot.keep_on_top(&mut self.document.scene);
        }
        Ok(())
    }

    /// Makes every pipeline again, and all that they have computed. If that or `check` fails, nothing changes.
    #[cfg(feature = "watch-shaders")]
    pub fn renew_renderer(&mut self, paths: &[PathInfo], check: impl FnOnce() -> Result<()>) -> Result<()> {
        self.follow()?;
        self.take_time()?;
        let (mut renderer, mut path) = new_renderer(self.renderer.device(), &self.document.scene, paths)?;
        renderer.draw(&mut path, &self.document.scene.view)?;
        check()?;
        (self.renderer, self.path, self.picture, self.staged_bytes) = (renderer, path, Picture::OutOfDate, 0);
        Ok(())
    }

    /// Another document, drawn once to see that it can be drawn.
    fn showing(&self, document: Document, paths: &[PathInfo]) -> Result<Self> {
        let mut other = Self::new(self.renderer.device(), document, paths)?;
        // Recovered work that cannot be drawn is in its copy already.
        other.draw(Redraw::Now).inspect_err(|_| other.is_given_up = true)?;
        other.picture = Picture::OutOfDate;
        Ok(other)
    }

    /// Changes what is asked of the drawing, and so the drawing.
    pub fn ask(&mut self, change: impl FnOnce(&mut DrawingOptions)) {
        change(&mut self.document.scene.drawing_options);
        set_usual_quality(&mut self.document.scene, self.renderer.device());
    }

    /// Takes the window's size in pixels. A quality that the user has not chosen follows it.
    pub fn resize(&mut self, size: UVec2) {
        let before = self.quality();
        self.document.scene.view.size = size;
        if self.quality() != before {
            self.ask(|_| {});
        }
    }

    pub fn quality(&self) -> Quality {
        let (scene, kind) = (&self.document.scene, self.renderer.device().adapter().kind);
        scene.drawing_options.quality.unwrap_or(interactive_quality(kind, scene.view.size))
    }

    pub fn choose_path(&mut self, paths: &[PathInfo], name: &str) -> Result<()> {
        let scene = &mut self.document.scene;
        let choice = PathChoice { name: name.to_owned(), ..scene.path };
        self.path = self.renderer.prepare(paths, &choice)?;
        (scene.drawing_options.path, scene.path, self.picture) =
            (Some(choice.name.clone()), choice, Picture::OutOfDate);
        Ok(())
    }

    pub fn retile(&mut self) {
        self.renderer.set_tiling(&self.document.scene.ground);
        self.picture = Picture::OutOfDate;
    }

    pub fn begin_stroke(&mut self, cursor: DVec2) -> Result<()> {
        let Some(brush) = self.brushing.brush() else { return Ok(()) };
        if brush.tool.paints() {
            // Now, so that a device with no room for paint refuses the stroke and loses nothing.
            self.renderer.prepare_paint(self.document.scene.ground.layers.len())?;
        }
        self.document.begin_stroke(brush)?;
        self.brushing.press(cursor);
        Ok(())
    }

    /// Brings the renderer up to date with the edits.
    pub fn follow(&mut self) -> Result<()> {
        if self.has_missed {
            self.pilot.keep_on_top(&mut self.document.scene);
            self.last_pick = None;
        }
        self.brushing.advance(&mut self.document);
        if let Some(change) = self.document.take_change() {
            self.pilot.keep_on_top(&mut self.document.scene);
            self.renderer.follow(&self.document.scene, change)?;
            (self.picture, self.last_pick) = (Picture::OutOfDate, None);
        }
        Ok(())
    }

    /// Returns whether it drew a frame. The first frame waits for its pipelines, since there is no picture to show meanwhile.
    pub fn draw(&mut self, when: Redraw) -> Result<bool> {
        let view = self.document.scene.view;
        let is_current = self.picture == Picture::Shows(view) && !self.is_loading();
        let frame = match when {
            Redraw::IfChanged | Redraw::Now if is_current => return Ok(false),
            _ if when == Redraw::Now || self.last_frame.is_none() => Some(self.renderer.draw(&mut self.path, &view)?),
            _ if self.picture == Picture::Awaits(view) && self.renderer.is_compiling(&self.path) => None,
            _ => self.renderer.try_draw(&mut self.path, &view)?,
        };
        self.picture = if frame.is_some() { Picture::Shows(view) } else { Picture::Awaits(view) };
        let Some(mut frame) = frame else {
            return Ok(false);
        };
        frame.uploaded_bytes +=
            self.renderer.staged_bytes() - std::mem::replace(&mut self.staged_bytes, self.renderer.staged_bytes());
        // That of the frame before, which this one keeps the GPU busy behind.
        self.take_time()?;
        (self.untimed, self.last_frame) = (Some(frame), Some(frame));
        Ok(true)
    }

    /// Whether the picture is out of date for want of pipelines.
    pub fn is_compiling(&self) -> bool {
        matches!(self.picture, Picture::Awaits(_))
    }

    /// Has other threads compile what a dive or the chosen brush would need.
    pub fn compile_ahead(&mut self) -> Result<()> {
        let may_paint = self.brushing.brush().is_some_and(|brush| brush.tool.paints());
        self.renderer.compile_ahead(&mut self.path, may_paint)
    }

    /// Whether the last frame went without tiles that are on their way.
    pub fn is_loading(&self) -> bool {
        self.last_frame.and_then(|frame| frame.residency).is_some_and(|tiles| tiles.pending > 0)
    }

    /// Whether the cursor or the camera has asked for ground that was not yet read. Then it must ask again.
    pub fn take_miss(&mut self) -> bool {
        self.has_missed = self.document.scene.terrain.stream().is_some_and(|stream| stream.take_miss());
        self.has_missed
    }

    /// The first thing that goes wrong with streaming, once. The panel counts the tiles that follow it.
    pub fn take_failure(&mut self) -> Option<anyhow::Error> {
        let failure = self.renderer.take_failure().and_then(|()| self.document.scene.terrain.check()).err();
        failure.filter(|_| !std::mem::replace(&mut self.has_failed, true))
    }

    /// Waits for the last frame, unless its time is in the graph already.
    pub fn take_time(&mut self) -> Result<()> {
        let Some(frame) = self.untimed.take() else { return Ok(()) };
        let gpu = self.renderer.pass_times(&frame)?.into_iter().map(|(_, time)| time).reduce(|a, b| a + b);
        self.times.drain(..self.times.len().saturating_sub(TIMED_FRAMES - 1));
        self.times.push_back(((frame.select + frame.record + frame.submit).as_secs_f64() * 1e3, gpu));
        Ok(())
    }

    /// All about the ground under the cursor. That takes milliseconds, so it is kept.
    pub fn pick(&mut self, cursor: DVec2) -> Result<Option<Pick>> {
        let scene = &self.document.scene;
        let Some(hit) = ground_at(scene, cursor) else { return Ok(None) };
        if self.last_pick.as_ref().is_none_or(|(last, _)| *last != hit) {
            self.last_pick = Some((hit, scene.describe(&hit, self.renderer.tile_source(&scene.view)?)?));
        }
        Ok(self.last_pick.as_ref().map(|(_, pick)| pick.clone()))
    }
}

fn set_usual_quality(scene: &mut Scene, device: &Device) {
    scene.suit(interactive_quality(device.adapter().kind, scene.view.size), device.limits().max_anisotropy);
}

fn new_renderer(device: &Arc<Device>, scene: &Scene, paths: &[PathInfo]) -> Result<(Renderer, PreparedPath)> {
    let mut renderer = Renderer::new(device, scene)?;
    renderer.time_passes();
    let path = renderer.prepare(paths, &scene.path)?;
    Ok((renderer, path))
}

/// Whatever ends the window: a lost device, a signal to stop, or a panic.
impl Drop for Workspace {
    fn drop(&mut self) {
        let is_needed = self.document.is_unsaved() && !self.is_given_up;
        let outcome =
            if is_needed { self.autosave.finish(&mut self.document) } else { self.autosave.discard().map(|()| None) };
        match outcome {
            Ok(Some(path)) => note(format!("the unsaved work is in {}", path.display())),
            Ok(None) => {}
            Err(error) if is_needed => note(format!("the unsaved work cannot be written: {error:#}")),
            Err(error) => note(format!("{error:#}")),
        }
    }
}
