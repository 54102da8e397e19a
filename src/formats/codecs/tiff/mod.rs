//! TIFF and GeoTIFF, a strip or tile at a time.

mod chunks;
mod layout;
pub(in crate::formats) mod mask;
mod picture;
mod relabel;
mod tags;
mod write;

use anyhow::Result;
use glam::UVec2;
use tiff::TiffError;
use tiff::decoder::Decoder;

use crate::formats::codecs::encoding::PixelDecoder;
use crate::formats::convert::NeedsGdal;
use crate::formats::geo::Metadata;
use crate::formats::options::ReadOptions;
use crate::formats::raster::{Raster, Stored};
use crate::formats::source::{Source, damaged};
use chunks::read_chunks;
use layout::{Layout, Photometric};
pub(in crate::formats) use picture::read as read_picture;
use relabel::Relabelled;
pub(in crate::formats) use write::geotiff;
pub use write::{exact_tiff, image_tiff, keeps_its_place};

type Tiff = Decoder<Relabelled>;

/// The size and the tags. It works for any compression.
pub(in crate::formats) fn read_header(source: &Source) -> Result<(UVec2, Metadata)> {
    let mut tiff = decoder(source)?;
    let size = UVec2::from(tiff.dimensions().map_err(damaged)?);
    Ok((size, tags::read(&mut tiff).map_err(explain)?))
}

/// `metadata` is that of its tags and its sidecars.
pub(in crate::formats) fn read(
    source: &Source,
    metadata: &Metadata,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<Raster> {
    let layout = Layout::read(&mut decoder(source)?, 0, source.bytes)?;
    let colours = if matches!(layout.photometric, Photometric::Rgb | Photometric::YCbCr) { 3 } else { 1 };
    if layout.bands > colours + usize::from(layout.alpha.is_some()) {
        notes.push(format!("it has {} bands, and the first is taken as the heights", layout.bands));
    }
    // A survey's palette only colours its heights. A picture's holds them.
    let palette = if metadata.transform.is_some() && options.encoding.is_none() { &[][..] } else { &layout.palette };
    if palette.len() < layout.palette.len() {
        notes.push(
            "it has a palette, and its stored numbers are taken as the heights; for an image, give it to --texture"
                .into(),
        );
    }

    let stored = if palette.is_empty() { layout.stored } else { Stored::unsigned(8) };
    let pixels = PixelDecoder::new(options.encoding, stored, source.request.uses_alpha)?;
    let (target, bands) = (source.target(layout.size)?, (0..colours).chain(layout.alpha).collect::<Vec<_>>());
    let convert = |values: &[f64]| match values {
        _ if values[..colours].iter().all(|&value| is_nodata(value, metadata, &layout)) => Ok(f32::NAN),
        &[entry, ref alpha @ ..] if !palette.is_empty() => {
            let [red, green, blue] = palette.get(entry as usize).copied().unwrap_or_default();
            pixels.value(&[red, green, blue, alpha.first().copied().unwrap_or(1.0)])
        }
        _ => pixels.value(values),
    };
    read_chunks(source, &layout, (target.region, &target.values), (&bands, metadata.nodata.unwrap_or(0.0)), convert)?;
    let mut raster = pixels.finish(target.values, (source.path, layout.size), notes)?;
    raster.has_alpha = layout.alpha.is_some();
    Ok(if metadata.transform.is_some() { raster.in_metres() } else { raster })
}

#[inline]
fn is_nodata(sample: f64, metadata: &Metadata, layout: &Layout) -> bool {
    // The tag is decimal text, which a float may not hold exactly.
    metadata.nodata.is_some_and(|it| sample == it || (layout.stored == Stored::Float && sample as f32 == it as f32))
}

fn decoder(source: &Source) -> Result<Tiff> {
    Decoder::new(Relabelled::new(source.reopen()?)).map_err(explain)
}

/// A decoder at the image with this number.
fn open_image(source: &Source, index: usize) -> Result<Tiff> {
    let mut tiff = decoder(source)?;
    (0..index).try_for_each(|_| tiff.next_image()).map_err(explain)?;
    Ok(tiff)
}

fn needs_gdal(format: impl Into<String>, options: &'static [&'static str]) -> NeedsGdal {
    NeedsGdal { format: format.into(), drivers: &["GTiff"], options }
}

fn explain(error: TiffError) -> anyhow::Error {
    match error {
        TiffError::UnsupportedError(what) => needs_gdal(format!("a TIFF of an unusual kind ({what})"), &[]).into(),
        error => damaged(error),
    }
}
