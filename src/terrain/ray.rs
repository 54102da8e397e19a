//! Where a ray meets the full-resolution triangles: down the min/max quadtree, then along the cells that it crosses.

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::heightmap::Heightmap;
use super::min_max::MinMaxTree;
use super::{Region, Window, grid};

/// In cells. Triangles overlap by this much, so that no ray slips between two.
const OVERLAP: f64 = 1e-9;
/// Boxes and the walk are wider still, so that only the triangles decide.
const MARGIN: f64 = 1e-6;

/// The points `origin + t × direction`, for t of 0 or more, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: DVec3,
    /// Of any length but 0.
    pub direction: DVec3,
}

/// A point that a ray and the terrain share.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    /// The ray's t.
    pub along: f64,
    /// In metres.
    pub position: DVec3,
    /// The triangle's unit normal, which points up.
    pub normal: DVec3,
    /// Whether the ray comes from under the triangle, where it is not drawn.
    pub is_from_below: bool,
}

impl Ray {
    /// The first point on the terrain that `accept` takes. There is none while a streamed map lacks a page on the way.
    pub fn cast(&self, map: &Heightmap, accept: impl Fn(&Hit) -> bool) -> Option<Hit> {
        let scale = map.cell().extend(1.0).xzy();
        let in_cells = Self { origin: self.origin / scale, direction: self.direction / scale };
        let mut walk = Walk { map, ray: self, in_cells, accept, nearest: None, is_blind: false };
        if self.origin.is_finite() && self.direction.is_finite() {
            walk.square(map.min_max(), map.min_max().top_level(), UVec2::ZERO);
        }
        walk.nearest.filter(|_| !walk.is_blind)
    }

    /// The first and last t within a box.
    pub fn within(&self, min: DVec3, max: DVec3) -> Option<(f64, f64)> {
        let (mut enter, mut leave) = (0.0, f64::INFINITY);
        for axis in 0..3 {
            let (origin, direction) = (self.origin[axis], self.direction[axis]);
            if direction != 0.0 {
                let (a, b) = ((min[axis] - origin) / direction, (max[axis] - origin) / direction);
                (enter, leave) = (a.min(b).max(enter), a.max(b).min(leave));
            } else if origin < min[axis] || origin > max[axis] {
                return None;
            }
        }
        (enter <= leave).then_some((enter, leave))
    }

    /// The point at t.
    pub fn at(&self, along: f64) -> DVec3 {
        self.origin + along * self.direction
    }
}

struct Walk<'a, F> {
    map: &'a Heightmap,
    ray: &'a Ray,
    /// The ray, with x and z counted in cells.
    in_cells: Ray,
    accept: F,
    nearest: Option<Hit>,
    /// It has passed ground that a streamed map could not show it.
    is_blind: bool,
}

impl<F: Fn(&Hit) -> bool> Walk<'_, F> {
    fn square(&mut self, spans: &MinMaxTree, level: usize, square: UVec2) {
        let Some(span) = spans.span(level, square) else { return };
        let samples = spans.samples(level, square);
        let corner = |sample: UVec2, height: f32| sample.as_dvec2().extend(height.into()).xzy();
        let margin = MARGIN * DVec3::new(1.0, 1.0 + f64::from(span.high - span.low), 1.0);
        let (min, max) = (corner(samples.first, span.low) - margin, corner(samples.last, span.high) + margin);
        match self.in_cells.within(min, max).filter(|&(enter, _)| self.is_nearer(enter)) {
            Some(_) if level == 0 && spans.has_tiles_for_leaves() => {
                match self.map.stream().and_then(|stream| stream.page_tree(square)) {
                    Some(spans) => self.square(&spans, spans.top_level(), UVec2::ZERO),
                    None => self.is_blind = true,
                }
            }
            Some(stretch) if level == 0 => {
                let found = self.map.with_cell(samples.first, |heights| self.cells(heights, samples, stretch));
                self.is_blind |= found.is_none();
            }
            Some(_) => {
                let first = UVec2::from(self.in_cells.direction.xz().cmplt(DVec2::ZERO));
                grid::CORNERS
                    .into_iter()
                    .for_each(|quarter| self.square(spans, level - 1, 2 * square + (quarter ^ first)));
            }
            None => {}
        }
    }

    /// A DDA: it steps from one column's border to the next, and takes every row that the ray is in meanwhile.
    /// Bresenham's line takes one cell a step, and so skips those whose corner the ray only cuts.
    fn cells(&mut self, heights: &Window, samples: Region, (enter, leave): (f64, f64)) {
        let Ray { origin, direction } = self.in_cells;
        let lines_between = |a: f64, b: f64, first: u32, last: u32| {
            ((a.min(b) - MARGIN) as u32).max(first)..=((a.max(b) + MARGIN) as u32).min(last - 1)
        };
        let [start, end] = [enter, leave].map(|along| self.in_cells.at(along));
        for col in lines_between(start.x, end.x, samples.first.x, samples.last.x) {
            let row_at = |x: f64| self.in_cells.at(((x - origin.x) / direction.x).clamp(enter, leave)).z;
            let (from, to) = if direction.x == 0.0 {
                (start.z, end.z)
            } else {
                (row_at(f64::from(col) - MARGIN), row_at(f64::from(col + 1) + MARGIN))
            };
            lines_between(from, to, samples.first.y, samples.last.y)
                .for_each(|row| self.cell(heights, UVec2::new(col, row)));
        }
    }

    /// Each triangle is a plane through the corner with its right angle, as in [`grid::interpolate`].
    fn cell(&mut self, heights: &Window, cell: UVec2) {
        let [north_west, north_east, south_west, south_east] =
            grid::CORNERS.map(|corner| f64::from(heights.at(cell + corner)));
        let planes = [
            (cell, north_west, DVec2::new(north_east, south_west) - north_west, 1.0),
            (cell + 1, south_east, south_east - DVec2::new(south_west, north_east), -1.0),
        ];
        let Ray { origin, direction } = self.in_cells;
        for (corner, height, rises, inward) in planes {
            let from_corner = origin.xz() - corner.as_dvec2();
            let sinking = rises.dot(direction.xz()) - direction.y;
            let along = (origin.y - height - rises.dot(from_corner)) / sinking;
            let barycentrics = inward * (from_corner + along * direction.xz());
            let is_inside =
                barycentrics.cmpge(DVec2::splat(-OVERLAP)).all() && barycentrics.element_sum() <= 1.0 + OVERLAP;
            if is_inside && along >= 0.0 && self.is_nearer(along) {
                let normal = (-rises / self.map.cell()).extend(1.0).xzy().normalize();
                let hit = Hit { along, position: self.ray.at(along), normal, is_from_below: sinking < 0.0 };
                self.nearest = Some(hit).filter(&self.accept).or(self.nearest);
            }
        }
    }

    fn is_nearer(&self, along: f64) -> bool {
        self.nearest.is_none_or(|hit| along < hit.along)
    }
}
