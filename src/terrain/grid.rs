//! How a grid of samples becomes triangles. The diagonal and the winding are defined here, and all else follows.
//!
//! ```text
//! NW ─── NE     Each cell is split from north-east to south-west.
//! │    ╱  │     Seen from above, both triangles run counter-clockwise.
//! │  ╱    │
//! SW ─── SE
//! ```

use glam::{DVec2, UVec2};

const NORTH_WEST: UVec2 = UVec2::new(0, 0);
const NORTH_EAST: UVec2 = UVec2::new(1, 0);
const SOUTH_WEST: UVec2 = UVec2::new(0, 1);
const SOUTH_EAST: UVec2 = UVec2::new(1, 1);

/// A cell's corners, as offsets from its north-west sample, in reading order.
pub const CORNERS: [UVec2; 4] = [NORTH_WEST, NORTH_EAST, SOUTH_WEST, SOUTH_EAST];

/// A cell's triangles. Each starts at the vertex that a strip starts it at, so lists and strips round alike.
pub const CELL_TRIANGLES: [[UVec2; 3]; 2] =
    [[NORTH_WEST, SOUTH_WEST, NORTH_EAST], [SOUTH_WEST, SOUTH_EAST, NORTH_EAST]];

/// The height of a cell's triangles at `within`, which runs from (0, 0) to (1, 1), given its [`CORNERS`]' heights.
pub fn interpolate([north_west, north_east, south_west, south_east]: [f64; 4], within: DVec2) -> f64 {
    if within.x + within.y <= 1.0 {
        north_west + within.x * (north_east - north_west) + within.y * (south_west - north_west)
    } else {
        south_east + (1.0 - within.x) * (south_west - south_east) + (1.0 - within.y) * (north_east - south_east)
    }
}

/// The height within a cell that is split the other way, as a tessellator may split it.
pub fn interpolate_flipped([north_west, north_east, south_west, south_east]: [f64; 4], within: DVec2) -> f64 {
    interpolate([north_east, north_west, south_east, south_west], within.with_x(1.0 - within.x))
}

/// Every point of a grid, row by row: the order of a vertex buffer.
pub fn points(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |row| (0..size.x).map(move |col| UVec2::new(col, row)))
}

/// Every triangle of a grid of `cells`.
pub fn triangles(cells: UVec2) -> impl Iterator<Item = [UVec2; 3]> {
    points(cells).flat_map(|cell| CELL_TRIANGLES.map(|corners| corners.map(|corner| cell + corner)))
}

/// The number of [`triangles`].
pub fn triangle_count(cells: UVec2) -> u64 {
    2 * cells.as_u64vec2().element_product()
}

/// The indices of a triangle list over the [`points`] of a grid of `cells`.
pub fn list_indices(cells: UVec2) -> impl Iterator<Item = u32> {
    triangles(cells).flatten().map(move |point| point.y * (cells.x + 1) + point.x)
}

/// The indices of a strip along one row of cells, from west to east.
pub fn row_strip_indices(cells: UVec2, row: u32) -> impl Iterator<Item = u32> {
    let width = cells.x + 1;
    (row * width..(row + 1) * width).flat_map(move |north| [north, north + width])
}

/// The triangles of [`list_indices`], as one strip.
///
/// Every row runs eastward, because a row that ran back would flip its diagonals. Two repeated indices join the
/// rows with four triangles of no area: an even number, which keeps the winding.
pub fn strip_indices(cells: UVec2) -> impl Iterator<Item = u32> {
    (0..cells.y).flat_map(move |row| {
        let first = row * (cells.x + 1);
        let join = (row > 0).then_some([first + cells.x, first]);
        join.into_iter().flatten().chain(row_strip_indices(cells, row))
    })
}

/// The number of [`strip_indices`].
pub fn strip_index_count(cells: UVec2) -> u64 {
    (2 * (u64::from(cells.x) + 1) + 2) * u64::from(cells.y) - 2
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::Vec3;

    #[test]
    fn triangles_face_up_and_share_the_north_east_to_south_west_diagonal() {
        for triangle in CELL_TRIANGLES {
            let [a, b, c] = triangle.map(|corner| Vec3::new(corner.x as f32, 0.0, corner.y as f32));
            assert_eq!((b - a).cross(c - a), Vec3::Y);
            assert!(triangle.contains(&UVec2::new(1, 0)) && triangle.contains(&UVec2::new(0, 1)));
        }
        assert_eq!(interpolate([0.0, 1.0, 1.0, 0.0], DVec2::splat(0.5)), 1.0);
    }

    #[test]
    fn the_strip_draws_the_triangles_of_the_list() {
        for cells in points(UVec2::new(6, 5)).map(|cells| cells + 1) {
            let strip: Vec<_> = strip_indices(cells).collect();
            assert_eq!(strip.len() as u64, strip_index_count(cells));
            // Triangle i of a strip, as the Vulkan specification defines it.
            let drawn = (0..strip.len() - 2).map(|i| [strip[i], strip[i + 1 + i % 2], strip[i + 2 - i % 2]]);
            let with_area: Vec<_> = drawn.filter(|[a, b, c]| a != b && b != c && a != c).flatten().collect();
            assert_eq!(with_area, list_indices(cells).collect::<Vec<_>>());
            assert_eq!(with_area.len() as u64, 3 * triangle_count(cells));
        }
    }
}
