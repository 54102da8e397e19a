//! Files to heights, and back. One file per format turns bytes into a raster of stored numbers, and `calibrate` decides what
//! those numbers mean in metres.

mod calibrate;
mod codecs;
mod convert;
mod file;
mod geo;
mod imagery;
mod mosaic;
mod options;
mod raster;
mod request;
mod room;
mod saved;
mod source;
mod stamp;
mod write;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::{DVec2, UVec2};

pub(crate) use self::codecs::tiff::{exact_tiff, image_tiff, keeps_its_place};
use crate::terrain::{Elevations, LargeGrid, ReadGrid, Region, Span};
pub(crate) use codecs::glb::write_glb;
pub(crate) use codecs::picture::is_picture;
use codecs::{asc, exr, hgt, picture, png, raw, tiff};
pub(crate) use convert::companions;
pub(crate) use file::is_heightmap_name;
pub(crate) use geo::Outline;
pub(crate) use imagery::{
    Channels, MAX_TEXTURE_PIXELS, check_texture_size, image_outline, read_image, read_sample_map,
};
pub(crate) use mosaic::{is_tile_name, tiles_in};
pub(crate) use options::remark_on_voids;
pub use options::{ByteOrder, Encoding, Nodata, RawType, ReadOptions, Voids};
use raster::{Raster, Stored};
use request::Request;
pub(crate) use room::{Room, TooLarge};
pub use saved::SavedTerrain;
pub(crate) use source::{cannot_read, read_if_text, read_text, read_text_up_to};
pub(crate) use stamp::stamp;
internal! {
    pub use geo::Grid;
    pub use imagery::read_picture;
    pub use write::{HeightFormat, write_heightmap};
}

/// Reads a heightmap in the format that its extension names, or a folder of tiles. Its voids are not yet filled, and it
/// is on disk if `room` says so. What had to be assumed is added to `notes`.
pub(crate) fn read_elevations(
    path: &Path,
    options: &ReadOptions,
    room: Room,
    notes: &mut Vec<String>,
) -> Result<Elevations> {
    let read = |uses_alpha, notes: &mut Vec<String>| {
        let read = if path.is_dir() { mosaic::read } else { file::read };
        read(path, options, Request { room, part: options.crop, uses_alpha }, notes)
    };
    let mut in_metres = || {
        let mut raster = read(true, notes)?;
        // Some programs write 0 in an alpha channel that they do not use.
        if raster.has_alpha && !raster.values.any(|value| !value.is_nan())? {
            let opaque = read(false, &mut Vec::new())?;
            let Span { low, high } = opaque.values.span()?;
            // A crop may lie in a clear part of a mask, and all that is stored there is one value.
            if low < high || (low == high && options.crop.is_none()) {
                notes.push("its alpha is clear everywhere, so it is not taken as a mask".into());
                raster = opaque;
            }
        }
        calibrate::to_metres(raster, options, notes)
    };
    in_metres().with_context(|| cannot_read(path))
}

/// The samples across and down all of a heightmap or folder of tiles, whatever the options crop.
pub(crate) fn full_size(path: &Path, options: &ReadOptions) -> Result<UVec2> {
    let size =
        if path.is_dir() { mosaic::size(path, options) } else { file::outline(path, options).map(|it| it.0.size) };
    size.with_context(|| cannot_read(path))
}

/// The samples that are wanted of a north-up map of this size.
fn check_crop(crop: Option<Region>, size: UVec2) -> Result<Region> {
    let region @ Region { last, .. } = crop.unwrap_or(Region::up_to(size - 1));
    ensure!(
        last.cmplt(size).all(),
        "--crop ends at sample {},{}, and it has {}x{} samples; the last two numbers count columns and rows",
        last.x,
        last.y,
        size.x,
        size.y
    );
    Ok(region)
}

/// Treats heights in memory as a file in metres would be treated. NaN is a void.
pub(crate) fn from_metres(
    heights: LargeGrid,
    cell: DVec2,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<Elevations> {
    let raster = Raster { cell: Some(cell), ..Raster::new(heights, Stored::Float).in_metres() };
    let mut raster = raster.north_up(options.flips_rows(), notes)?;
    if options.crop.is_some() {
        let region = check_crop(options.crop, raster.values.size())?;
        raster.values = LargeGrid::of(region.size(), raster.values.read(region)?.values);
    }
    calibrate::to_metres(raster, options, notes)
}

/// A path's last part, as text.
pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A path's extension in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
