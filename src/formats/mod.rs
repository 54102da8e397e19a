//! Files to heights, and back. One file per format turns bytes into a raster of stored numbers, and `calibrate` decides what
//! those numbers mean in metres.

mod asc;
mod calibrate;
mod crs;
mod elevations;
mod encoding;
mod exr;
mod glb;
mod hgt;
mod mosaic;
mod options;
mod picture;
mod placement;
mod png;
mod raster;
mod raw;
mod room;
mod saved;
mod source;
mod stamp;
mod tiff;
mod write;

use std::path::Path;

use anyhow::{Context, Result, bail};
use glam::{DVec2, UVec2};

pub use self::tiff::{exact_tiff, keeps_its_place, sidecar_paths};
use crate::terrain::Heightmap;
use crate::terrain::large::Sheet;
pub use elevations::{Elevations, remark_on_voids};
pub use glb::write_glb;
pub use mosaic::{is_tile_name, tiles_in};
pub use options::{ByteOrder, Encoding, Nodata, RawType, ReadOptions, Voids};
pub use picture::{MAX_TEXTURE_PIXELS, is_picture, picture_size, read_picture, read_sample_map};
use raster::{Raster, Stored};
pub use room::{Room, TooLarge};
pub use saved::SavedTerrain;
use source::Source;
pub(crate) use source::{cannot_read, read_if_text};
pub use source::{read_text, read_text_up_to};
pub(crate) use stamp::stamp;
pub use write::{HeightFormat, write_heightmap};

const RAW_EXTENSIONS: [&str; 4] = ["raw", "r8", "r16", "r32"];

/// Reads a heightmap into memory, in the format that its extension names, or a folder of tiles. What had to be assumed
/// is added to `notes`.
pub fn read_heightmap(path: &Path, options: &ReadOptions, room: Room, notes: &mut Vec<String>) -> Result<Heightmap> {
    let elevations = read_elevations(path, options, room, notes)?;
    fill(elevations, options, notes).with_context(|| cannot_read(path))
}

/// The same, with its voids not yet filled, and on disk if `room` says so.
pub fn read_elevations(path: &Path, options: &ReadOptions, room: Room, notes: &mut Vec<String>) -> Result<Elevations> {
    let read = if path.is_dir() { mosaic::read } else { read_raster };
    let raster = read(path, options, room, notes);
    raster.and_then(|raster| calibrate::to_metres(raster, options, notes)).with_context(|| cannot_read(path))
}

/// A TIFF's samples across and down, from its header alone.
pub(crate) fn tiff_size(path: &Path) -> Result<UVec2> {
    let check = |cols: u32, rows: u32| Ok(UVec2::new(cols, rows));
    Source::open(path).and_then(|source| tiff::picture_size(&source, check)).with_context(|| cannot_read(path))
}

fn read_raster(path: &Path, options: &ReadOptions, room: Room, notes: &mut Vec<String>) -> Result<Raster> {
    let mut source = Source::open(path)?.with_room(room);
    let extension = extension(path);
    let is_raw = RAW_EXTENSIONS.contains(&extension.as_str());
    let raster = match extension.as_str() {
        "png" | "bmp" | "tga" | "jpg" | "jpeg" | "webp" | "pgm" | "pnm" | "ppm" | "tif" | "tiff" | "exr" => {
            picture::read(&mut source, options, notes)?
        }
        "asc" => asc::read(&mut source, notes)?,
        "hgt" => hgt::read(&mut source, notes)?,
        "zip" => hgt::read_zip(&mut source, notes)?,
        _ if is_raw || options.raw_type.is_some() => raw::read(&mut source, options, notes)?,
        _ => bail!(
            "its extension names no format that Oreum reads: png, bmp, tga, jpg, webp, pgm, tif, exr, asc, hgt, \
             hgt.zip, raw, r8, r16 or r32. If it holds bare samples, give --raw-type"
        ),
    };
    if !is_raw && options.raw_type.is_none() && (options.raw_size.is_some() || options.byte_order.is_some()) {
        notes.push("--raw-size and --byte-order are ignored, because this is not a RAW file".into());
    }
    Ok(raster)
}

fn fill(elevations: Elevations, options: &ReadOptions, notes: &mut Vec<String>) -> Result<Heightmap> {
    let map = elevations.into_heightmap()?;
    notes.extend(remark_on_voids(map.void_count(), options.voids));
    Ok(map)
}

/// Treats heights in memory as a file in metres would be treated. NaN is a void.
pub fn from_metres(
    size: UVec2,
    cell: DVec2,
    heights: Vec<f32>,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<Heightmap> {
    let raster = Raster { cell: Some(cell), ..Raster::new(Sheet::of(size, heights), Stored::Float).in_metres() };
    fill(calibrate::to_metres(raster, options, notes)?, options, notes)
}

/// Whether a path has the extension of a format that [`read_heightmap`] knows.
pub fn is_heightmap_name(path: &Path) -> bool {
    let extension = extension(path);
    is_picture(path) || RAW_EXTENSIONS.contains(&extension.as_str()) || matches!(&*extension, "asc" | "hgt" | "zip")
}

/// A path's extension in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
