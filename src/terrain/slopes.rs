//! The surface's gradient, at full resolution and averaged for each coarser level of tiles.
//!
//! Normal, tangent and bitangent all follow from ∂h/∂x and ∂h/∂z, which unlike them can be filtered linearly. They
//! come from the samples, never from the triangles drawn, so a change in level of detail does not change the light.

use std::borrow::Cow;

use glam::{IVec2, UVec2, Vec2};
use rayon::prelude::*;

use super::heightmap::Heightmap;

/// The slopes of one level of the tile pyramid.
pub struct SlopeLevel<'a> {
    level: u32,
    /// Heights that the slopes are differences of: for levels 0 and 1 the map's own, then ever smoother halvings.
    heights: Cow<'a, [f32]>,
    size: UVec2,
    /// Metres between those heights.
    spacing: Vec2,
}

impl<'a> SlopeLevel<'a> {
    /// Level 0.
    pub fn finest(map: &'a Heightmap) -> Self {
        Self { level: 0, heights: map.heights().into(), size: map.size(), spacing: map.cell().as_vec2() }
    }

    /// The next level up.
    pub fn coarser(self) -> Self {
        if self.level == 0 {
            return Self { level: 1, ..self };
        }
        let size = self.size / 2 + 1;
        let tent = |[before, at, after]: [f32; 3]| at + ((before - at) + (after - at)) / 4.0;
        let smoothed = |index: u32| tent(self.around(2 * UVec2::new(index % size.x, index / size.x)).map(tent));
        let heights = (0..size.element_product()).into_par_iter().map(smoothed).collect();
        Self { level: self.level + 1, heights: Cow::Owned(heights), size, spacing: self.spacing * 2.0 }
    }

    /// ∂h/∂x and ∂h/∂z at a point of this level, which stands on sample `point << level`.
    pub fn at(&self, point: UVec2) -> Vec2 {
        let rises = if self.level == 0 {
            let [north, middle, south] = self.around(point);
            Vec2::new(middle[2] - middle[0], south[1] - north[1])
        } else {
            // The mean gradient over one cell of this level, centred on the point.
            let [north, middle, south] = self.around(2 * point);
            let east = (north[2] - north[0]) + 2.0 * (middle[2] - middle[0]) + (south[2] - south[0]);
            let down = (south[0] - north[0]) + 2.0 * (south[1] - north[1]) + (south[2] - north[2]);
            Vec2::new(east, down) / 4.0
        };
        rises / (2.0 * self.spacing)
    }

    /// Three rows of three heights.
    fn around(&self, middle: UVec2) -> [[f32; 3]; 3] {
        if middle.min_element() > 0 && (middle + 1).cmplt(self.size).all() {
            let first = (middle.y as usize - 1) * self.size.x as usize + middle.x as usize - 1;
            [0, 1, 2].map(|row| [0, 1, 2].map(|col| self.heights[first + row * self.size.x as usize + col]))
        } else {
            [-1, 0, 1].map(|row| [-1, 0, 1].map(|col| self.extended(middle.as_ivec2() + IVec2::new(col, row))))
        }
    }

    /// Beyond the border the surface carries straight on, so that a slope keeps its light up to the edge.
    fn extended(&self, point: IVec2) -> f32 {
        let stored = |point: IVec2| self.heights[point.y as usize * self.size.x as usize + point.x as usize];
        let inside = point.clamp(IVec2::ZERO, self.size.as_ivec2() - 1);
        let (beyond, edge) = (point - inside, stored(inside));
        let along = |axis: IVec2| beyond.dot(axis).abs() as f32 * (edge - stored(inside - beyond.signum() * axis));
        edge + along(IVec2::X) + along(IVec2::Y)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terrain::grid;
    use glam::DVec2;

    #[test]
    fn a_plane_has_its_own_slope_at_every_level_up_to_every_border() {
        for size in [UVec2::new(2, 2), UVec2::new(37, 22), UVec2::new(3, 64)] {
            let plane = |at: UVec2| 100.0 + 0.5 * (2 * at.x) as f32 - 0.25 * (5 * at.y) as f32;
            let map = Heightmap::from_fn(size, DVec2::new(2.0, 5.0), plane).unwrap();
            let mut slopes = SlopeLevel::finest(&map);
            for level in 0..6 {
                for point in grid::points(map.last().map(|cells| cells.div_ceil(1 << level)) + 1) {
                    assert!(slopes.at(point).abs_diff_eq(Vec2::new(0.5, -0.25), 1e-4), "{size} {level} {point}");
                }
                slopes = slopes.coarser();
            }
        }
    }

    #[test]
    fn a_bowl_has_the_gradient_of_its_formula() {
        let bowl = |at: UVec2| (at.as_vec2() - 32.0).length_squared() / 64.0;
        let map = Heightmap::from_fn(UVec2::splat(65), DVec2::ONE, bowl).unwrap();
        let mut slopes = SlopeLevel::finest(&map);
        for level in 0..4 {
            let sample = UVec2::new(16, 40);
            assert!(slopes.at(sample >> level).abs_diff_eq((sample.as_vec2() - 32.0) / 32.0, 1e-4), "{level}");
            slopes = slopes.coarser();
        }
    }
}
