//! Brings an image's values into bytes. A satellite's counts, and floats from 0 to 255, do not fill their type's range.

use glam::Vec4;
use image::{DynamicImage, ImageBuffer, Pixel, Primitive, Rgba, RgbaImage};
use rayon::prelude::*;

use super::decode::{Decoded, change_pixels};

/// The pixels that levels are judged on.
const MAX_PROBES: usize = 1 << 18;
/// The fraction of values at each end that a stretch always clips: glints and bad pixels.
const CLIPPED_FRACTION: f64 = 0.005;
/// A georeferenced image is stretched if its median is under this fraction of its type's range.
const DARK_MEDIAN: f32 = 0.25;
/// An image with no place is seldom a satellite's, and may be meant to be dark. It is stretched if its brightest values
/// are under this fraction.
const DARK_HIGHLIGHTS: f32 = 0.125;
/// Where a stretch puts the median, in sRGB: about that of an aerial photograph.
const MEDIAN_LEVEL: f32 = 0.4;

/// A channel's value `v` becomes `((v - black) / (white - black)) ^ gamma`. One curve for all channels keeps hues.
#[derive(Clone, Copy)]
struct Levels {
    black: f32,
    white: f32,
    gamma: f32,
}

const AS_STORED: Levels = Levels { black: 0.0, white: 1.0, gamma: 1.0 };

/// In sRGB, with an alpha that is 0 where there is no data.
pub(super) fn colours(mut decoded: Decoded, notes: &mut Vec<String>) -> RgbaImage {
    let (pixels, is_placed) = (std::mem::take(&mut decoded.pixels), decoded.is_placed);
    let mut image = if pixels.as_flat_samples_u8().is_some() {
        pixels.into_rgba8()
    } else if pixels.as_flat_samples_u16().is_some() {
        stretched(&pixels.into_rgba16(), &decoded, notes)
    } else {
        stretched(&pixels.into_rgba32f(), &decoded, notes)
    };
    // Some programs write 0 in an alpha channel that they do not use.
    if image.pixels().all(|pixel| pixel[3] == 0) && (!is_placed || image.pixels().any(|it| it != &image[(0, 0)])) {
        image.pixels_mut().for_each(|pixel| pixel[3] = 255);
    }
    image
}

/// With the channels that the file has. A pixel with no data is 0 in each.
pub(super) fn weights(decoded: Decoded, notes: &mut Vec<String>) -> DynamicImage {
    let Decoded { mut pixels, is_grey, has_alpha, full_scale, is_placed, .. } = decoded;
    // A GIS burns a mask in as 1 or as 255, whatever the type of its raster.
    if is_placed || pixels.as_flat_samples_f32().is_some() {
        let mut most = Vec4::ZERO;
        change_pixels(&mut pixels, |_, pixel| {
            most = most.max(pixel.into());
            pixel
        });
        let (most, full_scale) = (most * full_scale as f32, full_scale as f32);
        let colour = most.truncate().max_element();
        let white = if colour <= 2.0 && (colour <= 1.001 || full_scale == 1.0) { 1.0 } else { 255.0 };
        if white != full_scale && colour > 0.0 && (colour <= 255.5 || full_scale == 1.0) {
            notes.push(format!("its weights are taken to run from 0 to {white}"));
            let gain = full_scale / white;
            let gain = Vec4::splat(gain).with_w(if has_alpha && most.w <= white * 1.002 { gain } else { 1.0 });
            change_pixels(&mut pixels, |_, pixel| (Vec4::from(pixel) * gain).into());
        }
    }
    // GDAL adds an alpha band as a mask: opaque, or else clear over nothing. That is no layer's weight.
    let is_mask = |pixels: &RgbaImage| {
        pixels.pixels().all(|it| it[3] == 255 || it.0 == [0; 4])
            && pixels.pixels().any(|it| it[3] == 255 && it.0[..3] != [0; 3])
    };
    match (is_grey, has_alpha) {
        (true, false) => pixels.into_luma8().into(),
        (true, true) => pixels.into_luma_alpha8().into(),
        (false, false) => pixels.into_rgb8().into(),
        (false, true) => match pixels.into_rgba8() {
            pixels if is_placed && is_mask(&pixels) => DynamicImage::from(pixels).into_rgb8().into(),
            pixels => pixels.into(),
        },
    }
}

fn stretched<T: Primitive + Into<f32> + Sync>(
    pixels: &ImageBuffer<Rgba<T>, Vec<T>>,
    decoded @ &Decoded { is_linear, is_placed, .. }: &Decoded,
    notes: &mut Vec<String>,
) -> RgbaImage
where
    Rgba<T>: Pixel<Subpixel = T>,
{
    let fractions = |pixel: &[T; 4]| pixel.map(|value| value.into() / T::DEFAULT_MAX_VALUE.into());
    // Landsat and Sentinel fill the corners of a scene with zeros, and seldom declare that.
    let is_fill = |rgb: &[f32]| is_placed && rgb == [0.0; 3];
    let all = pixels.as_raw().as_chunks::<4>().0;
    let probes = all.iter().step_by(all.len().div_ceil(MAX_PROBES) | 1).map(fractions);
    let probes = probes.filter(|it| it[3] > 0.0 && !is_fill(&it[..3])).flat_map(|[rgb @ .., _]| rgb);
    let (levels, is_stretched) = choose_levels(probes.filter(|it| it.is_finite()).collect(), decoded, notes);

    let level = |value: f32| {
        let fraction = ((value - levels.black) / (levels.white - levels.black)).clamp(0.0, 1.0);
        let encoded = match levels.gamma {
            1.0 if is_linear && levels.white == 1.0 => crate::srgb::encode(fraction),
            1.0 => fraction,
            gamma => fraction.powf(gamma),
        };
        (255.0 * encoded + 0.5) as u8
    };
    let mut image = RgbaImage::new(pixels.width(), pixels.height());
    image.as_chunks_mut().0.par_iter_mut().zip(all).for_each(|(bytes, pixel)| {
        let [rgb @ .., alpha] = fractions(pixel);
        let alpha = if is_stretched && is_fill(&rgb) { 0.0 } else { alpha };
        *bytes = [level(rgb[0]), level(rgb[1]), level(rgb[2]), (255.0 * alpha + 0.5) as u8];
    });
    image
}

/// `values` are fractions of `full_scale`. It also returns whether the levels are fitted to them.
fn choose_levels(mut values: Vec<f32>, decoded: &Decoded, notes: &mut Vec<String>) -> (Levels, bool) {
    let (full_scale, is_linear, is_placed) = (decoded.full_scale as f32, decoded.is_linear, decoded.is_placed);
    values.sort_unstable_by(f32::total_cmp);
    let at = |fraction: f64| values.get(((values.len().max(1) - 1) as f64 * fraction) as usize).copied().unwrap_or(0.0);
    let (low, median, high) = (at(CLIPPED_FRACTION), at(0.5), at(1.0 - CLIPPED_FRACTION));
    if low >= 0.0 && (32.0..=255.5).contains(&(high * full_scale)) {
        notes.push("its values are taken to run from 0 to 255".into());
        return (Levels { white: 255.0 / full_scale, ..AS_STORED }, false);
    }
    let is_dark = if is_placed { median < DARK_MEDIAN } else { high < DARK_HIGHLIGHTS };
    let fills_its_range = if is_linear { high < 32.0 } else { low > -0.05 && high < 1.1 && !is_dark };
    let is_widened_bytes = full_scale == 65535.0 && values.iter().all(|it| (it * 65535.0).round() % 257.0 == 0.0);
    if fills_its_range || is_widened_bytes || low == high {
        return (AS_STORED, false);
    }
    // Cloud and snow lie far above the land's values. They clip, so that the land keeps its contrast.
    let fence = at(0.9) + 1.5 * (at(0.9) - at(0.1));
    let high = if fence > low { high.min(fence) } else { high };
    // A little under the darkest ground, so that forests and water keep their colour.
    let black = (low - 0.05 * (high - low)).max(if low < 0.0 { f32::MIN } else { 0.0 });
    let gamma = (MEDIAN_LEVEL.ln() / ((median - black) / (high - black)).ln()).abs().clamp(0.4, 1.0);
    let decimals = if high * full_scale > 100.0 { 0 } else { 3 };
    let stored = |value: f32| format!("{:.decimals$}", value * full_scale);
    notes.push(format!(
        "its values are stretched, so that {} is black and {} is white; for other levels, make bytes of it with \
         gdal_translate -ot Byte -scale",
        stored(black),
        stored(high)
    ));
    (Levels { black, white: high, gamma: if gamma.is_nan() { 1.0 } else { gamma } }, true)
}
