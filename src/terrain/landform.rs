//! What the ground's shape says of each sample: how much sky it sees, and whether it lies on a ridge or in a hollow.

use glam::{IVec2, UVec2, Vec2, Vec4};

use super::field::Field;
use super::heightmap::Heightmap;

const DIRECTIONS: [IVec2; 4] = [IVec2::X, IVec2::ONE, IVec2::Y, IVec2::new(-1, 1)];
/// The scales that curvature is summed over, from the cell up.
const CURVATURE_SCALES: u32 = 5;

/// The share of the sky that each sample sees: 1 on a plain or a peak. It comes from the horizon in eight directions.
pub fn sky_visibility(map: &Heightmap) -> Field {
    // Sky light changes slowly, so every second sample will do.
    let (heights, spacing) = (map.field().halved(), 2.0 * map.cell().as_vec2());
    let hidden = |tangents: Vec4| (tangents / (1.0 + tangents * tangents).map(f32::sqrt)).element_sum() / 8.0;
    let mut visible = Field::from_fn(heights.size, |_| 1.0);
    for sign in [1, -1] {
        visible = visible.zip(&horizons(&heights, spacing, sign), |visible, tangents| visible - hidden(tangents));
    }
    visible.doubled(map.size())
}

/// The tangent of the horizon's height, in four directions. Each level looks two of its own cells out, and leaves what
/// lies further to the next.
fn horizons(heights: &Field, spacing: Vec2, sign: i32) -> Field<Vec4> {
    let distances = Vec4::from(DIRECTIONS.map(|direction| (direction.as_vec2() * spacing).length()));
    let near = Field::from_fn(heights.size, |at: UVec2| {
        let rise = |cells: i32| {
            Vec4::from(DIRECTIONS.map(|direction| heights.clamped(at.as_ivec2() + direction * sign * cells)))
                - heights.at(at)
        };
        (rise(1).max(rise(2) / 2.0) / distances).max(Vec4::ZERO)
    });
    if heights.size.max_element() <= 4 {
        return near;
    }
    near.zip(&horizons(&heights.halved(), 2.0 * spacing, sign).doubled(heights.size), Vec4::max)
}

/// From -1 in this map's deepest gullies to 1 on its sharpest ridges, and 0 on a plane.
pub fn curvature(map: &Heightmap) -> Field {
    let mut bulge = bulge(&map.field(), map.cell().as_vec2().min_element(), CURVATURE_SCALES);
    let typical = bulge.values.iter().map(|value| f64::from(value.abs())).sum::<f64>() / bulge.values.len() as f64;
    let scale = 1.0 / (3.0 * typical as f32).max(0.02);
    bulge.values.iter_mut().for_each(|value| *value = *value * scale / (*value * scale).hypot(1.0));
    bulge
}

/// How far each point stands above its surroundings, for their width, summed over scales.
fn bulge(heights: &Field, spacing: f32, scales: u32) -> Field {
    if scales == 0 {
        return Field::from_fn(heights.size, |_| 0.0);
    }
    let (detail, coarse) = heights.split();
    detail
        .zip(&bulge(&coarse, 2.0 * spacing, scales - 1).doubled(heights.size), |detail, wider| detail / spacing + wider)
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::DVec2;

    #[test]
    fn a_valley_floor_sees_the_sky_that_its_walls_leave_and_curves_the_other_way_from_a_ridge() {
        let map = Heightmap::from_fn(UVec2::new(257, 257), DVec2::ONE, |at| (at.x % 128).abs_diff(64) as f32).unwrap();
        let (floor, wall, ridge) = (UVec2::new(64, 128), UVec2::new(96, 128), UVec2::new(128, 128));
        // Walls of 45° stand 45° high across the valley, 35.3° on the diagonals, and 0° along it.
        let expected = 1.0 - (2.0 * 0.707 + 4.0 * 0.577) / 8.0;
        let (sky, curvature) = (sky_visibility(&map), curvature(&map));
        assert!((sky.at(floor) - expected).abs() < 0.08 && sky.at(ridge) > 0.95, "{} {}", sky.at(floor), sky.at(ridge));
        assert!(curvature.at(floor) < -0.8 && curvature.at(ridge) > 0.8 && curvature.at(wall).abs() < 0.1);
    }
}
