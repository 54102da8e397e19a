//! Files to heights, and back. One file per format turns bytes into a raster of stored numbers, and `calibrate` decides what
//! those numbers mean in metres.

mod asc;
mod calibrate;
mod crs;
mod encoding;
mod exr;
mod glb;
mod hgt;
mod options;
mod picture;
mod placement;
mod png;
mod raster;
mod raw;
mod source;
mod tiff;
mod write;

use std::path::Path;

use anyhow::{Context, Result, bail};
use glam::{DVec2, UVec2};

pub use self::tiff::exact_tiff;
use crate::terrain::Heightmap;
pub use glb::write_glb;
pub use options::{ByteOrder, Encoding, RawType, ReadOptions, Voids};
pub use picture::{is_picture, read_picture, read_sample_map};
pub(crate) use raster::allocate_values;
use raster::{Raster, Stored};
use source::{Source, cannot_read};
pub use source::{read_text, read_text_up_to};
pub use write::{HeightFormat, write_heightmap};

/// Reads a heightmap, in the format that its extension names. What had to be assumed is added to `notes`.
pub fn read_heightmap(path: &Path, options: &ReadOptions, notes: &mut Vec<String>) -> Result<Heightmap> {
    let mut read = || {
        let mut source = Source::open(path)?;
        let extension = extension(path);
        let is_raw = matches!(extension.as_str(), "raw" | "r8" | "r16" | "r32");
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
        calibrate::to_metres(raster, options, notes)
    };
    read().with_context(|| cannot_read(path))
}

/// Treats heights in memory as a file in metres would be treated. NaN is a void.
pub fn from_metres(
    size: UVec2,
    cell: DVec2,
    heights: Vec<f32>,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<Heightmap> {
    let raster = Raster { cell: Some(cell), ..Raster::new(size, heights, Stored::Float).in_metres() };
    calibrate::to_metres(raster, options, notes)
}

/// A path's extension in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
