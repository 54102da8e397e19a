//! What the ground's shape says of each sample: how much sky it sees, and whether it lies on a ridge or in a hollow.

use glam::IVec2;

use super::field::Field;
use super::heightmap::Heightmap;

const DIRECTIONS: [IVec2; 4] = [IVec2::X, IVec2::ONE, IVec2::Y, IVec2::new(-1, 1)];
/// The horizon is sought this many doublings of distance out.
const HORIZON_SCALES: usize = 7;
/// The scales that curvature is summed over, from the cell up.
const CURVATURE_SCALES: u32 = 5;

/// The share of the sky that each sample sees: 1 on a plain or a peak. It comes from the horizon in eight directions.
pub fn sky_visibility(map: &Heightmap) -> Field {
    // Sky light changes slowly, so every second sample will do. Further ground is looked up in ever coarser copies.
    let halves =
        std::iter::successors(Some(map.field().halved()), |last| (last.size.max_element() > 4).then(|| last.halved()));
    let pyramid: Vec<_> = halves.take(HORIZON_SCALES).collect();
    let visible = Field::from_fn(pyramid[0].size, |at| {
        let (height, mut hidden) = (pyramid[0].at(at), 0.0);
        for direction in DIRECTIONS.into_iter().flat_map(|direction| [direction, -direction]) {
            let mut rise = pyramid[0].clamped(at.as_ivec2() + direction) - height;
            for (level, heights) in pyramid.iter().enumerate() {
                let scale = 1.0 / (1 << level) as f32;
                rise = rise
                    .max((heights.bilinear(at.as_vec2() * scale + 2.0 * direction.as_vec2()) - height) * scale / 2.0);
            }
            let tangent = rise.max(0.0) / (2.0 * map.cell().as_vec2() * direction.as_vec2()).length();
            hidden += tangent / (1.0 + tangent * tangent).sqrt();
        }
        1.0 - hidden / 8.0
    });
    visible.doubled(map.size())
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
    use glam::{DVec2, UVec2};

    #[test]
    fn a_valley_floor_sees_the_sky_that_its_walls_leave_and_curves_the_other_way_from_a_ridge() {
        let map = Heightmap::from_fn(UVec2::new(257, 257), DVec2::ONE, |at| (at.x % 128).abs_diff(64) as f32).unwrap();
        let (floor, wall, ridge) = (UVec2::new(64, 128), UVec2::new(96, 128), UVec2::new(128, 128));
        // Walls of 45° stand 45° high across the valley, 35.3° on the diagonals, and 0° along it.
        let expected = 1.0 - (2.0 * 0.707 + 4.0 * 0.577) / 8.0;
        let (sky, curvature) = (sky_visibility(&map), curvature(&map));
        assert!((sky.at(floor) - expected).abs() < 0.15 && sky.at(ridge) > 0.9, "{} {}", sky.at(floor), sky.at(ridge));
        assert!(curvature.at(floor) < -0.8 && curvature.at(ridge) > 0.8 && curvature.at(wall).abs() < 0.1);
    }
}
