//! One heightmap file: which decoder takes it, and what all formats share: sidecars, masks, turning and cropping.

use std::path::Path;

use anyhow::{Result, bail};
use glam::UVec2;
use image::ImageFormat;

use super::geo::{Metadata, Orientation, Outline};
use super::options::ReadOptions;
use super::raster::Raster;
use super::request::Request;
use super::room::Room;
use super::source::Source;
use super::{asc, check_crop, convert, exr, extension, hgt, is_picture, picture, png, raw, tiff};
use crate::terrain::Region;

/// The formats that have a decoder here.
#[derive(Clone, Copy)]
enum Format {
    Picture(ImageFormat),
    Asc,
    Hgt,
    Raw(raw::Layout),
}

/// Whether a path has the extension of a format of heights.
pub fn is_heightmap_name(path: &Path) -> bool {
    has_own_header(path) || is_raw_name(path) || convert::gdal_format(path).is_some()
}

/// Whether a path has the extension of a format that is decoded here, and that says its own size.
pub(super) fn has_own_header(path: &Path) -> bool {
    is_picture(path) || matches!(&*extension(path), "asc" | "hgt" | "zip" | "gz")
}

pub(super) fn is_raw_name(path: &Path) -> bool {
    matches!(&*extension(path), "raw" | "r8" | "r16" | "r32")
}

/// The file's north-up raster. Here the request's `part` is of that raster too, however the file stores it.
pub(super) fn read(path: &Path, options: &ReadOptions, request: Request, notes: &mut Vec<String>) -> Result<Raster> {
    let (mut stored_part, mut corner) = (None, None);
    if let Some(part) = request.part {
        let (Outline { size, place }, orientation) = outline(path, options)?;
        let part_size = check_crop(Some(part), size)?.size();
        request.room.check_size(part_size.x.into(), part_size.y.into())?;
        stored_part = Some(orientation.stored_region(part));
        corner = place.map(|place| place.starting_at(part.first.as_dvec2()).corner);
    }
    let request = Request { part: stored_part, ..request };
    let stored = convert::decode(path, request, options.is_raw(), &mut |source| decode(source, options, notes))?;
    let mut raster = stored.north_up(options.flips_rows(), notes)?;
    if let (Some(place), Some(corner)) = (&mut raster.place, corner) {
        place.corner = corner;
    }
    Ok(raster)
}

/// The size and place of the file's north-up raster, from its header, and how that raster is stored.
pub(super) fn outline(path: &Path, options: &ReadOptions) -> Result<(Outline, Orientation)> {
    let mut outline = convert::outline(path, options.is_raw(), &|source| {
        // No limit on size holds for a file that only a part will be read of.
        source.request = Request { part: Some(Region::at(UVec2::ZERO)), ..Request::all(Room::Tile) };
        let format = format_of(source, options, &mut Vec::new())?;
        let (size, metadata) = read_header(source, format, &mut Vec::new())?;
        Ok(Outline { size, place: metadata.place() })
    })?;
    let orientation = Orientation::turn(&mut outline, options.flips_rows(), &mut Vec::new());
    Ok((outline, orientation))
}

fn format_of(source: &mut Source, options: &ReadOptions, notes: &mut Vec<String>) -> Result<Format> {
    Ok(match &*extension(source.path) {
        _ if is_picture(source.path) => Format::Picture(picture::format_of(source)?),
        "asc" => Format::Asc,
        "hgt" | "zip" | "gz" => Format::Hgt,
        _ if is_raw_name(source.path) || options.is_raw() => Format::Raw(raw::find_layout(source, options, notes)?),
        _ => bail!(
            "its extension names no format that Oreum reads: png, bmp, tga, jpg, webp, pgm, tif, exr, asc, hgt, \
             hgt.zip, raw, r8, r16 or r32; any of those with .gz; or, through GDAL, {}. If it holds bare samples with \
             no header, give --raw-type. Otherwise gdal_translate may make a .tif of it",
            convert::gdal_extensions()
        ),
    })
}

/// Its size, and what its tags and sidecars say. It leaves the source at its start.
fn read_header(source: &mut Source, format: Format, notes: &mut Vec<String>) -> Result<(UVec2, Metadata)> {
    let (size, own) = match format {
        Format::Picture(format) => picture::read_header(source, format)?,
        Format::Asc => asc::read_header(source)?,
        Format::Hgt => hgt::read_header(source)?,
        Format::Raw(layout) => (layout.size, Metadata::default()),
    };
    source.check_size(size.x.into(), size.y.into())?;
    source.rewind()?;
    Ok((size, own.with_sidecars(source.path, size, notes)?))
}

/// The wanted part of the raster, as it is stored, with the place of the whole.
fn decode(source: &mut Source, options: &ReadOptions, notes: &mut Vec<String>) -> Result<Raster> {
    let format = format_of(source, options, notes)?;
    let is_tiff = matches!(format, Format::Picture(ImageFormat::Tiff));
    let (size, metadata) = read_header(source, format, notes)?;
    let mut raster = match format {
        Format::Picture(ImageFormat::Tiff) => tiff::read(source, &metadata, options, notes)?,
        Format::Picture(ImageFormat::Png) => png::read(source, options, notes)?,
        Format::Picture(ImageFormat::OpenExr) => exr::read(source, options, notes)?,
        Format::Picture(format) => picture::read(source, format, options, notes)?,
        Format::Asc => asc::read(source, size)?,
        Format::Hgt => hgt::read(source, size, notes)?,
        Format::Raw(layout) => raw::read(source, layout)?,
    };
    if !matches!(format, Format::Raw(_))
        && !options.is_raw()
        && (options.raw_size.is_some() || options.byte_order.is_some())
    {
        notes.push("--raw-size and --byte-order are ignored, because this is not a RAW file".into());
    }

    // A TIFF's decoder compares its samples itself, before they are rounded to 32 bits.
    if let Some(nodata) =
        metadata.nodata.filter(|_| !is_tiff && (matches!(format, Format::Asc) || options.encoding.is_none()))
    {
        raster.values.update(|value| if value == nodata as f32 { f32::NAN } else { value })?;
    }
    let values = &raster.values;
    if let Some(mask) = tiff::mask::read(source, is_tiff, (size, source.region(size)?), values.folder(), notes)? {
        values.zip(&mask, |value, has_data| if has_data == 0 { f32::NAN } else { value })?;
    }
    Ok(metadata.describe(raster, notes))
}
