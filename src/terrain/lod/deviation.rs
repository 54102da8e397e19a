//! How far, in height, coarse triangles stray from the full-resolution surface.
//!
//! Both surfaces are made of planes, so their difference is greatest at a vertex of one of them or where two of
//! their edges cross. Visiting those points gives the exact answer, not an estimate.

use glam::{DVec2, DVec3, UVec2, Vec4};

use super::patch::{Patch, Side};
use super::shape::TreeShape;
use crate::terrain::{Window, grid};

/// The greatest deviation of an unstitched patch.
pub(crate) fn of_patch(map: &Window, patch: Patch, shape: TreeShape) -> f32 {
    let step = 1 << patch.level;
    let of_cell = |cell: UVec2| {
        let first = patch.origin + cell * step;
        if (first + step).cmple(shape.last).all() {
            of_square(map, first, step)
        } else {
            of_triangles(map, patch, shape, cell)
        }
    };
    grid::points(shape.patch_size.cells()).map(of_cell).fold(0.0, f32::max)
}

/// The greatest deviation of the triangles that stitching one side of a patch changes.
pub(crate) fn of_seam(map: &Window, patch: Patch, shape: TreeShape, side: Side) -> f32 {
    let stitched = Patch { stitch: side as u32, ..patch };
    let far = shape.patch_size.get() - 1;
    let cell = |along: u32| match side {
        Side::North => UVec2::new(along, 0),
        Side::West => UVec2::new(0, along),
        Side::South => UVec2::new(along, far),
        Side::East => UVec2::new(far, along),
    };
    let triangles = (0..shape.patch_size.get())
        .flat_map(|along| grid::CELL_TRIANGLES.iter().map(move |corners| (cell(along), corners)));
    let deviation = |(cell, &[a, b, c]): (UVec2, &[UVec2; 3])| {
        let drawn = |patch: Patch| {
            let sample = |corner| patch.sample(cell + corner, shape.patch_size, shape.last);
            [sample(a), sample(b), sample(c)]
        };
        if drawn(stitched) == drawn(patch) { 0.0 } else { of_triangle(map, drawn(stitched)) as f32 }
    };
    triangles.map(deviation).fold(0.0, f32::max)
}

/// A whole square cell. All its edges follow edges of the full surface, so only the samples need a visit.
fn of_square(map: &Window, first: UVec2, step: u32) -> f32 {
    let corner = |x, y| map.at(first + UVec2::new(x, y));
    let (north_west, north_east, south_west, south_east) =
        (corner(0, 0), corner(step, 0), corner(0, step), corner(step, step));
    // Relative to one corner, so that rounding does not grow with altitude.
    let (east, south, both) = (north_east - north_west, south_west - north_west, south_east - north_west);
    let (fraction, fold) = (1.0 / step as f32, both - east - south);
    // `grid::interpolate`, four at a time and without its branch: past the diagonal, the second triangle folds away.
    let error = |heights: Vec4, u: Vec4, v: Vec4| {
        (heights - north_west - (u * east + v * south + (u + v - 1.0).max(Vec4::ZERO) * fold)).abs()
    };
    let mut worst = Vec4::ZERO;
    for row in 0..step + 1 {
        let (heights, v) = (map.run(first + UVec2::Y * row, step + 1), Vec4::splat(row as f32 * fraction));
        let (fours, rest) = heights.as_chunks();
        let mut u = Vec4::new(0.0, 1.0, 2.0, 3.0) * fraction;
        for &four in fours {
            worst = worst.max(error(four.into(), u, v));
            u += 4.0 * fraction;
        }
        // One sample is left over, or three.
        let (middle, last) = (rest[rest.len() / 2], rest[rest.len() - 1]);
        worst = worst.max(error(Vec4::new(rest[0], middle, last, last), u.min(Vec4::ONE), v));
    }
    worst.max_element()
}

/// One cell of a patch, whatever the map's border has made of it.
fn of_triangles(map: &Window, patch: Patch, shape: TreeShape, cell: UVec2) -> f32 {
    let drawn =
        grid::CELL_TRIANGLES.map(|corners| corners.map(|to| patch.sample(cell + to, shape.patch_size, shape.last)));
    of_triangle(map, drawn[0]).max(of_triangle(map, drawn[1])) as f32
}

fn of_triangle(map: &Window, [a, b, c]: [UVec2; 3]) -> f64 {
    let (to_b, to_c) = (b.as_dvec2() - a.as_dvec2(), c.as_dvec2() - a.as_dvec2());
    let area = to_b.perp_dot(to_c);
    if area == 0.0 {
        return 0.0;
    }
    let height = f64::from(map.at(a));
    let (rise_b, rise_c) = (f64::from(map.at(b)) - height, f64::from(map.at(c)) - height);
    let gradient = (to_b * rise_c - to_c * rise_b).perp() / area;
    let drawn = |point: DVec2| height + gradient.dot(point - a.as_dvec2());
    let (first, last, mut worst) = (a.min(b).min(c), a.max(b).max(c), 0.0);
    let mut visit = |error: f64| worst = if error.abs() > worst { error.abs() } else { worst };

    // Each is above 0 on the inner side of one edge. They are whole numbers, so they are exact.
    let (edges, corners) = ([to_b, to_c - to_b, -to_c], [a, b, c]);
    let side = |edge: usize, point: DVec2| area.signum() * edges[edge].perp_dot(point - corners[edge].as_dvec2());
    let change = -area.signum() * DVec3::new(edges[0].y, edges[1].y, edges[2].y);
    for y in first.y..last.y + 1 {
        let start = first.with_y(y).as_dvec2();
        let (mut sides, mut on_plane) = (DVec3::new(side(0, start), side(1, start), side(2, start)), drawn(start));
        for &sample in map.run(first.with_y(y), last.x - first.x + 1) {
            visit(if sides.min_element() >= 0.0 { f64::from(sample) - on_plane } else { 0.0 });
            (sides, on_plane) = (sides + change, on_plane + gradient.x);
        }
    }

    // Where its edges cross a column, a row or a diagonal of the grid. A line along the grid does that at samples only.
    for (from, run) in corners.into_iter().zip(edges) {
        let counts = [run.x.abs() as u32, run.y.abs() as u32, (run.x + run.y).abs() as u32];
        for count in counts.into_iter().filter(|_| !counts.contains(&0)) {
            let stride = run / f64::from(count);
            for line in 1..count {
                let point = from.as_dvec2() + stride * f64::from(line);
                visit(surface(map, point) - drawn(point));
            }
        }
    }
    worst
}

/// The height of the full-resolution triangles at a point given in samples.
#[inline]
fn surface(map: &Window, point: DVec2) -> f64 {
    let cell = point.as_uvec2().clamp(map.region.first, map.region.last - 1);
    let (north, south) = (map.run(cell, 2), map.run(cell + UVec2::Y, 2));
    grid::interpolate([north[0], north[1], south[0], south[1]].map(f64::from), point - cell.as_dvec2())
}
