//! TIFF and GeoTIFF, a strip or tile at a time.

mod geo;
pub(super) mod keys;
mod layout;
mod sidecars;
mod write;

use std::path::Path;

use anyhow::{Context, Result};
use bytemuck::Pod;
use glam::UVec2;
use image::{DynamicImage, ImageBuffer};
use tiff::TiffError;
use tiff::decoder::{Decoder, Limits};
use tiff::tags::Tag;

use super::encoding::PixelDecoder;
use super::options::ReadOptions;
use super::raster::Raster;
use super::room::Room;
use super::source::{Reader, Source, damaged, unsupported};
use crate::terrain::large::{BLOCK, Sheet, in_parallel};
use crate::terrain::{Region, Window};
use layout::Layout;
pub use sidecars::sidecar_paths;
pub(super) use write::geotiff;
pub use write::{exact_tiff, keeps_its_place};

type Tiff = Decoder<Reader>;

pub(super) fn read(source: &mut Source, options: &ReadOptions, notes: &mut Vec<String>) -> Result<Raster> {
    let (path, sidecars) = (source.path, sidecars::Sidecars::read(source)?);
    let (mut tiff, layout) = open(source, |width, height| source.room.check_size(width.into(), height.into()))?;
    let geo = geo::Tags::read(&mut tiff, sidecars).map_err(|error| explain(path, error))?;
    if layout.bands > layout.colours + usize::from(layout.alpha.is_some()) {
        notes.push(format!("it has {} bands, and the first is taken as the heights", layout.bands));
    }

    let pixels = PixelDecoder::new(options.encoding, layout.stored)?;
    let values = source.room.sheet(layout.size)?;
    if source.room == Room::Nowhere {
        return Ok(geo.describe(pixels.finish(values, path, notes)?, notes));
    }
    let wanted = layout.alpha.map_or(layout.colours, |band| band + 1);
    read_chunks(source, &layout, &values, (wanted, geo.nodata.unwrap_or(0.0)), |bands| {
        let channels = &bands[..layout.colours];
        let is_void = channels.iter().all(|&channel| geo.is_nodata(channel, layout.stored))
            || layout.alpha.is_some_and(|band| bands[band] == 0.0);
        if is_void { Ok(f32::NAN) } else { pixels.value(channels) }
    })?;
    if has_mask(&mut tiff) {
        notes.push(
            "its mask is not read; if it has holes, make them nodata with: gdalwarp -dstnodata -32768 -ot Float32"
                .into(),
        );
    }
    Ok(geo.describe(pixels.finish(values, path, notes)?, notes))
}

/// Up to four bands, as grey, grey and alpha, RGB or RGBA.
pub(super) fn read_picture(source: &mut Source, check: impl Fn(u32, u32) -> Result<UVec2>) -> Result<DynamicImage> {
    let (_, layout) = open(source, check)?;
    let (UVec2 { x, y }, count, most) = (layout.size, layout.bands.min(4), layout.stored.full_scale());
    let pixels = Sheet::new(layout.size, None)?;
    read_chunks(source, &layout, &pixels, (count, 0.0), |bands| {
        let rgba = match *bands {
            [grey] => [grey, grey, grey, most],
            [grey, alpha] if layout.alpha.is_some() => [grey, grey, grey, alpha],
            _ => [bands[0], bands[1], bands.get(2).copied().unwrap_or(0.0), bands.get(3).copied().unwrap_or(most)],
        };
        Ok(rgba.map(|value| (value / most * 65535.0).round() as u16))
    })?;
    let picture = DynamicImage::ImageRgba16(
        ImageBuffer::from_raw(x, y, pixels.into_values()?.into_flattened()).context("it is too large")?,
    );
    Ok(if count == 2 && layout.alpha.is_some() { picture.into_luma_alpha16().into() } else { picture })
}

pub(super) fn picture_size(source: &Source, check: impl Fn(u32, u32) -> Result<UVec2>) -> Result<UVec2> {
    Ok(open(source, check)?.1.size)
}

fn open(source: &Source, check: impl Fn(u32, u32) -> Result<UVec2>) -> Result<(Tiff, Layout)> {
    let mut tiff = decoder(source)?;
    let (width, height) = tiff.dimensions().map_err(damaged)?;
    let layout = Layout::read(&mut tiff, check(width, height)?, source.path, source.bytes)?;
    Ok((tiff, layout))
}

fn decoder(source: &Source) -> Result<Tiff> {
    Decoder::new(source.reopen()?).map_err(|error| explain(source.path, error))
}

/// Converts every pixel, with a decoder on each core. `bands` is as for [`Layout::for_each_row`].
fn read_chunks<T: Pod + Send + Sync>(
    source: &Source,
    layout: &Layout,
    sheet: &Sheet<T>,
    bands: (usize, f64),
    convert: impl Fn(&[f64]) -> Result<T> + Sync,
) -> Result<()> {
    let limited = || {
        // No chunk is longer than the file, and the layout has checked what each unpacks to.
        let mut limits = Limits::default();
        (limits.decoding_buffer_size, limits.intermediate_buffer_size) =
            (limits.decoding_buffer_size.max(layout.unpacked_bytes), usize::MAX);
        Ok(decoder(source)?.with_limits(limits))
    };
    // Tiles are joined into long rows, since each row is one write if the sheet is on disk.
    let (chunks, joined) = (layout.chunks(), (BLOCK.x / layout.chunk.x).max(1));
    let across = chunks.x.div_ceil(joined);
    in_parallel(across * chunks.y, limited, |tiff, job| {
        let first = UVec2::new(job % across * joined, job / across);
        let run = Region { first, last: first.with_x((first.x + joined).min(chunks.x) - 1) };
        if run.count() == 1 {
            let write = |start, row: &[T]| sheet.write_run(sheet.region().index(start), row);
            return layout.for_each_row(tiff, source.path, first, bands, &convert, write);
        }
        let region = Region { first: first * layout.chunk, last: ((run.last + 1) * layout.chunk).min(layout.size) - 1 };
        let mut window = Window::filled(region, T::zeroed());
        for chunk in run.points() {
            layout.for_each_row(tiff, source.path, chunk, bands, &convert, |start, row| {
                window.values[region.index(start)..][..row.len()].copy_from_slice(row);
                Ok(())
            })?;
        }
        sheet.write(&window)
    })
}

fn explain(path: &Path, error: TiffError) -> anyhow::Error {
    match error {
        TiffError::UnsupportedError(what) => unsupported(path, what, ""),
        error => damaged(error),
    }
}

/// GDAL puts a mask straight after its image, in a form that the library cannot decode.
fn has_mask(tiff: &mut Tiff) -> bool {
    const MASK: u32 = 4;
    tiff.more_images()
        && tiff.next_image().is_ok()
        && tiff.get_tag_unsigned(Tag::NewSubfileType).is_ok_and(|kind: u32| kind == MASK)
}
