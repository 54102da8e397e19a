//! The surface's gradient, at full resolution and averaged for each coarser level of tiles.
//!
//! Normal, tangent and bitangent all follow from ∂h/∂x and ∂h/∂z, which unlike them can be filtered linearly. They
//! come from the samples, never from the triangles drawn, so a change in level of detail does not change the light.

use glam::{IVec2, UVec2, Vec2};
use half::f16;

use super::field::Field;
use super::region::Region;

/// The slopes of some heights, which every method must be given again.
#[derive(Debug)]
pub(super) struct Slopes {
    size: UVec2,
    cell: Vec2,
    /// Levels 0 and 1 are differences of the heights themselves, and later ones of these ever smoother halvings.
    halves: Vec<Field>,
}

impl Slopes {
    pub fn new(size: UVec2, cell: Vec2, levels: usize, height: impl Fn(UVec2) -> f32 + Sync) -> Self {
        let mut slopes = Self { size, cell, halves: Vec::new() };
        for halvings in 0..levels.saturating_sub(2) {
            let size = slopes.halves.last().map_or(size, |finer| finer.size) / 2 + 1;
            let half = Field::from_fn(size, |point| slopes.smoothed(halvings, point, &height));
            slopes.halves.push(half);
        }
        slopes
    }

    pub fn update(&mut self, mut changed: Region, height: impl Fn(UVec2) -> f32) {
        for halvings in 0..self.halves.len() {
            changed = changed.halved(self.halves[halvings].size - 1);
            for point in changed.points() {
                *self.halves[halvings].at_mut(point) = self.smoothed(halvings, point, &height);
            }
        }
    }

    pub fn at(&self, level: u32, point: UVec2, height: impl Fn(UVec2) -> f32) -> Vec2 {
        match self.halves[..level.saturating_sub(1) as usize].last() {
            Some(half) => averaged(half.size, self.cell, level, point, |at| half.at(at)),
            None if level == 1 => averaged(self.size, self.cell, level, point, height),
            None => exact(self.size, self.cell, point, height),
        }
    }

    fn smoothed(&self, halvings: usize, point: UVec2, height: impl Fn(UVec2) -> f32) -> f32 {
        match self.halves[..halvings].last() {
            Some(half) => halved(half.size, point, |at| half.at(at)),
            None => halved(self.size, point, height),
        }
    }
}

/// The gradient at a sample of a map of `size`.
#[inline]
pub(super) fn exact(size: UVec2, cell: Vec2, sample: UVec2, height: impl Fn(UVec2) -> f32) -> Vec2 {
    let [north, middle, south] = around(size, sample, height);
    Vec2::new(middle[2] - middle[0], south[1] - north[1]) / (2.0 * cell)
}

/// The mean gradient over one cell of a level, centred on a point. `size` and `height` are those of the level below.
#[inline]
pub(crate) fn averaged(size: UVec2, cell: Vec2, level: u32, point: UVec2, height: impl Fn(UVec2) -> f32) -> Vec2 {
    let [north, middle, south] = around(size, 2 * point, height);
    let east = (north[2] - north[0]) + 2.0 * (middle[2] - middle[0]) + (south[2] - south[0]);
    let down = (south[0] - north[0]) + 2.0 * (south[1] - north[1]) + (south[2] - north[2]);
    Vec2::new(east, down) / ((4 << level) as f32 * cell)
}

/// The smoothed height at a point of a level, likewise.
#[inline]
pub(crate) fn halved(size: UVec2, point: UVec2, height: impl Fn(UVec2) -> f32) -> f32 {
    let tent = |[before, at, after]: [f32; 3]| at + ((before - at) + (after - at)) / 4.0;
    let [north, middle, south] = around(size, 2 * point, height);
    tent([tent(north), tent(middle), tent(south)])
}

/// A gradient as the tiles hold it.
#[inline]
pub(crate) fn texel(slope: Vec2) -> [f16; 2] {
    let steepest = Vec2::splat(f16::MAX.to_f32_const());
    let slope = slope.clamp(-steepest, steepest);
    [f16::from_f32(slope.x), f16::from_f32(slope.y)]
}

/// Three rows of three heights. Beyond the border the surface carries straight on, so that a slope keeps its light up
/// to the edge.
#[inline(always)]
fn around(size: UVec2, middle: UVec2, height: impl Fn(UVec2) -> f32) -> [[f32; 3]; 3] {
    if middle.min_element() > 0 && (middle + 1).cmplt(size).all() {
        let row =
            |y| [height(UVec2::new(middle.x - 1, y)), height(middle.with_y(y)), height(UVec2::new(middle.x + 1, y))];
        return [row(middle.y - 1), row(middle.y), row(middle.y + 1)];
    }
    around_border(size, middle, &height)
}

#[cold]
fn around_border(size: UVec2, middle: UVec2, height: &dyn Fn(UVec2) -> f32) -> [[f32; 3]; 3] {
    let extended = |point: IVec2| {
        let inside = point.clamp(IVec2::ZERO, size.as_ivec2() - 1);
        let (beyond, edge) = (point - inside, height(inside.as_uvec2()));
        let inner = |axis: IVec2| height((inside - beyond.signum() * axis).as_uvec2());
        let along = |axis: IVec2| beyond.dot(axis).abs() as f32 * (edge - inner(axis));
        edge + along(IVec2::X) + along(IVec2::Y)
    };
    [-1, 0, 1].map(|row| [-1, 0, 1].map(|col| extended(middle.as_ivec2() + IVec2::new(col, row))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terrain::grid;

    #[test]
    fn a_plane_has_its_own_slope_at_every_level_up_to_every_border() {
        for size in [UVec2::new(2, 2), UVec2::new(37, 22), UVec2::new(3, 64)] {
            let plane = |at: UVec2| 100.0 + 0.5 * (2 * at.x) as f32 - 0.25 * (5 * at.y) as f32;
            let slopes = Slopes::new(size, Vec2::new(2.0, 5.0), 6, plane);
            for level in 0..6 {
                for point in grid::points((size - 1).map(|cells| cells.div_ceil(1 << level)) + 1) {
                    let slope = slopes.at(level, point, plane);
                    assert!(slope.abs_diff_eq(Vec2::new(0.5, -0.25), 1e-4), "{size} {level} {point}");
                }
            }
        }
    }

    #[test]
    fn a_bowl_has_the_gradient_of_its_formula() {
        let bowl = |at: UVec2| (at.as_vec2() - 32.0).length_squared() / 64.0;
        let (slopes, sample) = (Slopes::new(UVec2::splat(65), Vec2::ONE, 4, bowl), UVec2::new(16, 40));
        for level in 0..4 {
            let slope = slopes.at(level, sample >> level, bowl);
            assert!(slope.abs_diff_eq((sample.as_vec2() - 32.0) / 32.0, 1e-4), "{level}");
        }
    }
}
