//! Recovery copies on disk: where they go, finding those that a crash has left, and deleting them.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::map_store::{MapStore, Unused};
use super::save::{OwnFile, Save, scene_name};
use super::sources::Sources;
use crate::output::{Lock, Output, numbered, resolve};
use crate::scene::file::saved_maps;
use crate::scene::{Heights, RecoveryOf, Scene, SceneOptions, is_scene_file};

const SUFFIX: &str = "recovered";
/// In a copy's folder of maps. The window that keeps the copy up to date holds it.
const IN_USE: &str = "in-use.lock";

/// A saved scene that holds a document's unsaved work. While this lives, no other window is offered it.
pub struct RecoveryCopy {
    file: OwnFile,
    /// The file that was being worked on when a crash left the copy.
    pub(super) of: Option<PathBuf>,
    /// See [`RecoveryOf::checksum`].
    pub(super) checksum: Option<u32>,
    /// `None` on a file system that has no locks.
    in_use: Option<Lock>,
}

/// All that a recovery copy is written from, apart from the scene.
pub(super) struct Recoverable {
    pub sources: Arc<Sources>,
    /// The file that the document was opened from, or last saved to.
    pub file: Option<PathBuf>,
    /// The file that the user opened, before any save.
    pub first_file: Option<PathBuf>,
    /// See [`RecoveryOf::checksum`].
    pub checksum: Option<u32>,
}

impl RecoveryCopy {
    /// The copies of work on `file`, or on a save that was made of it, that no running window has. The newest is first.
    /// `None` stands for the built-in scene or a grid.
    pub fn find(file: Option<&Path>) -> Vec<Self> {
        let real = file.and_then(|file| resolve(file).ok());
        let mut folders: Vec<_> = folders(file).chain(folders(real.as_deref())).flat_map(fs::canonicalize).collect();
        folders.sort();
        folders.dedup();
        let paths = folders.iter().flat_map(|folder| folder.read_dir()).flatten().flatten().map(|entry| entry.path());
        let is_named_so = |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().contains(SUFFIX));
        let open = |path: PathBuf| {
            let own = OwnFile::read(&path)?;
            let SceneOptions { recovery_of, is_saved, terrain, .. } = SceneOptions::default().with_input(&path).ok()?;
            let of = recovery_of.filter(|of| [&of.path, &of.first_path].contains(&&path_from(&path, file)))?;
            // A copy that the user has renamed, duplicated or protected is the user's, and must never be deleted.
            let has_own_maps =
                matches!(terrain.heights, Some(Heights::File(map)) if map.starts_with(saved_maps::folder_of(&path)));
            let in_use = (is_saved && has_own_maps).then(|| claim(&path))??;
            let worked_on = (!of.path.is_empty()).then(|| path.with_file_name("").join(&of.path));
            Some(Self { file: own, of: worked_on, checksum: of.checksum, in_use })
        };
        let mut copies: Vec<_> =
            paths.filter(|path| is_named_so(path) && is_scene_file(path)).filter_map(open).collect();
        copies.sort_by_cached_key(|copy| std::cmp::Reverse(copy.written()));
        copies
    }

    /// Its scene file.
    pub fn path(&self) -> &Path {
        &self.file.path
    }

    /// When it was last written.
    pub fn written(&self) -> Option<SystemTime> {
        self.path().metadata().ok()?.modified().ok()
    }

    /// Deletes it with its maps, unless it has been saved over or edited, which makes it the user's.
    pub fn delete(mut self) -> Result<()> {
        let store = MapStore::open(self.path())?;
        let outcome = match self.file.is_replaceable().then(|| fs::remove_file(self.path())) {
            Some(Err(error)) if error.kind() != ErrorKind::NotFound => Err(error),
            _ => Ok(()),
        };
        self.in_use = None;
        store.close(if self.file.is_replaceable() { Unused::Delete } else { Unused::MoveToOld });
        outcome.with_context(|| format!("cannot delete {}", self.path().display()))
    }
}

impl Recoverable {
    /// Writes over `copy`. If there is none, or that fails, it writes a new one in the first folder that takes it.
    pub fn write(&self, scene: &Scene, copy: &mut Option<RecoveryCopy>) -> Result<()> {
        let mut first_error = None;
        if let Some(copy) = copy {
            match self.write_at(scene, copy.path(), Some(&copy.file)) {
                Ok(file) => {
                    (copy.file, copy.checksum) = (file, self.checksum);
                    return Ok(());
                }
                Err(error) => first_error = Some(error),
            }
        }
        for folder in folders(self.file.as_deref()) {
            match self.write_new(scene, &folder) {
                Ok(new) => {
                    // The older one has nothing that the new one lacks.
                    let _ = copy.replace(new).map(RecoveryCopy::delete);
                    return Ok(());
                }
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        Err(first_error.context("there is no folder for it")?)
    }

    fn write_new(&self, scene: &Scene, folder: &Path) -> Result<RecoveryCopy> {
        fs::create_dir_all(folder)?;
        let usual = folder.canonicalize()?.join(scene_name(self.file.as_deref(), SUFFIX));
        let is_free =
            |path: &PathBuf| [path, &saved_maps::folder_of(path)].iter().all(|it| it.symlink_metadata().is_err());
        let (in_use, path) =
            numbered(&usual).filter(is_free).find_map(|path| Some((claim(&path)?, path))).context("no name is free")?;
        match self.write_at(scene, &path, None) {
            Ok(file) => Ok(RecoveryCopy { file, of: None, checksum: self.checksum, in_use }),
            Err(error) => {
                drop(in_use);
                let _ = fs::remove_dir(saved_maps::folder_of(&path));
                Err(error)
            }
        }
    }

    fn write_at(&self, scene: &Scene, path: &Path, replaces: Option<&OwnFile>) -> Result<OwnFile> {
        let of = RecoveryOf {
            path: path_from(path, self.file.as_deref()),
            first_path: path_from(path, self.first_file.as_deref()),
            checksum: self.checksum,
        };
        let output = Output::new(path)?.unless_it_exists(replaces.is_some())?;
        Save { scene, sources: &self.sources, replaces, recovery_of: Some(&of) }.write(&output)
    }
}

/// Where a copy may go, best first: beside the file, the current folder, and the user's own data.
fn folders(file: Option<&Path>) -> impl Iterator<Item = PathBuf> + use<> {
    let beside = file.map(|file| Path::new(".").join(file.with_file_name("")));
    let own = dirs::data_local_dir().map_or_else(std::env::temp_dir, |folder| folder.join("oreum"));
    beside.into_iter().chain([".".into(), own])
}

/// Locks a copy for this window. It gives `None` if another window has it, and `Some(None)` if there are no locks.
fn claim(copy: &Path) -> Option<Option<Lock>> {
    match Lock::try_now(&saved_maps::folder_of(copy).join(IN_USE)) {
        Err(error) if error.kind() == ErrorKind::WouldBlock => None,
        lock => Some(lock.ok()),
    }
}

/// [`RecoveryOf::path`], for a copy at a real, absolute path.
fn path_from(copy: &Path, file: Option<&Path>) -> String {
    let Some(file) = file.map(|file| resolve(file).unwrap_or(file.to_owned())) else { return String::new() };
    pathdiff::diff_paths(&file, copy.with_file_name("")).unwrap_or(file).to_string_lossy().replace('\\', "/")
}
