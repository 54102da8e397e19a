//! How far, in height, coarse triangles stray from the full-resolution surface.
//!
//! Both surfaces are made of planes, so their difference is greatest at a vertex of one of them or where two of
//! their edges cross. Visiting those points gives the exact answer, not an estimate.

use glam::{DVec2, I64Vec2, UVec2};

use super::grid;
use super::patch::{Patch, PatchSize, Side};
use super::samples::Samples;

/// The greatest deviation of an unstitched patch.
pub(super) fn of_patch(map: Samples, patch: Patch, size: PatchSize) -> f32 {
    let step = 1 << patch.level;
    let of_cell = |cell: UVec2| {
        let first = patch.origin + cell * step;
        if (first + step).cmple(map.last).all() {
            of_square(map, first, step)
        } else {
            of_triangles(map, patch, size, cell)
        }
    };
    grid::points(size.cells()).map(of_cell).fold(0.0, f32::max)
}

/// The greatest deviation of the triangles that stitching one side of a patch changes.
pub(super) fn of_seam(map: Samples, patch: Patch, size: PatchSize, side: Side) -> f32 {
    let stitched = Patch { stitch: side as u32, ..patch };
    let far = size.get() - 1;
    let cell = |along: u32| match side {
        Side::North => UVec2::new(along, 0),
        Side::West => UVec2::new(0, along),
        Side::South => UVec2::new(along, far),
        Side::East => UVec2::new(far, along),
    };
    let triangles =
        (0..size.get()).flat_map(|along| grid::CELL_TRIANGLES.map(|corners| corners.map(|to| cell(along) + to)));
    let drawn =
        triangles.map(|vertices| [patch, stitched].map(|patch| vertices.map(|at| patch.sample(at, size, map.last))));
    drawn.filter(|[before, after]| before != after).map(|[_, after]| of_triangle(map, after) as f32).fold(0.0, f32::max)
}

/// A whole square cell. All its edges follow edges of the full surface, so only the samples need a visit.
fn of_square(map: Samples, first: UVec2, step: u32) -> f32 {
    let [north_west, north_east, south_west, south_east] = grid::CORNERS.map(|to| map.height(first + to * step));
    // Relative to one corner, so that rounding does not grow with altitude.
    let (east, south, both) = (north_east - north_west, south_west - north_west, south_east - north_west);
    let (fraction, mut worst) = (1.0 / step as f32, 0.0_f32);
    for row in 0..=step {
        let v = row as f32 * fraction;
        let heights = map.run(first + UVec2::Y * row, step + 1);
        for (col, height) in (0..).zip(heights) {
            let u = col as f32 * fraction;
            // `grid::interpolate`, without its branch: past the diagonal, the second triangle folds away.
            let drawn = u * east + v * south + (u + v - 1.0).max(0.0) * (both - east - south);
            worst = worst.max((height - north_west - drawn).abs());
        }
    }
    worst
}

/// One cell of a patch, whatever the map's border has made of it.
fn of_triangles(map: Samples, patch: Patch, size: PatchSize, cell: UVec2) -> f32 {
    let drawn = grid::CELL_TRIANGLES.map(|corners| corners.map(|to| patch.sample(cell + to, size, map.last)));
    of_triangle(map, drawn[0]).max(of_triangle(map, drawn[1])) as f32
}

fn of_triangle(map: Samples, corners: [UVec2; 3]) -> f64 {
    let [a, b, c] = corners.map(|corner| corner.as_i64vec2());
    let area = (b - a).perp_dot(c - a);
    if area == 0 {
        return 0.0;
    }
    let heights = corners.map(|corner| f64::from(map.height(corner)));
    let mut worst = 0.0_f64;

    let first = a.min(b).min(c);
    for point in grid::points((a.max(b).max(c) - first + 1).as_uvec2()).map(|offset| first + offset.as_i64vec2()) {
        let shares = [(b, c), (c, a), (a, b)].map(|(from, to)| (to - from).perp_dot(point - from) * area.signum());
        if shares.iter().all(|&share| share >= 0) {
            let rise = shares[1] as f64 * (heights[1] - heights[0]) + shares[2] as f64 * (heights[2] - heights[0]);
            let drawn = heights[0] + rise / area.abs() as f64;
            worst = worst.max((f64::from(map.height(point.as_uvec2())) - drawn).abs());
        }
    }

    for (from, to) in [(0, 1), (1, 2), (2, 0)] {
        let run = corners[to].as_i64vec2() - corners[from].as_i64vec2();
        for fraction in crossings(run) {
            let point = DVec2::mul_add(run.as_dvec2(), DVec2::splat(fraction), corners[from].as_dvec2());
            let drawn = heights[from] + fraction * (heights[to] - heights[from]);
            worst = worst.max((map.surface(point) - drawn).abs());
        }
    }
    worst
}

/// The fractions of a line between two samples at which it crosses a column, a row or a diagonal of the grid.
fn crossings(run: I64Vec2) -> impl Iterator<Item = f64> {
    let counts = [run.x, run.y, run.x + run.y].map(i64::abs);
    // A line along the grid crosses the rest of it at samples only.
    let counts = if counts.contains(&0) { [0; 3] } else { counts };
    counts.into_iter().flat_map(|count| (1..count).map(move |line| line as f64 / count as f64))
}
