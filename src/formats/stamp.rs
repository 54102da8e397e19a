//! Tells whether files have changed, without reading them.

use std::fs::Metadata;
use std::path::PathBuf;

use super::companions;

/// A line for each of these files that exists, and for each file that is read together with one.
pub fn stamp(files: impl IntoIterator<Item = PathBuf>) -> String {
    let line = |file: PathBuf| {
        let (metadata, name) = (file.metadata().ok().filter(|found| !found.is_dir())?, file.file_name()?);
        Some(format!("{name:?} {} {:?} {:?}\n", metadata.len(), metadata.modified().ok()?, changed(&metadata)))
    };
    files.into_iter().flat_map(|file| companions(&file).into_iter().chain([file])).filter_map(line).collect()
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
