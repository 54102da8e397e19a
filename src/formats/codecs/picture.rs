//! Ordinary image files, through the `image` library.

use std::io::{BufRead, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::UVec2;
use image::codecs::pnm::PnmDecoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};
use rayon::prelude::*;

use crate::formats::codecs::encoding::PixelDecoder;
use crate::formats::geo::Metadata;
use crate::formats::options::ReadOptions;
use crate::formats::raster::{Raster, Stored};
use crate::formats::source::{Source, damaged};
use crate::formats::{exr, png, tiff};
use crate::memory::{self, allocate};
use crate::terrain::check_size;

/// Whether a path has the extension of an image format that is decoded here.
pub fn is_picture(path: &Path) -> bool {
    ImageFormat::from_path(path)
        .is_ok_and(|format| format.reading_enabled() || matches!(format, ImageFormat::OpenExr | ImageFormat::Tiff))
}

/// The size of an image of any format, and what its own tags say.
pub(in crate::formats) fn read_header(source: &mut Source, format: ImageFormat) -> Result<(UVec2, Metadata)> {
    let size = match format {
        ImageFormat::Tiff => return tiff::read_header(source),
        ImageFormat::OpenExr => exr::size(source)?,
        ImageFormat::Png => png::size(source)?,
        _ => open(source, format)?.dimensions().into(),
    };
    Ok((size, Metadata::default()))
}

/// Heights from a format that is decoded whole.
pub(in crate::formats) fn read(
    source: &mut Source,
    format: ImageFormat,
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<Raster> {
    // The library stretches a PGM's range to fill its type, which is undone below.
    let declared_most = match format {
        ImageFormat::Pnm => {
            Some(PnmDecoder::new(&mut source.reader).map_err(damaged)?.header().maximal_sample().into())
        }
        _ => None,
    };
    let size = UVec2::from(open(source, format)?.dimensions());
    check_size(size.x.into(), size.y.into())?;
    let (picture, _) = decode(source, format, |source| source.admit(size))?;
    let channel_count = usize::from(picture.color().channel_count());
    let bits = u32::from(picture.color().bits_per_pixel()) / channel_count as u32;
    let type_most = Stored::unsigned(bits).full_scale();
    let most = declared_most.unwrap_or(type_most);

    let pixels = PixelDecoder::new(options.encoding, Stored::Unsigned(most), source.request.uses_alpha)?;
    let pixels = if matches!(format, ImageFormat::Jpeg | ImageFormat::WebP) { pixels.lossy() } else { pixels };
    let mut values = allocate(size.as_u64vec2().element_product())?;
    let (bytes, wide) = (picture.as_bytes(), picture.as_flat_samples_u16());
    let convert_row = |(y, row): (usize, &mut [f32])| {
        for (index, value) in (y * row.len()..).zip(row) {
            let mut channels = [0.0; 4];
            for (channel, at) in channels[..channel_count].iter_mut().zip(index * channel_count..) {
                let sample = wide.as_ref().map_or_else(|| bytes[at].into(), |wide| f64::from(wide.samples[at]));
                *channel = if most == type_most { sample } else { (sample * most / type_most).round() };
            }
            *value = pixels.value(&channels[..channel_count])?;
        }
        anyhow::Ok(())
    };
    values.par_chunks_mut(size.x as usize).enumerate().try_for_each(convert_row)?;
    let raster = pixels.finish(source.wanted_part(size, values)?, (source.path, size), notes)?;
    Ok(Raster { has_alpha: picture.color().has_alpha(), ..raster })
}

/// By its first bytes, since downloads often have the wrong extension. TGA has no such bytes.
pub(in crate::formats) fn format_of(source: &mut Source) -> Result<ImageFormat> {
    let named = ImageFormat::from_path(source.path).ok();
    let seen = image::guess_format(source.reader.fill_buf()?)
        .ok()
        .filter(|format| format.reading_enabled() || named != Some(ImageFormat::Tga));
    seen.or(named).context("it is not an image: PNG, JPEG, BMP, TGA, WebP, TIFF, PGM or EXR")
}

/// The pixels as they are stored, and how their EXIF data says to turn them. `admit` is asked once the header has
/// proved sound.
pub(in crate::formats) fn decode(
    source: &mut Source,
    format: ImageFormat,
    admit: impl FnOnce(&Source) -> Result<()>,
) -> Result<(DynamicImage, Orientation)> {
    let mut header = open(source, format)?;
    let ((width, height), bytes) = (header.dimensions(), header.total_bytes());
    let orientation = header.orientation().unwrap_or(Orientation::NoTransforms);
    drop(header);
    if format == ImageFormat::Jpeg {
        source.rewind()?;
        check_jpeg_ends(source)?;
    }
    let most_per_byte = match format {
        ImageFormat::Pnm => 8,
        // Runs of up to 255 in two bytes.
        ImageFormat::Bmp | ImageFormat::Tga => 128,
        // A bit for each block of 8 by 8.
        ImageFormat::Jpeg => 512,
        ImageFormat::Png => 8 * png::DEFLATE_RATIO,
        _ => u64::MAX,
    };
    source.check_holds(width, height, most_per_byte)?;
    admit(source)?;
    // The library's own allocations cannot fail softly, so try for as much first.
    memory::check_available(bytes.saturating_mul(2))?;

    source.rewind()?;
    let mut reader = ImageReader::with_format(&mut source.reader, format);
    let mut limits = Limits::default();
    limits.max_alloc = limits.max_alloc.map(|spare| spare + 2 * bytes);
    reader.limits(limits);
    Ok((reader.decode().map_err(damaged)?, orientation))
}

/// A decoder that has read the header.
fn open<'a>(source: &'a mut Source, format: ImageFormat) -> Result<impl ImageDecoder + use<'a>> {
    ensure!(format.reading_enabled(), "it is really a {format:?} image; save it as a PNG");
    source.rewind()?;
    ImageReader::with_format(&mut source.reader, format).into_decoder().map_err(damaged)
}

/// The library paints the missing part of a cut-off JPEG grey, and reports nothing.
fn check_jpeg_ends(source: &mut Source) -> Result<()> {
    const START_OF_SCAN: u8 = 0xDA;
    const END_OF_IMAGE: u8 = 0xD9;
    let (mut previous, mut open_scans) = (0, false);
    for byte in source.reader.by_ref().bytes() {
        match (std::mem::replace(&mut previous, byte?), previous) {
            (0xFF, START_OF_SCAN) => open_scans = true,
            (0xFF, END_OF_IMAGE) => open_scans = false,
            _ => {}
        }
    }
    if open_scans { Err(damaged("the picture has no end")) } else { Ok(()) }
}
