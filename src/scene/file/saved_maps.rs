//! How the maps of a saved scene are named, and how a scene finds them again. `edit/map_store.rs` writes them.
//!
//! A map is named by a hash of its bytes, so the name alone says which map is meant, wherever it now lies.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use siphasher::sip::SipHasher13;

use crate::options::{Choice, choice};

const FOLDER_EXTENSION: &str = "maps";
/// The folder, within a folder of maps, for those that later saves have replaced.
pub const OLD: &str = "old";
/// The file, within a folder of maps, that lists the maps whose users a save cannot see. See [`record_use`].
pub const SHARED_LIST: &str = "shared.txt";

choice! {
    /// What a map holds. Its name starts with this.
    pub enum MapKind {
        Heights,
        Voids,
        Paint,
        Splat,
        Material,
    }
}

/// The folder for a scene file's maps. Its name is one that TOML can hold, even if the scene's is not.
pub fn folder_of(scene: &Path) -> PathBuf {
    let stem = scene.file_stem().unwrap_or_default().to_string_lossy();
    let stem = stem.replace(|letter: char| letter == '\\' || letter.is_control(), "_");
    scene.with_file_name(format!("{stem}.{FOLDER_EXTENSION}"))
}

/// The hash in the name of a map with these bytes. It must never change, since it proves which files are Oreum's.
pub fn hash(bytes: &[u8]) -> String {
    format!("{:016x}", SipHasher13::new().hash(bytes))
}

/// The hash in a file's name, if that has the form `KIND-HASH.EXT` or `KIND-HASH-NUMBER.EXT`.
pub fn hash_in(path: &Path) -> Option<&str> {
    let mut parts = path.file_stem()?.to_str()?.split('-');
    // The kind must match exactly, in lower case: a file with another name is not one that Oreum wrote.
    parts.next().filter(|kind| MapKind::ALL.iter().any(|known| known.name() == *kind))?;
    let hash = parts.next().filter(|hash| hash.len() == 16 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
    parts.all(|number| number.parse::<u32>().is_ok()).then_some(hash)
}

/// Finds a map that `scene` names as `named`, also if a later save has replaced it, or if its folder has been renamed.
/// `scene` is no symbolic link.
pub(super) fn find(named: &Path, scene: &Path) -> Option<PathBuf> {
    let (folder, name) = (named.parent()?, named.file_name()?);
    let folder = if folder.ends_with(OLD) { folder.parent()? } else { folder };
    let beside = std::iter::once_with(|| Path::new(".").join(scene).with_file_name("").read_dir()).flatten().flatten();
    let others = beside.flatten().map(|entry| entry.path()).filter(|path| is_folder_of_maps(path));
    let found = [folder.to_owned(), folder_of(scene)].into_iter().chain(others).find_map(|folder| {
        let (current, old) = (folder.join(name), folder.join(OLD).join(name));
        // On a read-only disk it stays where it is.
        if current.exists() || bring_back(&current) { Some(current) } else { old.exists().then_some(old) }
    })?;
    record_use(&found, Some(scene));
    Some(found)
}

/// Moves a map that is needed again out of [`OLD`], which users may delete. Returns whether it was there.
pub fn bring_back(map: &Path) -> bool {
    let old = map.with_file_name(OLD).join(map.file_name().unwrap_or_default());
    hash_in(map).is_some() && !map.exists() && fs::rename(old, map).is_ok()
}

/// A save sees only the scenes beside a folder of maps. So a map that is used in any other way, by a scene elsewhere or
/// with no scene at all, goes on the folder's list, and is then kept for good.
pub fn record_use(map: &Path, scene: Option<&Path>) {
    let record = || {
        let (map, scene) = (map.canonicalize().ok()?, scene.and_then(|scene| crate::output::resolve(scene).ok()));
        let (folder, name) = (map.parent()?, hash_in(&map).and(map.file_name())?.to_str()?);
        let list = folder.join(SHARED_LIST);
        let is_unseen = is_folder_of_maps(folder) && folder.parent() != scene.as_deref().and_then(Path::parent);
        if is_unseen && !fs::read_to_string(&list).is_ok_and(|names| names.contains(name)) {
            File::options()
                .append(true)
                .create(true)
                .open(list)
                .ok()?
                .write_all(format!("{name}\n").as_bytes())
                .ok()?;
        }
        Some(())
    };
    // A folder that cannot be written to is no reason to refuse the scene.
    let _ = record();
}

fn is_folder_of_maps(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == FOLDER_EXTENSION)
}
