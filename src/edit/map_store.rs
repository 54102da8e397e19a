//! The folder of maps beside a saved scene: adding maps to it, and removing those that no scene needs.
//!
//! A map leaves the folder only if all of this holds:
//!
//! - this program holds the folder's lock, so no other save is between writing its maps and naming them;
//! - the folder is no symbolic link, so the scenes that use it lie beside it;
//! - no text file beside the folder names the map, whatever that file is called, and nor does the shared list;
//! - its bytes have the hash in its name, so Oreum wrote it and nobody has changed it.
//!
//! Even then a copy of the scene may come back from an editor, from git or from a backup. So the map only moves to
//! `old`, where a scene that names it finds it.
//!
//! The maps of a recovery copy are the exception: they are deleted, with or without the lock. See [`Unused::Delete`].

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};

use crate::formats::{file_name, read_if_text};
use crate::options::Choice;
use crate::output::{Lock, Output, is_temporary_name, numbered};
use crate::scene::file::saved_maps::{self, MapKind, OLD, SHARED_LIST};

const LOCK: &str = "saving.lock";
/// `old` keeps the most recently replaced maps up to this size, and always those of the save before.
const OLD_BYTES: u64 = 512 << 20;

/// What becomes of maps that no scene names.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unused {
    MoveToOld,
    /// For recovery copies. One window alone writes their folder, every few seconds, and would fill the disk if a
    /// missing lock or somebody else's unreadable file could stop the deleting.
    Delete,
}

/// A scene's folder of maps. While this lives, no other program saves into it.
pub(super) struct MapStore {
    scene: PathBuf,
    folder: PathBuf,
    /// `None` on a file system that has no locks. No save removes maps there.
    lock: Option<Lock>,
    /// The maps that were not there before.
    added: Vec<PathBuf>,
}

impl MapStore {
    /// Makes the folder, and waits for any other save into it. `scene` is an absolute path with no links in it.
    pub fn open(scene: &Path) -> Result<Self> {
        let folder = saved_maps::folder_of(scene);
        let lock = Lock::wait(&folder.join(LOCK)).ok();
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        Ok(Self { scene: scene.to_owned(), folder, lock, added: Vec::new() })
    }

    /// Returns the path of a map with these bytes, and writes it unless it is there. It never replaces a file.
    pub fn put(&mut self, kind: MapKind, extension: &str, bytes: &[u8]) -> Result<PathBuf> {
        let usual = self.folder.join(format!("{}-{}.{extension}", kind.name(), saved_maps::hash(bytes)));
        // The usual name may be taken by a map that the user has since changed in a paint program.
        let is_usable =
            |path: &PathBuf| path.symlink_metadata().is_err() || fs::read(path).is_ok_and(|old| old == bytes);
        let path = numbered(&usual).find(is_usable).context("no name is free")?;
        if !path.exists() {
            Output::new(&path)?.write_bytes(bytes)?.commit_or_discard()?;
            // An earlier save may have had the same map. It is then not new, and needs no second copy.
            let twin = self.folder.join(OLD).join(file_name(&path));
            if !(is_unchanged(&twin) && fs::remove_file(twin).is_ok()) {
                self.added.push(path.clone());
            }
        }
        saved_maps::record_use(&path, Some(&self.scene));
        Ok(path)
    }

    /// Removes what no scene needs, and the folder too if that leaves it empty. Maps that were added for a scene which
    /// could not be written are deleted in any case.
    pub fn close(mut self, unused: Unused) {
        // What is left over does no harm, so an error here does not make the save fail.
        let _ = self.remove_unused_maps(unused, OLD_BYTES);
        self.lock = None;
        let _ = fs::remove_dir(self.folder.join(OLD));
        let _ = fs::remove_dir(&self.folder);
    }

    fn remove_unused_maps(&self, unused: Unused, old_bytes: u64) -> io::Result<()> {
        if (self.lock.is_none() && unused == Unused::MoveToOld) || self.folder.is_symlink() {
            return Ok(());
        }
        let (files, old) = (files_in(&self.folder)?, self.folder.join(OLD));
        for left_by_a_kill in files.iter().filter(|path| is_temporary_name(&file_name(path))) {
            fs::remove_file(left_by_a_kill)?;
        }
        let mut earlier = if old.is_dir() && !old.is_symlink() { files_in(&old)? } else { Vec::new() };
        earlier.sort_by_cached_key(|path| std::cmp::Reverse(path.metadata().and_then(|it| it.modified()).ok()));
        let mut unnamed: Vec<_> =
            files.into_iter().chain(earlier).filter(|path| saved_maps::hash_in(path).is_some()).collect();
        self.drop_those_in_use(&mut unnamed, unused)?;

        let mut bytes_in_old = 0;
        for path in unnamed {
            let (is_old, retired) = (path.starts_with(&old), old.join(file_name(&path)));
            let is_deleted = !is_old && (unused == Unused::Delete || self.added.contains(&path));
            bytes_in_old += if is_deleted { 0 } else { path.metadata()?.len() };
            if (is_old && bytes_in_old <= old_bytes) || !is_unchanged(&path) {
                continue;
            } else if is_old || is_deleted {
                fs::remove_file(path)?;
            } else if !retired.exists() || is_unchanged(&retired) {
                fs::create_dir_all(&old)?;
                fs::rename(&path, &retired)?;
                // Its time now says when it was replaced.
                let _ = File::options().write(true).open(retired).and_then(|file| file.set_modified(SystemTime::now()));
            }
        }
        Ok(())
    }

    /// Leaves only the maps that nothing names. It fails if a file that might name one cannot be read.
    fn drop_those_in_use(&self, maps: &mut Vec<PathBuf>, unused: Unused) -> io::Result<()> {
        let beside = self.folder.with_file_name("").read_dir()?.map(|entry| Ok(entry?.path()));
        // The scene itself comes first: after a first save, that settles it.
        for path in [self.scene.clone(), self.folder.join(SHARED_LIST)].map(io::Result::Ok).into_iter().chain(beside) {
            if maps.is_empty() {
                break;
            }
            let path = path?;
            match read_if_text(&path) {
                Ok(Some(text)) => maps.retain(|map| !may_name(&text, &path, map)),
                Err(error)
                    if error.kind() != ErrorKind::NotFound && (unused == Unused::MoveToOld || path == self.scene) =>
                {
                    return Err(error);
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// Whether the text of `file` may refer to a map. A path to a file of the same name in another folder does not count.
fn may_name(text: &str, file: &Path, map: &Path) -> bool {
    let name = file_name(map);
    let is_elsewhere = |start: usize| {
        let quoted = text[..start].rsplit(['"', '\n']).next()?;
        let named = file.canonicalize().ok()?.with_file_name("").join(quoted).join(&name).canonicalize().ok()?;
        Some(named != map.canonicalize().ok()?)
    };
    // A bare name, as in the shared list, says nothing of its folder.
    text.match_indices(&name).any(|(start, _)| !text[..start].ends_with('/') || is_elsewhere(start) != Some(true))
}

/// Plain files only: a link is the user's.
fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = folder.read_dir()?.collect::<io::Result<Vec<_>>>()?;
    Ok(entries.iter().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file())).map(|it| it.path()).collect())
}

/// Whether a map has the bytes that Oreum wrote.
fn is_unchanged(map: &Path) -> bool {
    fs::read(map).is_ok_and(|bytes| saved_maps::hash_in(map) == Some(&saved_maps::hash(&bytes)))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn old_keeps_the_newest_maps_within_its_size_and_any_that_is_named_or_changed() {
        let folder = tempfile::tempdir().unwrap();
        let scene = folder.path().canonicalize().unwrap().join("a.toml");
        let in_old = |map: &PathBuf| map.with_file_name(OLD).join(file_name(map));
        let mut maps: Vec<PathBuf> = Vec::new();
        for number in 0..8_u8 {
            let mut store = MapStore::open(&scene).unwrap();
            maps.push(store.put(MapKind::Heights, "tif", &[number; 100]).unwrap());
            fs::write(&scene, file_name(&maps[usize::from(number)])).unwrap();
            store.remove_unused_maps(Unused::MoveToOld, 300).unwrap();
            // A file system's clock may be too coarse to tell these saves apart.
            if let [.., before, _] = &maps[..] {
                let file = File::options().write(true).open(in_old(before)).unwrap();
                file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1000 * u64::from(number))).unwrap();
            }
            match number {
                1 => fs::write(scene.with_file_name("notes"), file_name(&maps[0])).unwrap(),
                2 => fs::write(in_old(&maps[1]), "").unwrap(),
                _ => {}
            }
        }
        let are_kept: Vec<_> = maps.iter().map(|map| in_old(map).exists()).collect();
        assert_eq!(are_kept, [true, true, false, false, true, true, true, false]);
        assert!(maps[7].exists() && !maps[6].exists());
    }
}
