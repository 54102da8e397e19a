//! A scene that is open for editing.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use glam::DVec2;

use super::brush::{Brush, Tool};
use super::history::History;
use super::origin::{Origin, stamped_options};
use super::recovery::{Recoverable, RecoveryCopy};
use super::save::{self, OwnFile, Save};
use super::sources::Sources;
use super::stroke::Stroke;
use crate::formats;
use crate::output::{Output, resolve};
use crate::scene::open::{StreamOptions, budget_to_hold};
use crate::scene::{Camera, Change, Paint, Scene, SceneOptions, is_scene_file};
use crate::terrain::Region;

/// A scene, its strokes so far, and where it is saved.
pub struct Document {
    /// Change its heights and paint only by strokes, and keep its layers.
    pub scene: Scene,
    sources: Arc<Sources>,
    origin: Origin,
    /// The file that the user opened. Unlike [`Self::file`], a save does not change it.
    first_file: Option<PathBuf>,
    /// Whether no camera was given, so that the first view frames the terrain.
    is_framed: bool,
    stream_options: StreamOptions,
    history: History,
    stroke: Option<Stroke>,
    change: Change,
    /// The samples whose heights or paint have changed since [`Self::take_edited`] was last called.
    edited: Option<Region>,
    /// The history's state that its file holds. `None` for recovered work, which stays unsaved even if every stroke is undone.
    saved_state: Option<u64>,
    /// Whether it was opened from a scene that Oreum saved.
    was_saved: bool,
    /// The save that it may replace, as long as that still has these bytes.
    own_file: Option<OwnFile>,
}

impl Document {
    /// Opens a heightmap, a scene file or the built-in scene, under `flags`. What had to be assumed is added to `notes`.
    ///
    /// A saved scene opens even if its materials or texture cannot be read, so that its heights and paint are not lost.
    pub fn open(input: Option<&Path>, flags: &SceneOptions, notes: &mut Vec<String>) -> Result<Self> {
        Self::read(input, flags, true, notes)
    }

    fn read(
        input: Option<&Path>,
        flags: &SceneOptions,
        allows_stand_ins: bool,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        // First, so that a save by another program while this one loads counts as a change.
        let own_file = input.filter(|input| is_scene_file(input) && input.is_file()).and_then(OwnFile::read);
        let (options, stamp) = stamped_options(input, flags);
        let mut options = options?;
        let are_its_own = flags.ground.texture.is_none() && flags.ground.layers.is_empty();
        options.ground.allows_stand_ins = allows_stand_ins && options.was_saved && are_its_own;
        let material_stamp = formats::stamp(options.ground.material_files());
        let scene = Scene::load(&options, notes)?;
        let sources = options.reading(|| Sources::new(&options, material_stamp.clone(), &scene))?;
        // Flags that change a save's heights or layers make another scene of it.
        let is_changed = flags.terrain.grid.is_some()
            || flags.terrain.rescales()
            || flags.terrain.reshapes()
            || flags.terrain.read.nodata.is_some()
            || flags.ground.replaces_layers();
        let is_own = options.is_saved && !is_changed;
        Ok(Self {
            own_file: own_file.filter(|_| is_own),
            origin: Origin::new(input, flags.clone(), stamp, &scene),
            first_file: input.map(Path::to_owned),
            is_framed: options.camera.eye.or(options.camera.target).is_none(),
            sources: sources.into(),
            stream_options: flags.stream,
            history: History::new(),
            stroke: None,
            change: Change::default(),
            edited: None,
            saved_state: Some(0),
            was_saved: options.was_saved,
            scene,
        })
    }

    /// Reads its files again. The camera, light and drawing stay as they are now, but for what the files have changed.
    pub fn reopen(&self, notes: &mut Vec<String>) -> Result<Self> {
        // A material that is half written must not replace one that is whole.
        let has_stand_ins = self.sources.has_stand_ins(&self.scene);
        let mut new = Self::read(self.file(), &self.origin.flags, has_stand_ins, notes)?;
        self.origin.carry_over(&self.scene, &mut new.scene, new.is_framed);
        new.first_file = self.first_file.clone();
        Ok(new)
    }

    /// The work in one of the recovery copies that [`RecoveryCopy::find`] gives for this document's file. It is unsaved.
    ///
    /// Saving it replaces the file that was being worked on, but only if that is as it was when the work was done.
    pub fn recover(&self, copy: &RecoveryCopy, notes: &mut Vec<String>) -> Result<Self> {
        let mut flags = SceneOptions::default();
        (flags.stream.is_whole, flags.camera.size) = (true, Some(self.scene.view.size));
        // The work may have gone on in a save of this file.
        let later_save =
            copy.of.as_deref().filter(|of| resolve(of).ok() != self.file().and_then(|own| resolve(own).ok()));
        let later_save = later_save.and_then(|of| Self::open(Some(of), &flags, &mut Vec::new()).ok());
        let Self { origin, own_file, .. } = later_save.as_ref().unwrap_or(self);
        Ok(Self {
            origin: origin.clone(),
            own_file: own_file.clone().filter(|own| Some(crc32fast::hash(&own.bytes)) == copy.checksum),
            first_file: self.first_file.clone(),
            stream_options: self.stream_options,
            saved_state: None,
            ..Self::open(Some(copy.path()), &flags, notes)?
        })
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
        let Some(stream) = self.scene.terrain.stream() else { return Ok(()) };
        let cure = match (stream.is_cached(), self.was_saved) {
            (false, _) => "open it with no --memory-budget".into(),
            (true, true) => format!("open it with --memory-budget {}", budget_to_hold(self.scene.terrain.size())),
            (true, false) => "open about 5400x5400 samples of it with --crop".into(),
        };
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
            self.edited = region.added_to(self.edited);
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
        let is_retiled = self.scene.ground.tiling() != self.origin.tiling;
        self.has_unsaved_strokes() || (is_retiled && self.scene.terrain.stream().is_none())
    }

    /// Where it is saved unless the user says: its own save, or else a free name beside what was imported.
    pub fn usual_file(&self) -> PathBuf {
        self.replaceable().map_or_else(|| save::free_name(self.file()), |own| own.path.clone())
    }

    /// Saves it as a scene file, with a folder of maps beside it. It replaces nothing but its own last save.
    pub fn save(&mut self, path: &Path) -> Result<()> {
        let output = Output::new(path)?;
        let own = self.replaceable().filter(|own| resolve(&own.path).is_ok_and(|own| own == output.target())).cloned();
        ensure!(own.is_some() || path.symlink_metadata().is_err(), "{} exists; choose another name", path.display());
        let written = self.write(&output.unless_it_exists(own.is_some())?, own.as_ref())?;
        (self.saved_state, self.own_file) = (Some(self.history.state()), Some(written));
        // A save names its materials, so one that has changed on disk has still to be read.
        let flags = SceneOptions::default();
        let stamp =
            if self.sources.have_materials_changed() { String::new() } else { stamped_options(Some(path), &flags).1 };
        self.origin = Origin::new(Some(path), flags, stamp, &self.scene);
        Ok(())
    }

    /// Saves a copy over whatever is at `path`, and does not make that its own file.
    pub fn save_copy(&mut self, path: &Path) -> Result<()> {
        self.export(&Output::new(path)?)
    }

    /// A command that opens its file with the camera, light and drawing as they are now.
    pub fn command_line(&self) -> String {
        self.origin.command_line(&self.scene)
    }

    /// Whether that command would show other ground: strokes are unsaved, or its layers would fit another water level.
    pub fn is_ahead_of_its_file(&self) -> bool {
        self.has_unsaved_strokes() || (self.own_file.is_none() && self.scene.view.water != self.origin.view.water)
    }

    /// [`Self::save_copy`], to a place that has been checked.
    pub(crate) fn export(&mut self, output: &Output) -> Result<()> {
        self.write(output, None).map(drop)
    }

    pub(super) fn take_edited(&mut self) -> Option<Region> {
        self.edited.take()
    }

    pub(super) fn recoverable(&self) -> Recoverable {
        let checksum = self.own_file.as_ref().map(|own| crc32fast::hash(&own.bytes));
        Recoverable {
            sources: self.sources.clone(),
            file: self.origin.input.clone(),
            first_file: self.first_file.clone(),
            checksum,
        }
    }

    fn write(&mut self, output: &Output, replaces: Option<&OwnFile>) -> Result<OwnFile> {
        self.check_editable()?;
        self.end_stroke();
        Save { scene: &self.scene, sources: &self.sources, replaces, recovery_of: None }.write(output)
    }

    fn has_unsaved_strokes(&self) -> bool {
        self.stroke.is_some() || Some(self.history.state()) != self.saved_state
    }

    fn replaceable(&self) -> Option<&OwnFile> {
        self.own_file.as_ref().filter(|own| own.is_replaceable())
    }

    fn go(&mut self, is_back: bool) -> bool {
        self.end_stroke();
        let has_gone = self.history.go(is_back, &mut self.scene, &mut self.change);
        self.change.is_final |= has_gone;
        for region in [self.change.heights, self.change.paint].into_iter().flatten().filter(|_| has_gone) {
            self.edited = region.added_to(self.edited);
        }
        has_gone
    }
}
