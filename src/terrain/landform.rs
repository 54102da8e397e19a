//! What the ground's shape says of each sample: how much sky it sees, and whether it lies on a ridge or in a hollow.

use glam::{DVec2, IVec2};

use super::field::Field;
use super::lit::Reach;
use super::region::Region;

const DIRECTIONS: [IVec2; 4] = [IVec2::X, IVec2::ONE, IVec2::Y, IVec2::new(-1, 1)];
/// The horizon is sought this many doublings of distance out.
const HORIZON_SCALES: usize = 7;
/// The scales that curvature is summed over, from the cell up.
const CURVATURE_SCALES: u32 = 5;

/// Three steps of the coarsest copy to the furthest point, and two for that copy's blur.
pub(super) const SKY_REACH: Reach = Reach { samples: 5 << HORIZON_SCALES, alignment: 1 << HORIZON_SCALES };
/// Each scale looks two of its steps out on the way down, and two on the way up.
pub(super) const CURVATURE_REACH: Reach = Reach { samples: 4 << CURVATURE_SCALES, alignment: 1 << CURVATURE_SCALES };

/// The share of the sky that each `wanted` sample sees: 1 on a plain or a peak. It comes from the horizon in eight directions.
pub(super) fn sky_visibility(heights: Field, cell: DVec2, wanted: Region) -> Field {
    // Sky light changes slowly, so every second sample will do. Further ground is looked up in ever coarser copies.
    let (size, half) = (heights.size, { heights }.halved());
    let wanted = wanted.halved(half.size - 1).grown(1, half.size - 1);
    let halves = std::iter::successors(Some(half), |last| (last.size.max_element() > 4).then(|| last.halved()));
    let pyramid: Vec<_> = halves.take(HORIZON_SCALES).collect();
    let visible = Field::from_fn(pyramid[0].size, |at| {
        if !wanted.contains(at) {
            return 1.0;
        }
        let (height, mut hidden) = (pyramid[0].at(at), 0.0);
        for direction in DIRECTIONS.into_iter().flat_map(|direction| [direction, -direction]) {
            let mut rise = pyramid[0].clamped(at.as_ivec2() + direction) - height;
            for (level, heights) in pyramid.iter().enumerate() {
                let scale = 1.0 / (1 << level) as f32;
                rise = rise
                    .max((heights.bilinear(at.as_vec2() * scale + 2.0 * direction.as_vec2()) - height) * scale / 2.0);
            }
            let tangent = rise.max(0.0) / (2.0 * cell.as_vec2() * direction.as_vec2()).length();
            hidden += tangent / (1.0 + tangent * tangent).sqrt();
        }
        1.0 - hidden / 8.0
    });
    visible.doubled(size)
}

/// From -1 in deep gullies to 1 on sharp ridges, and 0 on a plane.
pub(super) fn curvature(heights: &Field, cell: DVec2, scale: f32) -> Field {
    let mut bulge = bulge(heights, cell.as_vec2().min_element(), CURVATURE_SCALES);
    bulge.values.iter_mut().for_each(|value| *value = *value * scale / (1.0 + (*value * scale).powi(2)).sqrt());
    bulge
}

/// The scale that suits a whole map. It leaves out the finest detail, which may be terraces.
pub(super) fn curvature_scale(heights: Field, cell: DVec2) -> f32 {
    let bulge = bulge(&{ heights }.halved(), 2.0 * cell.as_vec2().min_element(), CURVATURE_SCALES - 1);
    let typical = bulge.values.iter().map(|value| f64::from(value.abs())).sum::<f64>() / bulge.values.len() as f64;
    1.0 / (3.4 * typical as f32).max(0.02)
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
    use crate::terrain::{Heightmap, LitSurface};
    use glam::{DVec2, UVec2};

    #[test]
    fn a_valley_floor_sees_the_sky_that_its_walls_leave_and_curves_the_other_way_from_a_ridge() {
        let map = Heightmap::from_fn(UVec2::new(257, 257), DVec2::ONE, |at| (at.x % 128).abs_diff(64) as f32).unwrap();
        let (floor, wall, ridge) = (UVec2::new(64, 128), UVec2::new(96, 128), UVec2::new(128, 128));
        // Walls of 45° stand 45° high across the valley, 35.3° on the diagonals, and 0° along it.
        let expected = 1.0 - (2.0 * 0.707 + 4.0 * 0.577) / 8.0;
        let lit = LitSurface::new(&map, false, 1);
        let (sky, curvature) = (lit.sky_visibility(&map, map.region()), lit.curvature(&map, map.region()));
        assert!((sky.at(floor) - expected).abs() < 0.15 && sky.at(ridge) > 0.9, "{} {}", sky.at(floor), sky.at(ridge));
        assert!(curvature.at(floor) < -0.8 && curvature.at(ridge) > 0.8 && curvature.at(wall).abs() < 0.1);
    }
}
