//! Mip chains, made on the CPU: for a few small textures that is sooner done than a driver has compiled its blits.

use std::sync::LazyLock;

use glam::{UVec2, Vec4};
use image::RgbaImage;
use rayon::prelude::*;

use crate::srgb;

/// Enough that the darkest two bytes of sRGB are more than a step apart.
const LIGHT_STEPS: f32 = 8191.0;

static TO_LIGHT: LazyLock<[f32; 256]> = LazyLock::new(|| std::array::from_fn(|byte| srgb::decode(byte as f32 / 255.0)));

static FROM_LIGHT: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let borders: Vec<_> = TO_LIGHT.windows(2).map(|pair| pair[0].midpoint(pair[1]) * LIGHT_STEPS).collect();
    (0..=LIGHT_STEPS as u16).map(|step| borders.partition_point(|&border| border < f32::from(step)) as u8).collect()
});

/// A picture and each of its halves, down to one pixel. If `is_srgb`, colours are averaged as light; alpha never is.
pub fn chain(picture: RgbaImage, is_srgb: bool) -> Vec<RgbaImage> {
    let halved = |last: &RgbaImage| (last.dimensions() != (1, 1)).then(|| halved(last, is_srgb));
    std::iter::successors(Some(picture), halved).collect()
}

fn halved(picture: &RgbaImage, is_srgb: bool) -> RgbaImage {
    let (from, to_light, from_light) = (UVec2::from(picture.dimensions()), &*TO_LIGHT, &**FROM_LIGHT);
    let size = (from / 2).max(UVec2::ONE);
    let decode = |x: u32, y: u32| match picture[(x, y)].0 {
        [red, green, blue, alpha] if is_srgb => {
            let [red, green, blue] = [red, green, blue].map(|byte| to_light[usize::from(byte)] * LIGHT_STEPS);
            Vec4::new(red, green, blue, alpha.into())
        }
        bytes => bytes.map(f32::from).into(),
    };
    let encode = |mean: Vec4| match (mean + 0.5).as_u16vec4().to_array() {
        [red, green, blue, alpha] if is_srgb => {
            let [red, green, blue] = [red, green, blue].map(|step| from_light[usize::from(step)]);
            [red, green, blue, alpha as u8]
        }
        steps => steps.map(|step| step as u8),
    };
    // Bilinear, at each new pixel's middle. Where a side is even, that is the mean of two.
    let between = |at: u32, from: u32, to: u32| {
        let place = (f64::from(at) + 0.5) * f64::from(from) / f64::from(to) - 0.5;
        (place as u32, (place as u32 + 1).min(from - 1), (place - f64::from(place as u32)) as f32)
    };
    let columns: Vec<_> = (0..size.x).map(|x| between(x, from.x, size.x)).collect();
    let mut half = RgbaImage::new(size.x, size.y);
    half.as_chunks_mut().0.par_chunks_mut(size.x as usize).enumerate().with_min_len(64).for_each(|(y, row)| {
        let (top, bottom, down) = between(y as u32, from.y, size.y);
        for (pixel, &(left, right, across)) in row.iter_mut().zip(&columns) {
            let along = |y| decode(left, y).lerp(decode(right, y), across);
            *pixel = encode(along(top).lerp(along(bottom), down));
        }
    });
    half
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn colours_are_averaged_as_light_and_all_else_as_numbers() {
        let stripes = RgbaImage::from_fn(8, 4, |x, _| [255 * (x % 2) as u8; 4].into());
        let sizes: Vec<_> = chain(stripes.clone(), true).iter().map(RgbaImage::dimensions).collect();
        assert_eq!(sizes, [(8, 4), (4, 2), (2, 1), (1, 1)]);
        // Half of white is 188 in sRGB.
        assert_eq!(chain(stripes.clone(), true)[3][(0, 0)].0, [188, 188, 188, 128]);
        assert_eq!(chain(stripes, false)[3][(0, 0)].0, [128; 4]);
    }

    #[test]
    fn every_plain_colour_stays_as_it_is_and_an_odd_ramp_stays_centred() {
        for byte in 0..=255 {
            let plain = RgbaImage::from_pixel(7, 3, [byte; 4].into());
            assert_eq!(chain(plain, true)[2][(0, 0)].0, [byte; 4]);
        }
        let ramp = RgbaImage::from_fn(101, 1, |x, _| [2 * x as u8; 4].into());
        assert!(chain(ramp, false)[6][(0, 0)][0].abs_diff(100) <= 1);
    }
}
