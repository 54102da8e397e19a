//! Images that are not heights: textures, splat maps and the maps of materials.

mod stretch;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::UVec2;
use image::metadata::Orientation;
use image::{DynamicImage, ImageFormat, RgbaImage};

use super::geo::{Metadata, Outline};
use super::room::Room;
use super::source::{Request, Source, cannot_read};
use super::{convert, exr, picture, tiff};
use crate::terrain::Region;

/// No GPU takes a larger texture.
const MAX_TEXTURE_SIDE: u32 = 32768;
/// The most pixels in a texture, a material's map or a splat map: 16384². On the GPU, that is 1.3 GiB.
pub const MAX_TEXTURE_PIXELS: u64 = 1 << 28;

/// Which of an image's bands are read, and as what.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Channels {
    /// Up to four, as numbers.
    Stored,
    /// Red, green and blue in sRGB, with an alpha that is 0 where there is no data. They are these bands, counted from 1,
    /// or else the image's own.
    Colour(Option<[u32; 3]>),
}

impl Channels {
    /// The bands counted from 0.
    pub(super) fn check_bands(bands: [u32; 3], count: usize) -> Result<[usize; 3]> {
        let last = bands.into_iter().fold(0, u32::max);
        ensure!(!bands.contains(&0) && last as usize <= count, "--bands asks for band {last}, and it has {count}");
        Ok(bands.map(|band| band as usize - 1))
    }
}

/// An image as its decoder gives it.
pub(super) struct Decoded {
    /// Floats may lie beyond 0 to 1.
    pub pixels: DynamicImage,
    /// The stored value that a channel's 1 stands for.
    pub full_scale: f64,
    /// Whether its colours are linear light, and not sRGB.
    pub is_linear: bool,
    /// Whether the file has one channel of colour, whatever `pixels` has.
    pub is_grey: bool,
    /// Whether the file has an alpha channel, whatever `pixels` has.
    pub has_alpha: bool,
    /// How its EXIF data says to turn it.
    pub orientation: Orientation,
}

/// Fails for an image that is too large to be used whole.
pub fn check_texture_size(UVec2 { x: width, y: height }: UVec2) -> Result<()> {
    ensure!(width.min(height) > 0, "it has no pixels");
    ensure!(
        width.max(height) <= MAX_TEXTURE_SIDE && u64::from(width) * u64::from(height) <= MAX_TEXTURE_PIXELS,
        "it is {width}x{height}, and the limit is {MAX_TEXTURE_SIDE} a side and 16384x16384 pixels in all; scale it down"
    );
    Ok(())
}

/// An image's stored size and its place, from its header and sidecars alone.
pub fn image_outline(path: &Path) -> Result<Outline> {
    let outline = convert::outline(path, false, &|source| {
        let (_, size, metadata) = read_header(source, &mut Vec::new())?;
        ensure!(size.min_element() > 0, "it has no pixels");
        Ok(Outline { size, place: metadata.place() })
    });
    outline.with_context(|| cannot_read(path))
}

/// Decodes a material's map as it is stored: no gamma, colour profile or premultiplication is applied.
pub fn read_picture(path: &Path) -> Result<DynamicImage> {
    let mut read = |source: &mut Source| {
        let (decoded, _) = decode(source, Channels::Stored, &check_texture_size, &mut Vec::new())?;
        // Whoever takes a picture of floats takes it for linear light.
        let is_misleading = decoded.pixels.as_flat_samples_f32().is_some() && !decoded.is_linear;
        Ok(if is_misleading { decoded.pixels.into_rgba16().into() } else { decoded.pixels })
    };
    convert::decode(path, Request::all(Room::Memory), false, &mut read).with_context(|| cannot_read(path))
}

/// Reads a picture that has a pixel for each of so many samples. If the terrain is cropped, the picture may be of all
/// of it.
pub fn read_sample_map(path: &Path, samples: UVec2, crop: Option<Region>) -> Result<DynamicImage> {
    let read = || {
        let mut source = Source::open(path)?;
        let (_, size, _) = read_header(&mut source, &mut Vec::new())?;
        source.request.part = crop.filter(|crop| size != samples && crop.last.cmplt(size).all());
        let is_its_own = size == samples || source.request.part.is_some();
        ensure!(is_its_own, "it is {}x{}, and the terrain has {}x{} samples", size.x, size.y, samples.x, samples.y);
        Ok(decode(&mut source, Channels::Stored, &|_| Ok(()), &mut Vec::new())?.0.pixels)
    };
    read().with_context(|| cannot_read(path))
}

/// Reads a texture or a splat map, or `part` of its stored pixels, with 8 bits in each channel. One with no place on a
/// map is turned as its EXIF data says. What had to be assumed is added to `notes`, under the file's name.
pub fn read_image(
    path: &Path,
    part: Option<Region>,
    channels: Channels,
    notes: &mut Vec<String>,
) -> Result<DynamicImage> {
    let mut read = |source: &mut Source| {
        let mut remarks = Vec::new();
        let (decoded, is_placed) = decode(source, channels, &check_texture_size, &mut remarks)?;
        let orientation = decoded.orientation;
        let mut image = match channels {
            Channels::Stored => stretch::weights(decoded, is_placed, &mut remarks),
            Channels::Colour(_) => stretch::colours(decoded, is_placed, &mut remarks).into(),
        };
        if !is_placed {
            image.apply_orientation(orientation);
        }
        notes.extend(remarks.iter().map(|remark| format!("{}: {remark}", path.display())));
        Ok(image)
    };
    let request = Request { part, ..Request::all(Room::Memory) };
    convert::decode(path, request, false, &mut read).with_context(|| cannot_read(path))
}

/// It leaves the source at its start.
fn read_header(source: &mut Source, notes: &mut Vec<String>) -> Result<(ImageFormat, UVec2, Metadata)> {
    source.rewind()?;
    let format = picture::format_of(source)?;
    let (size, own) = picture::read_header(source, format)?;
    source.rewind()?;
    Ok((format, size, own.with_sidecars(source.path, size, notes)?))
}

/// The wanted part of an image, and whether it has a place on a map. `check` gets the size of what must be decoded.
fn decode(
    source: &mut Source,
    channels: Channels,
    check: &dyn Fn(UVec2) -> Result<()>,
    notes: &mut Vec<String>,
) -> Result<(Decoded, bool)> {
    let (format, size, metadata) = read_header(source, notes)?;
    let is_tiff = format == ImageFormat::Tiff;
    ensure!(size.min_element() > 0, "it has no pixels");
    let region = source.region(size)?;
    check(if is_tiff { region.size() } else { size })?;
    let mut decoded = if is_tiff {
        tiff::read_picture(source, &metadata, channels, notes)?
    } else {
        decode_whole(source, format, (size, region), &metadata, channels)?
    };
    if let Some(mask) = tiff::mask::read(source, is_tiff, (size, region), None, notes)? {
        let mask = mask.into_values()?;
        clear_where(&mut decoded.pixels, |index, _| mask[index] == 0);
    }
    Ok((decoded, metadata.transform.is_some()))
}

fn decode_whole(
    source: &mut Source,
    format: ImageFormat,
    (size, region): (UVec2, Region),
    metadata: &Metadata,
    channels: Channels,
) -> Result<Decoded> {
    let is_linear = format == ImageFormat::OpenExr;
    let (mut pixels, orientation) = if is_linear {
        (exr::read_picture(source)?, Orientation::NoTransforms)
    } else {
        picture::decode(source, format, |_| Ok(()))?
    };
    if region.size() != size {
        pixels = pixels.crop_imm(region.first.x, region.first.y, region.size().x, region.size().y);
    }
    let (color, is_wide) = (pixels.color(), pixels.as_flat_samples_u16().is_some());
    let full_scale = if is_linear {
        1.0
    } else if is_wide {
        65535.0
    } else {
        255.0
    };
    if let Some(nodata) = metadata.nodata.map(|nodata| (nodata / full_scale) as f32) {
        clear_where(&mut pixels, |_, [rgb @ .., _]| rgb.iter().all(|value| (value - nodata).abs() < 1e-6));
    }
    if let Channels::Colour(Some(bands)) = channels {
        let bands = Channels::check_bands(bands, color.channel_count().into())?;
        // In RGBA, a grey image's second band is the fourth channel.
        let [red, green, blue] = bands.map(|band| if band == 1 && !color.has_color() { 3 } else { band });
        let shows_alpha = [red, green, blue].contains(&3);
        change_pixels(&mut pixels, |_, it| [it[red], it[green], it[blue], if shows_alpha { 1.0 } else { it[3] }]);
    }
    Ok(Decoded {
        pixels,
        full_scale,
        is_linear,
        is_grey: !color.has_color(),
        has_alpha: color.has_alpha(),
        orientation,
    })
}

/// Makes pixels 0 in every channel. The test gets each one's index and its channels.
fn clear_where(pixels: &mut DynamicImage, is_void: impl Fn(usize, [f32; 4]) -> bool) {
    change_pixels(pixels, |index, pixel| if is_void(index, pixel) { [0.0; 4] } else { pixel });
}

/// Makes an image RGBA of its own depth, and changes each pixel, whose channels run from 0 to 1.
fn change_pixels(pixels: &mut DynamicImage, change: impl Fn(usize, [f32; 4]) -> [f32; 4]) {
    fn each<T: Copy + Into<f32>>(
        values: &mut [T],
        most: f32,
        back: fn(f32) -> T,
        change: impl Fn(usize, [f32; 4]) -> [f32; 4],
    ) {
        for (index, pixel) in values.as_chunks_mut::<4>().0.iter_mut().enumerate() {
            *pixel = change(index, pixel.map(|value| value.into() / most)).map(|value| back(value * most));
        }
    }
    let old = std::mem::take(pixels);
    *pixels = if old.as_flat_samples_f32().is_some() {
        let mut new = old.into_rgba32f();
        each(&mut new, 1.0, |value| value, change);
        new.into()
    } else if old.as_flat_samples_u16().is_some() {
        let mut new = old.into_rgba16();
        each(&mut new, 65535.0, |value| (value + 0.5) as u16, change);
        new.into()
    } else {
        let mut new: RgbaImage = old.into_rgba8();
        each(&mut new, 255.0, |value| (value + 0.5) as u8, change);
        new.into()
    };
}
