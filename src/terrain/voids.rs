//! Fills the gaps in a survey with a surface like a soap film: it meets the data all round, and has no pit or peak.

use glam::{UVec2, Vec2};

use super::grid;

/// Sweeps at full resolution. Each halving gets twice as many, which costs half as much.
const SWEEPS: u32 = 12;

/// Replaces each NaN, and says where they were. At least one height must be a number.
pub(super) fn fill(size: UVec2, heights: &mut [f32]) -> Vec<bool> {
    fill_with(size, heights, SWEEPS)
}

/// Smoothing moves heights only a few samples at a time, so a half-size map is filled first, as the starting point.
fn fill_with(size: UVec2, heights: &mut [f32], sweeps: u32) -> Vec<bool> {
    if !heights.iter().any(|height| height.is_nan()) {
        return Vec::new();
    }
    let is_void: Vec<_> = heights.iter().map(|height| height.is_nan()).collect();
    let coarse_size = (size + 1) / 2;
    let mut coarse: Vec<_> = grid::points(coarse_size).map(|at| mean_of_block(size, heights, at)).collect();
    fill_with(coarse_size, &mut coarse, (2 * sweeps).min(500));
    for ((at, height), _) in grid::points(size).zip(&mut *heights).zip(&is_void).filter(|(_, is_void)| **is_void) {
        *height = bilinear(coarse_size, &coarse, (at.as_vec2() - 0.5) / 2.0);
    }

    let (width, rows) = (size.x as usize, size.y as usize);
    let rows_with_voids: Vec<_> = (0..rows).filter(|row| is_void[row * width..][..width].contains(&true)).collect();
    for _ in 0..sweeps {
        for &row in &rows_with_voids {
            let [north, here, south] = [row.saturating_sub(1), row, (row + 1).min(rows - 1)].map(|row| row * width);
            for col in (0..width).filter(|col| is_void[here + col]) {
                let beside = heights[here + col.saturating_sub(1)] + heights[here + (col + 1).min(width - 1)];
                heights[here + col] = (beside + heights[north + col] + heights[south + col]) / 4.0;
            }
        }
    }
    is_void
}

fn height_at(size: UVec2, heights: &[f32], at: UVec2) -> f32 {
    let at = at.min(size - 1);
    heights[at.y as usize * size.x as usize + at.x as usize]
}

/// Of those of four samples that are numbers; NaN if none is.
fn mean_of_block(size: UVec2, heights: &[f32], block: UVec2) -> f32 {
    let known = grid::CORNERS
        .map(|corner| height_at(size, heights, 2 * block + corner))
        .into_iter()
        .filter(|height| !height.is_nan());
    let (sum, count) = known.fold((0.0, 0.0), |(sum, count), height| (sum + height, count + 1.0));
    sum / count
}

fn bilinear(size: UVec2, heights: &[f32], at: Vec2) -> f32 {
    let at = at.max(Vec2::ZERO);
    let [north_west, north_east, south_west, south_east] =
        grid::CORNERS.map(|corner| height_at(size, heights, at.as_uvec2() + corner));
    let sides = Vec2::new(north_west, north_east).lerp(Vec2::new(south_west, south_east), at.y.fract());
    sides.x + (sides.y - sides.x) * at.x.fract()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hole_in_a_plane_is_filled_with_the_plane() {
        let (size, plane) = (UVec2::new(301, 222), |at: UVec2| 100.0 + at.x as f32 - 0.5 * at.y as f32);
        let is_hole = |at: UVec2| at.as_vec2().distance(Vec2::new(140.0, 110.0)) < 93.0;
        let mut heights: Vec<_> = grid::points(size).map(|at| if is_hole(at) { f32::NAN } else { plane(at) }).collect();
        assert!(fill(size, &mut heights).into_iter().eq(grid::points(size).map(is_hole)));
        let worst = grid::points(size).zip(heights).map(|(at, height)| (height - plane(at)).abs()).fold(0.0, f32::max);
        assert!(worst < 2.0, "{worst} is over 1% of the rise across the hole");
    }

    #[test]
    fn any_pattern_is_filled_within_the_range_of_the_data_which_stays() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let (size, share) = (UVec2::new(random.u32(2..40), random.u32(2..40)), random.f32().powi(4));
            let mut before: Vec<_> =
                grid::points(size).map(|_| if random.f32() < share { 50.0 + random.f32() } else { f32::NAN }).collect();
            before[1] = 50.5;
            let mut after = before.clone();
            fill(size, &mut after);
            assert!(
                before
                    .iter()
                    .zip(after)
                    .all(|(before, after)| (50.0..=51.0).contains(&after) && (before.is_nan() || *before == after))
            );
        }
    }
}
