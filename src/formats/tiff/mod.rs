//! TIFF and GeoTIFF, a strip or tile at a time.

mod geo;
pub(super) mod keys;
mod layout;
mod sidecars;
mod write;

use std::path::Path;

use anyhow::{Context, Result};
use glam::UVec2;
use image::{DynamicImage, ImageBuffer};
use tiff::TiffError;
use tiff::decoder::{Decoder, Limits};
use tiff::tags::Tag;

use super::encoding::PixelDecoder;
use super::options::ReadOptions;
use super::raster::{Raster, allocate, allocate_values};
use super::source::{Reader, Source, damaged, unsupported};
use crate::terrain::check_size;
use layout::Layout;
pub use write::exact_tiff;
pub(super) use write::geotiff;

type Tiff<'a> = Decoder<&'a mut Reader>;

pub(super) fn read(source: &mut Source, options: &ReadOptions, notes: &mut Vec<String>) -> Result<Raster> {
    let (path, sidecars) = (source.path, sidecars::Sidecars::read(source)?);
    let (mut tiff, layout) = open(source, |width, height| check_size(width.into(), height.into()))?;
    let geo = geo::Tags::read(&mut tiff, sidecars).map_err(|error| explain(path, error))?;
    if layout.bands > layout.colours + usize::from(layout.alpha.is_some()) {
        notes.push(format!("it has {} bands, and the first is taken as the heights", layout.bands));
    }

    let pixels = PixelDecoder::new(options.encoding, layout.stored)?;
    let mut values = allocate_values(layout.size)?;
    let wanted = layout.alpha.map_or(layout.colours, |band| band + 1);
    layout.for_each_pixel(&mut tiff, path, wanted, geo.nodata.unwrap_or(0.0), |index, bands| {
        let channels = &bands[..layout.colours];
        let is_void = channels.iter().all(|&channel| geo.is_nodata(channel, layout.stored))
            || layout.alpha.is_some_and(|band| bands[band] == 0.0);
        values[index] = if is_void { f32::NAN } else { pixels.value(channels)? };
        Ok(())
    })?;
    if has_mask(&mut tiff) {
        notes.push(
            "its mask is not read; if it has holes, make them nodata with: gdalwarp -dstnodata -32768 -ot Float32"
                .into(),
        );
    }
    Ok(geo.describe(pixels.finish(layout.size, values, path, notes)?, notes))
}

/// Up to four bands, as grey, grey and alpha, RGB or RGBA.
pub(super) fn read_picture(source: &mut Source, check: impl Fn(u32, u32) -> Result<UVec2>) -> Result<DynamicImage> {
    let path = source.path;
    let (mut tiff, layout) = open(source, check)?;
    let (UVec2 { x, y }, count, most) = (layout.size, layout.bands.min(4), layout.stored.full_scale());
    let mut pixels = allocate::<[u16; 4]>(u64::from(x) * u64::from(y))?;
    layout.for_each_pixel(&mut tiff, path, count, 0.0, |index, bands| {
        let rgba = match *bands {
            [grey] => [grey, grey, grey, most],
            [grey, alpha] if layout.alpha.is_some() => [grey, grey, grey, alpha],
            _ => [bands[0], bands[1], bands.get(2).copied().unwrap_or(0.0), bands.get(3).copied().unwrap_or(most)],
        };
        pixels[index] = rgba.map(|value| (value / most * 65535.0).round() as u16);
        Ok(())
    })?;
    let picture =
        DynamicImage::ImageRgba16(ImageBuffer::from_raw(x, y, pixels.into_flattened()).context("it is too large")?);
    Ok(if count == 2 && layout.alpha.is_some() { picture.into_luma_alpha16().into() } else { picture })
}

fn open<'a>(source: &'a mut Source, check: impl Fn(u32, u32) -> Result<UVec2>) -> Result<(Tiff<'a>, Layout)> {
    let mut tiff = Decoder::new(&mut source.reader).map_err(|error| explain(source.path, error))?;
    let (width, height) = tiff.dimensions().map_err(damaged)?;
    let layout = Layout::read(&mut tiff, check(width, height)?, source.path, source.bytes)?;
    // No chunk is longer than the file, and the layout has checked what each unpacks to.
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) =
        (limits.decoding_buffer_size.max(layout.unpacked_bytes), usize::MAX);
    Ok((tiff.with_limits(limits), layout))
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
