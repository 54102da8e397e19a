//! Ordinary image files: heightmaps, materials and splat maps.

use std::io::{BufRead, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::UVec2;
use image::codecs::pnm::PnmDecoder;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits};

use super::encoding::PixelDecoder;
use super::options::ReadOptions;
use super::raster::{Raster, Stored, allocate_values};
use super::room::Room;
use super::source::{Source, cannot_read, damaged};
use super::{exr, png, tiff};
use crate::memory;
use crate::terrain::check_size;
use crate::terrain::large::Sheet;

/// No GPU takes a larger texture.
const MAX_TEXTURE_SIDE: u32 = 32768;
/// The most pixels in a texture, a material's map or a splat map: 16384². On the GPU, that is 1.3 GiB.
pub const MAX_TEXTURE_PIXELS: u64 = 1 << 28;

/// Whether [`read_picture`] knows a path's extension.
pub fn is_picture(path: &Path) -> bool {
    ImageFormat::from_path(path)
        .is_ok_and(|format| format.reading_enabled() || matches!(format, ImageFormat::OpenExr | ImageFormat::Tiff))
}

/// Decodes an image as it is stored: no gamma, colour profile or premultiplication is applied.
pub fn read_picture(path: &Path) -> Result<DynamicImage> {
    read_checked(path, check_texture_size)
}

/// An image's width and height, from its header alone. It fails for a size that [`read_picture`] refuses.
pub fn picture_size(path: &Path) -> Result<UVec2> {
    let read = || {
        let mut source = Source::open(path)?;
        match format_of(&mut source)? {
            ImageFormat::OpenExr => exr::picture_size(&mut source, check_texture_size),
            ImageFormat::Tiff => tiff::picture_size(&source, check_texture_size),
            format => read_header(&mut source, format).and_then(|(size, _)| check_texture_size(size.x, size.y)),
        }
    };
    read().with_context(|| cannot_read(path))
}

fn check_texture_size(width: u32, height: u32) -> Result<UVec2> {
    ensure!(width.min(height) > 0, "it has no pixels");
    ensure!(
        width.max(height) <= MAX_TEXTURE_SIDE && u64::from(width) * u64::from(height) <= MAX_TEXTURE_PIXELS,
        "it is {width}x{height}, and the limit is {MAX_TEXTURE_SIDE} a side and 16384x16384 pixels in all; scale it down"
    );
    Ok(UVec2::new(width, height))
}

/// Reads a picture that has a pixel for each of so many samples.
pub fn read_sample_map(path: &Path, samples: UVec2) -> Result<DynamicImage> {
    read_checked(path, |width, height| {
        let UVec2 { x, y } = samples;
        ensure!((width, height) == (x, y), "it is {width}x{height}, and the terrain has {x}x{y} samples");
        Ok(samples)
    })
}

fn read_checked(path: &Path, check: impl Fn(u32, u32) -> Result<UVec2> + Copy) -> Result<DynamicImage> {
    // Twice what the decoder gives for each pixel, since the caller converts that.
    let with_memory = |pixel_bytes: u64| {
        move |width, height| {
            let size = check(width, height)?;
            memory::check_available(pixel_bytes * size.as_u64vec2().element_product()).map(|()| size)
        }
    };
    let read = || {
        let mut source = Source::open(path)?;
        match format_of(&mut source)? {
            ImageFormat::OpenExr => exr::read_picture(&mut source, with_memory(32)),
            ImageFormat::Tiff => tiff::read_picture(&mut source, with_memory(16)),
            format => decode(&mut source, format, check),
        }
    };
    read().with_context(|| cannot_read(path))
}

pub(super) fn read(source: &mut Source, options: &ReadOptions, notes: &mut Vec<String>) -> Result<Raster> {
    let format = format_of(source)?;
    ensure!(
        source.room != Room::Nowhere || format == ImageFormat::Tiff,
        "it is really a {format:?} image, which has no place"
    );
    match format {
        ImageFormat::Png => return png::read(source, options, notes),
        ImageFormat::Tiff => return tiff::read(source, options, notes),
        ImageFormat::OpenExr => return exr::read(source, options, notes),
        _ => {}
    }
    // The library stretches a PGM's range to fill its type, which is undone below.
    let declared_most = match format {
        ImageFormat::Pnm => {
            Some(PnmDecoder::new(&mut source.reader).map_err(damaged)?.header().maximal_sample().into())
        }
        _ => None,
    };
    let picture = decode(source, format, |width, height| check_size(width.into(), height.into()))?;
    let size = UVec2::new(picture.width(), picture.height());
    let channel_count = usize::from(picture.color().channel_count());
    let bits = u32::from(picture.color().bits_per_pixel()) / channel_count as u32;
    let type_most = Stored::unsigned(bits).full_scale();
    let most = declared_most.unwrap_or(type_most);

    let pixels = PixelDecoder::new(options.encoding, Stored::Unsigned(most))?;
    let pixels = if matches!(format, ImageFormat::Jpeg | ImageFormat::WebP) { pixels.lossy() } else { pixels };
    let mut values = allocate_values(size)?;
    let (bytes, wide) = (picture.as_bytes(), picture.as_flat_samples_u16());
    for (index, value) in values.iter_mut().enumerate() {
        let mut channels = [0.0; 4];
        for (channel, at) in channels[..channel_count].iter_mut().zip(index * channel_count..) {
            let sample = wide.as_ref().map_or_else(|| bytes[at].into(), |wide| f64::from(wide.samples[at]));
            *channel = if most == type_most { sample } else { (sample * most / type_most).round() };
        }
        *value = pixels.value(&channels[..channel_count])?;
    }
    pixels.finish(Sheet::of(size, values), source.path, notes)
}

/// By its first bytes, since downloads often have the wrong extension. TGA has no such bytes.
fn format_of(source: &mut Source) -> Result<ImageFormat> {
    let named = ImageFormat::from_path(source.path).ok();
    let seen = image::guess_format(source.reader.fill_buf()?)
        .ok()
        .filter(|format| format.reading_enabled() || named != Some(ImageFormat::Tga));
    seen.or(named).context("it is not an image: PNG, JPEG, BMP, TGA, WebP, TIFF, PGM or EXR")
}

fn decode(source: &mut Source, format: ImageFormat, check: impl Fn(u32, u32) -> Result<UVec2>) -> Result<DynamicImage> {
    let (UVec2 { x: width, y: height }, bytes) = read_header(source, format)?;
    let size = check(width, height)?;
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
    source.room.admit(size)?;
    // The library's own allocations cannot fail softly, so try for as much first.
    memory::check_available(bytes.saturating_mul(2))?;

    source.rewind()?;
    let mut reader = ImageReader::with_format(&mut source.reader, format);
    let mut limits = Limits::default();
    limits.max_alloc = limits.max_alloc.map(|spare| spare + 2 * bytes);
    reader.limits(limits);
    reader.decode().map_err(damaged)
}

/// The picture's size, and its bytes once it is decoded.
fn read_header(source: &mut Source, format: ImageFormat) -> Result<(UVec2, u64)> {
    ensure!(format.reading_enabled(), "it is really a {format:?} image; save it as a PNG");
    source.rewind()?;
    let header = ImageReader::with_format(&mut source.reader, format).into_decoder().map_err(damaged)?;
    Ok((header.dimensions().into(), header.total_bytes()))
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
