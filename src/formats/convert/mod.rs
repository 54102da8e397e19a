//! Files that no decoder here reads as they are: gzipped ones are unpacked, and the rest go to GDAL's programs. Each
//! result is kept in the cache.

mod gdal;
mod gzip;
mod kept;
mod vrt;

use std::path::{Path, PathBuf};

use anyhow::Result;
use glam::UVec2;

use super::geo::{Outline, sidecar_paths};
use super::request::Request;
use super::source::Source;
use crate::terrain::Region;
pub(super) use gdal::{NeedsGdal, extensions as gdal_extensions, format_of as gdal_format};
pub(super) use gzip::unpacked_name;

/// Gives a file to `read`, converted first if it must be. `is_raw` is whether the user says that it holds bare samples.
pub(super) fn decode<T>(
    path: &Path,
    request: Request,
    is_raw: bool,
    read: &mut dyn FnMut(&mut Source) -> Result<T>,
) -> Result<T> {
    match open(path, is_raw, |source| read(&mut source.with(request)))? {
        Opened::Read(result) => Ok(result),
        Opened::Unpacked(file) => decode(&file.path, request, is_raw, read),
        Opened::ForGdal(need) => {
            let file = gdal::convert(path, &need, request.part)?;
            let mut source = Source::open(&file.path)?.with(Request { part: None, ..request });
            let window = request.part.unwrap_or(Region::up_to(UVec2::MAX));
            let in_window = |region: Region| {
                let Region { first, last } = region.intersection(window)?;
                Some(Region { first: first - window.first, last: last - window.first })
            };
            source.covered = vrt::coverage(path).map(|regions| regions.into_iter().filter_map(in_window).collect());
            read(&mut source)
        }
    }
}

/// A file's size and place, without its samples. `read` gets them from a format that has a decoder here.
pub(super) fn outline(path: &Path, is_raw: bool, read: &dyn Fn(&mut Source) -> Result<Outline>) -> Result<Outline> {
    match open(path, is_raw, |mut source| read(&mut source))? {
        Opened::Read(outline) => Ok(outline),
        Opened::Unpacked(file) => outline(&file.path, is_raw, read),
        Opened::ForGdal(need) => gdal::outline(path, &need),
    }
}

/// The files that may be read together with a raster: its sidecars and, for a VRT, its sources with theirs.
pub fn companions(path: &Path) -> Vec<PathBuf> {
    let sources = vrt::sources(path).unwrap_or_default();
    let owners = sources.iter().cloned().chain([path.to_owned()]).chain(unpacked_name(path));
    let sidecars: Vec<_> = owners.flat_map(|owner| sidecar_paths(&owner).collect::<Vec<_>>()).collect();
    [sources, sidecars].concat()
}

enum Opened<T> {
    Read(T),
    Unpacked(kept::KeptFile),
    ForGdal(NeedsGdal),
}

fn open<T>(path: &Path, is_raw: bool, read: impl FnOnce(Source) -> Result<T>) -> Result<Opened<T>> {
    let source = Source::open(path)?;
    if gzip::must_be_unpacked(path) {
        return gzip::unpack(source).map(Opened::Unpacked);
    }
    match gdal::format_of(path).filter(|_| !is_raw) {
        Some(need) => Ok(Opened::ForGdal(need)),
        None => read(source).map(Opened::Read).or_else(|error| error.downcast().map(Opened::ForGdal)),
    }
}
