//! Takes the steps out of heights that were rounded to few levels. Only the light uses the result.
//!
//! Rounding adds a known, small amount of noise. So at each scale, detail is kept where it is stronger than that noise
//! could be, and dropped where it is not: cliffs stay sharp, and a staircase becomes the slope that it stands for.

use glam::{DVec2, UVec2};

use super::field::Field;
use super::lit::Reach;
use super::span::Span;

/// The most that rounding puts into one scale, as a root mean square in steps.
const NOISE: f32 = 0.3;
/// Terraces wider than 2 to this power are taken for real plains.
pub(super) const SCALES: u32 = 7;

/// Each scale looks 2 of its steps out on the way down, 2 on the way up, and 4 for the detail's strength.
pub(super) const REACH: Reach = Reach { samples: 6 << SCALES, alignment: 1 << SCALES };

/// How far [`real_detail`] looks, in points.
pub(super) const DETAIL_REACH: u32 = 8;

/// A step under a 200th of a cell tilts nothing visibly, and a map of a few levels is meant to be steps.
pub(super) fn are_visible(step: f32, span: Span, cell: DVec2) -> bool {
    f64::from(step) >= cell.min_element() / 200.0 && span.high - span.low >= 16.0 * step
}

/// What to add to each height, in steps: from -1 to 1.
pub(super) fn smoothing(heights: &Field, step: f32) -> Field {
    denoised(heights, step, SCALES).zip(heights, |smooth, height| in_steps(smooth, height, step))
}

pub(super) fn in_steps(smooth: f32, height: f32, step: f32) -> f32 {
    ((smooth - height) / step).clamp(-1.0, 1.0)
}

pub(super) fn can_denoise(size: UVec2) -> bool {
    size.min_element() >= 4
}

/// What halving loses, less what may be noise, and the half.
pub(super) fn real_detail(heights: &Field, step: f32) -> (Field, Field) {
    let (detail, coarse) = heights.split();
    let power = detail.clone().zip(&detail, |a, b| a * b).halved().doubled(heights.size);
    let noise = (NOISE * step).powi(2);
    (detail.zip(&power, |detail, power| detail * (1.0 - noise / power.max(noise))), coarse)
}

fn denoised(heights: &Field, step: f32, scales: u32) -> Field {
    if scales == 0 || !can_denoise(heights.size) {
        return heights.clone();
    }
    let (kept, coarse) = real_detail(heights, step);
    kept.zip(&denoised(&coarse, step, scales - 1).doubled(heights.size), |detail, smooth| detail + smooth)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terrain::{Heightmap, LitSurface, grid};
    use glam::Vec2;

    #[test]
    fn a_rounded_slope_is_even_again_and_a_cliff_stays() {
        for slope in [0.05, 0.13, 0.4] {
            let height = |at: UVec2| (slope * at.x as f32).round() + if at.y >= 250 { 40.0 } else { 0.0 };
            let map = Heightmap::from_fn(UVec2::new(400, 300), DVec2::ONE, height).unwrap().with_step(1.0);
            let [raw, smooth] = [false, true].map(|smooths| LitSurface::new(&map, smooths, 1));
            let worst = |lit: &LitSurface| {
                let errors =
                    grid::points(UVec2::new(300, 100)).map(|at| lit.slope(&map, 0, at + 50).distance(Vec2::X * slope));
                errors.fold(0.0, f32::max)
            };
            assert!(worst(&raw) > 0.3 && worst(&smooth) < 0.02, "{slope}: {}", worst(&smooth));
            assert!(smooth.slope(&map, 0, UVec2::new(200, 250)).y > 19.5);
        }
    }
}
