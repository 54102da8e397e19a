//! Tells whether a source has changed, without reading it.

use std::fmt::Write;
use std::fs::Metadata;
use std::path::Path;

use anyhow::Result;

use crate::formats::{sidecar_paths, tiles_in};

/// A line for each file that the terrain at `path` is read from.
pub(super) fn of(path: &Path) -> Result<String> {
    let mut stamp = String::new();
    for file in if path.is_dir() { tiles_in(path)? } else { vec![path.to_owned()] } {
        for file in sidecar_paths(&file).chain([file.clone()]) {
            let Ok(metadata) = file.metadata() else { continue };
            let name = file.file_name().unwrap_or_default();
            writeln!(stamp, "{name:?} {} {:?} {:?}", metadata.len(), metadata.modified()?, changed(&metadata))?;
        }
    }
    Ok(stamp)
}

/// Copying and unpacking set the time of modification back. Nothing sets these back.
#[cfg(unix)]
fn changed(metadata: &Metadata) -> impl std::fmt::Debug {
    use std::os::unix::fs::MetadataExt;
    (metadata.ctime(), metadata.ctime_nsec(), metadata.ino())
}

#[cfg(not(unix))]
fn changed(metadata: &Metadata) -> impl std::fmt::Debug {
    metadata.created().ok()
}
