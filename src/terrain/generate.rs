//! Makes a mountain range from a seed.

use anyhow::Result;
use glam::{DVec2, UVec2, Vec2};
use rayon::prelude::*;

use super::heightmap::{Heightmap, check_size};
use super::noise::Noise;

const SIDE_METRES: f64 = 8000.0;
const RELIEF_METRES: f32 = 1300.0;

/// A square of ridges, 8 km wide and highest near its middle.
pub fn mountains(samples: u32, seed: u32) -> Result<Heightmap> {
    let size = check_size(samples.into(), samples.into())?;
    let noise = Noise::new(seed);
    let height = |index: u32| {
        let point = UVec2::new(index % samples, index / samples).as_vec2() / (samples - 1) as f32;
        let massif = 1.0 / (1.0 + 9.0 * point.distance_squared(Vec2::new(0.5, 0.42)));
        RELIEF_METRES * massif * ridges(&noise, point * 3.0)
    };
    let heights = (0..samples * samples).into_par_iter().map(height).collect();
    Heightmap::new(size, DVec2::splat(SIDE_METRES / f64::from(samples - 1)), heights)
}

/// Each octave is folded into crests, and counts most where the coarser ones are high, which keeps valleys smooth.
fn ridges(noise: &Noise, point: Vec2) -> f32 {
    let warp = Vec2::new(noise.octave(20).at(point), noise.octave(21).at(point)) * 0.15;
    let (mut height, mut weight) = (0.0, 0.6);
    for octave in 0..8 {
        let crest = 1.0 - noise.octave(octave).at((point + warp) * (1 << octave) as f32).abs().min(1.0);
        height += weight * crest * crest;
        weight *= 0.3 + 0.22 * crest;
    }
    height
}
