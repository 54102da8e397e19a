//! Saving a scene so that a failure, a kill or another save, at any moment, leaves one whole save.
//!
//! The maps go first, into a folder beside the scene file, and none replaces another. The scene file is replaced last,
//! in one rename. Only then are the maps that nothing names any more removed.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::map_store::{MapStore, Unused};
use super::sources::{Sources, png};
use crate::formats::{SavedTerrain, exact_tiff};
use crate::output::{Output, first_free};
use crate::scene::file::saved_maps::MapKind;
use crate::scene::file::write::{SavedFiles, scene_text};
use crate::scene::{RecoveryOf, Scene, is_scene_file};

/// A scene file, and the text that a document last read from it or wrote to it.
#[derive(Clone)]
pub(super) struct OwnFile {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

impl OwnFile {
    pub fn read(path: &Path) -> Option<Self> {
        Some(Self { path: path.to_owned(), bytes: fs::read(path).ok()? })
    }

    /// False if another window, or an editor, has written it since. A file that is gone has nothing to lose.
    pub fn is_replaceable(&self) -> bool {
        fs::read(&self.path).map_or_else(|error| error.kind() == ErrorKind::NotFound, |now| now == self.bytes)
    }
}

/// What one save writes, and what it may replace.
pub(super) struct Save<'a> {
    pub scene: &'a Scene,
    pub sources: &'a Sources,
    /// The file at the output's place, if the save must fail where that has changed.
    pub replaces: Option<&'a OwnFile>,
    /// What the scene is a recovery copy of, if it is one.
    pub recovery_of: Option<&'a RecoveryOf>,
}

impl Save<'_> {
    pub fn write(&self, output: &Output) -> Result<OwnFile> {
        let (path, target) = (output.path(), output.target());
        ensure!(is_scene_file(path), "a scene's name ends in .toml, and {} does not", path.display());
        let write = || {
            // Before the lock is taken, since this is most of the work.
            let heights = exact_tiff(&self.scene.terrain)?;
            let mut store = MapStore::open(target)?;
            let outcome = self.write_with(&heights, &mut store, output);
            store.close(if self.recovery_of.is_some() { Unused::Delete } else { Unused::MoveToOld });
            outcome
        };
        Ok(OwnFile { path: path.to_owned(), bytes: write().context("the scene is not saved")?.into() })
    }

    fn write_with(&self, heights: &[u8], store: &mut MapStore, output: &Output) -> Result<String> {
        let (Scene { terrain, paint, ground, .. }, target) = (self.scene, output.target());
        let mask = || SavedTerrain::void_mask_of(terrain);
        let mut files = SavedFiles {
            heights: store.put(MapKind::Heights, "tif", heights)?,
            voids: terrain.has_voids().then(|| store.put(MapKind::Voids, "png", &png(&mask())?)).transpose()?,
            texture: self.sources.saved_texture(self.scene, target, store)?,
            layers: Vec::new(),
        };
        for index in 0..ground.layers.len() {
            let weights = paint.as_ref().and_then(|paint| paint.of_layer(index));
            let paint = weights.map(|weights| store.put(MapKind::Paint, "png", &png(&weights)?)).transpose()?;
            files.layers.push((self.sources.saved_layer(self.scene, index, target, store)?, paint));
        }
        let text = scene_text(self.scene, &files, self.recovery_of, target)?;
        let written = output.write_bytes(text.as_bytes())?;
        // Under the lock, so that of two windows that save over one file, the second sees what the first has done.
        let is_replaceable = self.replaces.is_none_or(OwnFile::is_replaceable);
        ensure!(is_replaceable, "{} has changed on disk; choose another name", output.path().display());
        if self.recovery_of.is_some() { written.commit_or_discard() } else { written.commit() }?;
        Ok(text)
    }
}

/// `NAME-edited.toml` beside `file`, or in the current folder if nothing can be written there, with a number if need be.
pub(super) fn free_name(file: Option<&Path>) -> PathBuf {
    let name = scene_name(file, "edited");
    let beside = file.map(|file| first_free(&file.with_file_name(&name)));
    beside.filter(|path| Output::new(path).is_ok()).unwrap_or_else(|| first_free(name.as_ref()))
}

/// `NAME-suffix.toml`, after the file that was opened.
pub(super) fn scene_name(file: Option<&Path>, suffix: &str) -> String {
    let stem = file.and_then(Path::file_stem).map_or("oreum".into(), |stem| stem.to_string_lossy());
    format!("{stem}-{suffix}.toml")
}
