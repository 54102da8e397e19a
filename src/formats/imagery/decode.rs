//! An image's pixels at their own depth, with its nodata value, mask and choice of bands applied.

use anyhow::{Result, ensure};
use glam::UVec2;
use image::metadata::Orientation;
use image::{DynamicImage, ImageFormat, RgbaImage};

use super::Channels;
use crate::formats::geo::Metadata;
use crate::formats::source::Source;
use crate::formats::{exr, picture, tiff};
use crate::terrain::Region;

/// An image as its decoder gives it.
pub(in crate::formats) struct Decoded {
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
    /// Whether it is georeferenced.
    pub is_placed: bool,
    /// How its EXIF data says to turn it.
    pub orientation: Orientation,
}

/// It leaves the source at its start.
pub(super) fn read_header(source: &mut Source, notes: &mut Vec<String>) -> Result<(ImageFormat, UVec2, Metadata)> {
    source.rewind()?;
    let format = picture::format_of(source)?;
    let (size, own) = picture::read_header(source, format)?;
    ensure!(size.min_element() > 0, "it has no pixels");
    source.rewind()?;
    Ok((format, size, own.with_sidecars(source.path, size, notes)?))
}

/// The wanted part of an image. `check` gets the size of what must be decoded.
pub(super) fn decode(
    source: &mut Source,
    channels: Channels,
    check: &dyn Fn(UVec2) -> Result<()>,
    notes: &mut Vec<String>,
) -> Result<Decoded> {
    let (format, size, metadata) = read_header(source, notes)?;
    let is_tiff = format == ImageFormat::Tiff;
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
    Ok(decoded)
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
        is_placed: metadata.transform.is_some(),
        orientation,
    })
}

/// Makes pixels 0 in every channel. The test gets each one's index and its channels.
fn clear_where(pixels: &mut DynamicImage, is_void: impl Fn(usize, [f32; 4]) -> bool) {
    change_pixels(pixels, |index, pixel| if is_void(index, pixel) { [0.0; 4] } else { pixel });
}

/// Makes an image RGBA of its own depth, and changes each pixel, whose channels run from 0 to 1.
pub(super) fn change_pixels(pixels: &mut DynamicImage, change: impl FnMut(usize, [f32; 4]) -> [f32; 4]) {
    fn each<T: Copy + Into<f32>>(
        values: &mut [T],
        most: f32,
        back: fn(f32) -> T,
        mut change: impl FnMut(usize, [f32; 4]) -> [f32; 4],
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
