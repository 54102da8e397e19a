//! Takes the steps out of heights that were rounded to few levels. Only the light uses the result.
//!
//! Rounding adds a known, small amount of noise. So at each scale, detail is kept where it is stronger than that noise
//! could be, and dropped where it is not: cliffs stay sharp, and a staircase becomes the slope that it stands for.

use super::field::Field;
use super::heightmap::Heightmap;

/// The most that rounding puts into one scale, as a root mean square in steps.
const NOISE: f32 = 0.3;
/// Terraces wider than 2 to this power are taken for real plains.
const SCALES: u32 = 7;

/// The heights that the map's light should come from, or `None` if its own will do.
pub fn without_terraces(map: &Heightmap) -> Option<Heightmap> {
    let (step, span) = (map.step(), map.span());
    // A step under a 200th of a cell tilts nothing visibly, and a map of a few levels is meant to be steps.
    if f64::from(step) < map.cell().min_element() / 200.0 || span.high - span.low < 16.0 * step {
        return None;
    }
    let heights = map.field();
    let smooth =
        denoised(&heights, step, SCALES).zip(&heights, |smooth, height| smooth.clamp(height - step, height + step));
    Heightmap::new(map.size(), map.cell(), smooth.values).ok()
}

fn denoised(heights: &Field, step: f32, scales: u32) -> Field {
    if scales == 0 || heights.size.min_element() < 4 {
        return heights.clone();
    }
    let (detail, coarse) = heights.split();
    let power = detail.clone().zip(&detail, |a, b| a * b).halved().doubled(heights.size);
    let noise = (NOISE * step).powi(2);
    let kept = detail.zip(&power, |detail, power| detail * (1.0 - noise / power.max(noise)));
    kept.zip(&denoised(&coarse, step, scales - 1).doubled(heights.size), |detail, smooth| detail + smooth)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terrain::{SlopeLevel, grid};
    use glam::{DVec2, UVec2, Vec2};

    #[test]
    fn a_rounded_slope_is_even_again_and_a_cliff_stays() {
        for slope in [0.05, 0.13, 0.4] {
            let height = |at: UVec2| (slope * at.x as f32).round() + if at.y >= 250 { 40.0 } else { 0.0 };
            let map = Heightmap::from_fn(UVec2::new(400, 300), DVec2::ONE, height).unwrap().with_step(1.0);
            let smooth = without_terraces(&map).unwrap();
            let worst = |map| {
                let slopes = SlopeLevel::finest(map);
                grid::points(UVec2::new(300, 100))
                    .map(|at| slopes.at(at + 50).distance(Vec2::X * slope))
                    .fold(0.0, f32::max)
            };
            assert!(worst(&map) > 0.3 && worst(&smooth) < 0.02, "{slope}: {}", worst(&smooth));
            assert!(smooth.height(UVec2::new(200, 250)) - smooth.height(UVec2::new(200, 249)) > 39.0);
        }
    }
}
