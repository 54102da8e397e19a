//! Hydraulic erosion by rain. Drops roll downhill, pick up ground where they speed up and leave it where they slow,
//! which scores the slopes with gullies and spreads fans at their feet.

use fastrand::Rng;
use glam::{UVec2, Vec2};
use rayon::prelude::*;

use crate::terrain::{Window, grid};

const PASSES: usize = 8;
/// Each core takes a band of rows at a time. The bands shift from pass to pass, so that they leave no seams.
const BAND_ROWS: usize = 128;
const SAMPLES_PER_DROP: usize = 24;
const LIFE: u32 = 70;
/// The fraction of its direction that a drop keeps in each step.
const INERTIA: f32 = 0.35;

/// Calls `tick` after each of eight passes.
pub(super) fn rain(heights: &mut Window, cell: f32, seed: u32, tick: impl Fn()) {
    let width = heights.region.size().x as usize;
    for pass in 0..PASSES {
        let shift = (pass * 3 % PASSES * BAND_ROWS / PASSES * width).min(heights.values.len());
        let (first, rest) = heights.values.split_at_mut(shift);
        rayon::iter::once(first).chain(rest.par_chunks_mut(BAND_ROWS * width)).enumerate().for_each(|(index, rows)| {
            let mut random = Rng::with_seed(u64::from(seed) << 32 | (pass << 16 | index) as u64);
            let mut band = Band { size: UVec2::new(width as u32, (rows.len() / width) as u32), rows, cell };
            for _ in 0..band.rows.len() / SAMPLES_PER_DROP {
                band.roll(Vec2::new(random.f32(), random.f32()) * band.size.as_vec2());
            }
        });
        tick();
    }
}

struct Band<'a> {
    rows: &'a mut [f32],
    size: UVec2,
    cell: f32,
}

impl Band<'_> {
    fn roll(&mut self, mut at: Vec2) {
        let (mut direction, mut load) = (Vec2::ZERO, 0.0);
        for age in 0..LIFE {
            let Some((height, gradient)) = self.surface(at) else { return };
            direction = (direction * INERTIA - gradient.normalize_or_zero() * (1.0 - INERTIA)).normalize_or_zero();
            let Some((next_height, _)) = self.surface(at + direction) else { return };
            let (fall, water) = (height - next_height, 1.0 - age as f32 / LIFE as f32);
            let capacity = 1.1 * water * fall.clamp(0.0, self.cell);
            let moved = match load - capacity {
                _ if fall < 0.0 => -fall.max(-load),
                surplus if surplus > 0.0 => 0.12 * surplus,
                want => (0.05 * want).max(-fall / 2.0),
            };
            load -= moved;
            self.add(at, moved);
            at += direction;
        }
    }

    /// The height and gradient at a point, unless that is outside the band.
    fn surface(&self, at: Vec2) -> Option<(f32, Vec2)> {
        (at.min_element() >= 0.0 && (at + 1.0).cmplt(self.size.as_vec2()).all()).then(|| {
            let [north_west, north_east, south_west, south_east] =
                grid::CORNERS.map(|corner| self.rows[self.index(at.as_uvec2() + corner)]);
            let (within, twist) = (at.fract(), south_east - south_west - north_east + north_west);
            let gradient =
                Vec2::new(north_east - north_west + twist * within.y, south_west - north_west + twist * within.x);
            (north_west + gradient.x * within.x + (south_west - north_west) * within.y, gradient)
        })
    }

    fn add(&mut self, at: Vec2, height: f32) {
        for corner in grid::CORNERS {
            let fraction = (1.0 - (at.fract() - corner.as_vec2()).abs()).element_product();
            self.rows[self.index(at.as_uvec2() + corner)] += height * fraction;
        }
    }

    fn index(&self, at: UVec2) -> usize {
        (at.y * self.size.x + at.x) as usize
    }
}
