//! A scene that is open for editing.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use glam::DVec2;

use super::brush::{Brush, Tool};
use super::history::History;
use super::origin::{Origin, stamped_options};
use super::save::{self, Sources};
use super::stroke::Stroke;
use crate::formats;
use crate::scene::{Camera, Paint, Scene, SceneOptions};
use crate::stream::StreamOptions;
use crate::terrain::Region;

/// What edits have changed, for a [renderer to follow](crate::render::Renderer::follow).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Change {
    /// The samples whose heights have.
    pub heights: Option<Region>,
    /// The samples whose paint has.
    pub paint: Option<Region>,
    /// A stroke has ended, or been undone or redone.
    pub is_final: bool,
}

impl Change {
    pub(super) fn add(&mut self, region: Region, is_paint: bool) {
        let changed = if is_paint { &mut self.paint } else { &mut self.heights };
        *changed = region.added_to(*changed);
    }
}

/// A scene, its strokes so far, and where it is saved.
pub struct Document {
    /// Change its heights and paint only by strokes, and keep its layers.
    pub scene: Scene,
    sources: Sources,
    origin: Origin,
    /// It was given no camera.
    is_framed: bool,
    stream_options: StreamOptions,
    history: History,
    stroke: Option<Stroke>,
    change: Change,
    saved_state: u64,
    /// The save that it may replace, as long as that still has these bytes.
    own_file: Option<(PathBuf, Vec<u8>)>,
}

impl Document {
    /// Opens a heightmap, a scene file or the built-in scene, under `flags`. What had to be assumed is added to `notes`.
    pub fn open(input: Option<&Path>, flags: &SceneOptions, notes: &mut Vec<String>) -> Result<Self> {
        let (options, stamp) = stamped_options(input, flags);
        let options = options?;
        let material_stamp = formats::stamp(options.ground.material_files());
        let scene = Scene::load(&options, notes)?;
        // Flags that change a save's heights or layers make another scene of it.
        let is_changed = flags.terrain.grid.is_some() || flags.terrain.rescales() || flags.ground.replaces_layers();
        let is_own = options.is_saved && !is_changed;
        Ok(Self {
            own_file: input.filter(|_| is_own).and_then(with_bytes),
            origin: Origin::new(input, flags.clone(), stamp, &scene),
            is_framed: options.camera.eye.or(options.camera.target).is_none(),
            sources: Sources::new(options.ground, material_stamp)?,
            stream_options: flags.stream,
            history: History::new(),
            stroke: None,
            change: Change::default(),
            saved_state: 0,
            scene,
        })
    }

    /// Reads its files again. The camera, light and drawing stay as they are now, but for what the files have changed.
    pub fn reopen(&self, notes: &mut Vec<String>) -> Result<Self> {
        let mut new = Self::open(self.file(), &self.origin.flags, notes)?;
        self.origin.carry_over(&self.scene, &mut new.scene, new.is_framed);
        Ok(new)
    }

    /// `None` while its files are as they were read or saved. After that, a text that changes whenever they do.
    pub fn changed_files(&self) -> Option<String> {
        Some(self.origin.stamp_now()).filter(|now| *now != self.origin.stamp)
    }

    /// The camera as it was opened or saved.
    pub fn home(&self) -> Camera {
        self.origin.view.camera
    }

    /// The file that it was opened from, or last saved to.
    pub fn file(&self) -> Option<&Path> {
        self.origin.input.as_deref()
    }

    /// The memory budget that it was opened under.
    pub fn stream_options(&self) -> StreamOptions {
        self.stream_options
    }

    /// Says why it cannot be edited or saved, if it cannot.
    pub fn check_editable(&self) -> Result<()> {
        let Some(stream) = &self.scene.stream else { return Ok(()) };
        let cure =
            if stream.is_cached() { "crop it to about 5400x5400 samples" } else { "open it with no --memory-budget" };
        bail!("this terrain is streamed, so it cannot be edited or saved; for that, {cure}")
    }

    /// Puts a brush down. Nothing changes until [`Self::extend_stroke`].
    pub fn begin_stroke(&mut self, brush: Brush) -> Result<()> {
        self.check_editable()?;
        self.end_stroke();
        let (layers, terrain) = (self.scene.ground.layers.len(), &self.scene.terrain);
        if brush.tool.paints() {
            ensure!(layers > 1, "painting takes two layers or more, and this ground has one");
            ensure!(!matches!(brush.tool, Tool::Paint(layer) if layer >= layers), "there are only {layers} layers");
            self.scene.paint.get_or_insert_with(|| Paint::clear(terrain.size(), layers));
        }
        terrain.prepare_for_edits();
        self.stroke = Some(Stroke::new(brush.fitting(terrain)));
        Ok(())
    }

    /// Brushes on until so many seconds from the stroke's start. For any time since the last call, and for a 60th of
    /// a second before it, `aim` says where the brush is: metres east and south, or `None` if it is off the ground.
    ///
    /// The result is the same however the time is cut up between calls.
    pub fn extend_stroke(&mut self, until: f64, aim: impl FnMut(f64, &Scene) -> Option<DVec2>) {
        if let Some(stroke) = &mut self.stroke
            && let Some(region) = stroke.extend(&mut self.scene, until, aim)
        {
            self.change.add(region, stroke.paints());
        }
    }

    /// Lifts the brush, if it is down.
    pub fn end_stroke(&mut self) {
        let Some(stroke) = self.stroke.take() else { return };
        let snapshots = stroke.finish(&self.scene);
        if !snapshots.is_empty() {
            self.history.push(snapshots);
        }
        self.change.is_final = true;
    }

    /// Takes back the last stroke, and returns whether there was one.
    pub fn undo(&mut self) -> bool {
        self.go(true)
    }

    /// Makes the last stroke that was undone again, and returns whether there was one.
    pub fn redo(&mut self) -> bool {
        self.go(false)
    }

    /// How many strokes can be undone, and redone.
    pub fn undo_counts(&self) -> [usize; 2] {
        self.history.counts()
    }

    /// The memory that they take.
    pub fn undo_bytes(&self) -> usize {
        self.history.bytes()
    }

    /// Sets a limit to that, in place of [`UNDO_BYTES`](super::UNDO_BYTES).
    pub fn limit_undo(&mut self, bytes: usize) {
        self.history.budget = bytes;
    }

    /// What has changed since this was last called.
    pub fn take_change(&mut self) -> Option<Change> {
        Some(std::mem::take(&mut self.change)).filter(|change| *change != Change::default())
    }

    /// Whether it has strokes, or a tiling, that no file holds.
    pub fn is_unsaved(&self) -> bool {
        self.stroke.is_some()
            || self.history.state() != self.saved_state
            || (self.scene.ground.tiling() != self.origin.tiling && self.scene.stream.is_none())
    }

    /// Where it is saved unless the user says: its own save, or else a free name beside what was imported.
    pub fn usual_file(&self) -> PathBuf {
        self.replaceable().map(Path::to_owned).unwrap_or_else(|| save::free_name(self.file(), "edited"))
    }

    /// Saves it as a scene file, with a folder of maps beside it. It replaces nothing but its own last save.
    pub fn save(&mut self, path: &Path) -> Result<()> {
        let is_own = self.replaceable().is_some_and(|own| own.canonicalize().ok() == path.canonicalize().ok());
        ensure!(is_own || path.symlink_metadata().is_err(), "{} exists; choose another name", path.display());
        self.save_copy(path)?;
        (self.saved_state, self.own_file) = (self.history.state(), with_bytes(path));
        // A save names its materials, so one that has changed on disk has still to be read.
        let flags = SceneOptions::default();
        let stamp =
            if self.sources.have_materials_changed() { String::new() } else { stamped_options(Some(path), &flags).1 };
        self.origin = Origin::new(Some(path), flags, stamp, &self.scene);
        Ok(())
    }

    /// The same, over whatever is there, and without making that its own file.
    pub fn save_copy(&mut self, path: &Path) -> Result<()> {
        self.check_editable()?;
        self.end_stroke();
        save::write(&self.scene, &self.sources, path)
    }

    /// Saves a copy under a free name: beside its file or, failing that, in the temporary folder.
    pub fn save_recovery(&mut self) -> Result<PathBuf> {
        let beside = save::free_name(self.file(), "recovered");
        let elsewhere = std::env::temp_dir().join(self.file().and_then(Path::file_name).unwrap_or("oreum".as_ref()));
        let mut save = |path: PathBuf| self.save_copy(&path).map(|()| path);
        save(beside).or_else(|_| save(save::free_name(Some(&elsewhere), "recovered")))
    }

    /// A command that opens its file with the camera, light and drawing as they are now.
    pub fn command_line(&self) -> String {
        self.origin.command_line(&self.scene)
    }

    /// Whether that command would show other ground: strokes are unsaved, or its layers would fit another water level.
    pub fn is_ahead_of_its_file(&self) -> bool {
        let has_strokes = self.stroke.is_some() || self.history.state() != self.saved_state;
        has_strokes || (self.own_file.is_none() && self.scene.view.water != self.origin.view.water)
    }

    /// Another window, or an editor, may have written it since.
    fn replaceable(&self) -> Option<&Path> {
        let is_as_it_was = |(path, bytes): &&(PathBuf, Vec<u8>)| with_bytes(path).is_none_or(|(_, now)| now == *bytes);
        self.own_file.as_ref().filter(is_as_it_was).map(|(path, _)| path.as_path())
    }

    fn go(&mut self, is_back: bool) -> bool {
        self.end_stroke();
        let has_gone = self.history.go(is_back, &mut self.scene, &mut self.change);
        self.change.is_final |= has_gone;
        has_gone
    }
}

fn with_bytes(path: &Path) -> Option<(PathBuf, Vec<u8>)> {
    Some((path.to_owned(), std::fs::read(path).ok()?))
}
