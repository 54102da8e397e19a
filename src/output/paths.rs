//! Where a path really leads, and names that are not taken yet.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

/// Linux gives up on a chain of symbolic links at this length.
const MAX_LINKS: usize = 40;

/// The absolute path of a file, through all symbolic links. The file need not exist yet, but its folder must.
pub fn resolve(path: &Path) -> Result<PathBuf> {
    if let Ok(existing) = path.canonicalize() {
        return Ok(existing);
    }
    let mut path = in_real_folder(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { return Ok(path) };
        path = in_real_folder(&path.with_file_name("").join(target))?;
    }
    bail!("it is a link that leads round in a circle")
}

/// The absolute path of a file, with links resolved in its folder but not in its own name.
pub fn in_real_folder(path: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { bail!("it names no file") };
    ensure!(folder.is_dir(), "there is no folder {}; create it first", folder.display());
    Ok(folder.canonicalize().unwrap_or(folder.to_owned()).join(name))
}

/// The path itself, and then the same with `-2`, `-3` and so on before its extension.
pub fn numbered(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let path = path.to_owned();
    std::iter::once(path.clone()).chain((2_u32..).map(move |number| with_suffix(&path, &format!("-{number}"))))
}

/// `a.txt` with the suffix `-b` is `a-b.txt`.
pub(super) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(suffix);
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}

/// The first of the [`numbered`] names that nothing has.
pub fn first_free(path: &Path) -> PathBuf {
    numbered(path).find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}
