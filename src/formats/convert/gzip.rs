//! Gzipped rasters, such as `a.asc.gz`.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use flate2::bufread::MultiGzDecoder;

use super::kept::{KeptFile, kept};
use crate::formats::geo::sidecar_paths;
use crate::formats::source::{Source, damaged};
use crate::formats::{extension, is_heightmap_name};

/// A small file can unpack to a thousand times its size, and gzip does not say so in advance.
const MAX_UNPACKED_BYTES: u64 = 4 << 30;

/// A gzipped file's path without its `.gz`.
pub(in crate::formats) fn unpacked_name(path: &Path) -> Option<PathBuf> {
    (extension(path) == "gz").then(|| path.with_extension(""))
}

/// An SRTM tile is small and is placed by its name, so its own decoder unpacks it in memory.
pub(super) fn must_be_unpacked(path: &Path) -> bool {
    unpacked_name(path).is_some_and(|name| extension(&name) != "hgt")
}

/// The unpacked file, with copies of the sidecars that go by its unpacked name.
pub(super) fn unpack(mut source: Source) -> Result<KeptFile> {
    let name = source.path.with_extension("");
    ensure!(
        is_heightmap_name(&name) && extension(&name) != "gz",
        "its name does not say what it holds, as a.asc.gz does; unpack it, or rename it"
    );
    kept(source.path, &format!(".{}", name.extension().unwrap_or_default().display()), |target| {
        let mut unpacked = MultiGzDecoder::new(&mut source.reader).take(MAX_UNPACKED_BYTES + 1);
        let bytes = io::copy(&mut unpacked, &mut File::create(target)?).map_err(|error| match error.kind() {
            ErrorKind::InvalidInput | ErrorKind::InvalidData | ErrorKind::UnexpectedEof => damaged(error),
            _ => error.into(),
        })?;
        ensure!(bytes <= MAX_UNPACKED_BYTES, "it unpacks to more than 4 GiB, the limit; unpack it first");
        for (sidecar, copy) in sidecar_paths(&name).zip(sidecar_paths(target)).filter(|(it, _)| it.is_file()) {
            fs::write(copy, fs::read(sidecar)?)?;
        }
        Ok(())
    })
}
