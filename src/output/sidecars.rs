//! The files that GDAL reads together with a raster. They go by its name, so they outlast the raster that they describe.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::paths::first_free;

/// Added to a raster's name: what overrides its tags, its overviews in two formats, and its mask.
const EXTENSIONS: [&str; 4] = ["aux.xml", "ovr", "aux", "msk"];
/// How overviews in Erdas's format begin.
const ERDAS_MAGIC: &[u8] = b"EHFA_HEADER_TAG";

/// The paths that a raster's sidecars would have.
pub fn gdal_sidecars(raster: &Path) -> impl Iterator<Item = PathBuf> {
    let extensions = EXTENSIONS.iter().flat_map(|extension| [extension.to_string(), extension.to_uppercase()]);
    // `a.aux` may be another raster's, or no raster's at all. Its own is named inside it.
    let is_its_own = |bytes: Vec<u8>| {
        let name = raster.file_name().unwrap_or_default().as_encoded_bytes();
        bytes.starts_with(ERDAS_MAGIC) && !name.is_empty() && bytes.windows(name.len()).any(|window| window == name)
    };
    let erdas =
        Some(raster.with_extension("aux")).filter(|path| path.is_file() && fs::read(path).is_ok_and(is_its_own));
    extensions.map(|extension| raster.with_added_extension(extension)).chain(erdas)
}

/// Renames a raster's sidecars, and adds the old and new path of each to `renamed`. They are not Oreum's to delete.
pub(super) fn set_aside(raster: &Path, renamed: &mut Vec<(PathBuf, PathBuf)>) -> Result<()> {
    for path in gdal_sidecars(raster).filter(|path| path.is_file()) {
        let aside = first_free(&path.with_added_extension("old"));
        fs::rename(&path, &aside).with_context(|| format!("its sidecar {} cannot be renamed", path.display()))?;
        renamed.push((path, aside));
    }
    Ok(())
}
