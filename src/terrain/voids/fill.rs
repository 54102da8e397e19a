//! Fills the gaps in a survey with a surface like a soap film: it meets the data all round, and has no pit or peak.

use std::collections::VecDeque;

use anyhow::Result;
use glam::{UVec2, Vec2};

use crate::terrain::{BLOCK, LargeGrid, ReadGrid, Region, Window, grid, in_blocks};

/// Sweeps at full resolution. Each halving gets twice as many, which costs half as much.
const SWEEPS: u32 = 12;

/// Replaces each NaN. If there were any, it returns [`Void::Hole`](super::Void::Hole) for each and 0 for the rest. At least one height must be a number.
pub(crate) fn fill(heights: &LargeGrid) -> Result<Option<LargeGrid<u8>>> {
    fill_with(heights, SWEEPS)
}

/// Smoothing moves heights only a few samples at a time, so a half-size map is filled first, as the starting point.
fn fill_with(heights: &LargeGrid, sweeps: u32) -> Result<Option<LargeGrid<u8>>> {
    if !heights.any(f32::is_nan)? {
        return Ok(None);
    }
    let (size, folder) = (heights.size(), heights.folder());
    let coarse = LargeGrid::from_blocks((size + 1) / 2, folder, |region| {
        let fine = heights.read(Region { first: 2 * region.first, last: (2 * region.last + 1).min(size - 1) })?;
        Ok(Window::from_fn(region, |block| mean_of_block(&fine, block)))
    })?;
    fill_with(&coarse, (2 * sweeps).min(500))?;

    let voids = LargeGrid::new(size, folder)?;
    in_blocks(size, BLOCK, |region| {
        let own = heights.read(region)?;
        if !own.values.iter().any(|height| height.is_nan()) {
            return Ok(());
        }
        let coarse = coarse.read(region.under(coarse.last()))?;
        let guess = |at: UVec2| bilinear(&coarse, (at.as_vec2() - 0.5) / 2.0);
        voids.write(&own.map(|height| height.is_nan().into()))?;
        heights.write(&Window::from_fn(region, |at| if own.at(at).is_nan() { guess(at) } else { own.at(at) }))
    })?;
    relax(heights, &voids, sweeps as usize)?;
    Ok(Some(voids))
}

/// Gauss-Seidel sweeps from north to south. Each follows a row behind the one before, so only so many rows are in memory.
fn relax(heights: &LargeGrid, voids: &LargeGrid<u8>, sweeps: usize) -> Result<()> {
    let (last_col, rows) = (heights.last().x as usize, heights.size().y as usize);
    // The rows from `first` on, each with the columns of its voids.
    let (mut held, mut first) = (VecDeque::<(Window, Vec<usize>)>::new(), 0);
    for lead in 0..rows + sweeps {
        for row in (first + held.len()..rows).take_while(|&row| row <= lead + 1) {
            let is_void = voids.row(row as u32)?.values;
            let columns = if is_void.contains(&1) {
                (0..=last_col).filter(|&col| is_void[col] == 1).collect()
            } else {
                Vec::new()
            };
            held.push_back((heights.row(row as u32)?, columns));
        }
        for row in ((lead + 1).saturating_sub(sweeps)..rows.min(lead + 1)).rev() {
            let mut here = std::mem::take(&mut held[row - first].0.values);
            let [north, south] =
                [row.saturating_sub(1), (row + 1).min(rows - 1)].map(|row| &held[row - first].0.values);
            for &col in &held[row - first].1 {
                // At the border, the neighbour is the row itself, which is taken out just now.
                let [north, south] = [north, south].map(|row| *row.get(col).unwrap_or(&here[col]));
                here[col] = (here[col.saturating_sub(1)] + here[(col + 1).min(last_col)] + north + south) / 4.0;
            }
            held[row - first].0.values = here;
        }
        if lead >= sweeps
            && let Some((row, columns)) = held.pop_front()
        {
            first += 1;
            if !columns.is_empty() {
                heights.write(&row)?;
            }
        }
    }
    Ok(())
}

/// Of those of four samples that are numbers; NaN if none is.
fn mean_of_block(heights: &Window, block: UVec2) -> f32 {
    let known =
        grid::CORNERS.map(|corner| heights.clamped(2 * block + corner)).into_iter().filter(|height| !height.is_nan());
    let (sum, count) = known.fold((0.0, 0.0), |(sum, count), height| (sum + height, count + 1.0));
    sum / count
}

pub(super) fn bilinear(heights: &Window, at: Vec2) -> f32 {
    let at = at.max(Vec2::ZERO);
    let (first, within) = (at.as_uvec2(), at - at.as_uvec2().as_vec2());
    let [north_west, north_east, south_west, south_east] = grid::CORNERS.map(|corner| heights.clamped(first + corner));
    let sides = Vec2::new(north_west, north_east).lerp(Vec2::new(south_west, south_east), within.y);
    sides.x + (sides.y - sides.x) * within.x
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hole_in_a_plane_is_filled_with_the_plane() {
        let (size, plane) = (UVec2::new(301, 222), |at: UVec2| 100.0 + at.x as f32 - 0.5 * at.y as f32);
        let is_hole = |at: UVec2| at.as_vec2().distance(Vec2::new(140.0, 110.0)) < 93.0;
        let heights =
            LargeGrid::of(size, grid::points(size).map(|at| if is_hole(at) { f32::NAN } else { plane(at) }).collect());
        let voids = fill(&heights).unwrap().unwrap().into_values().unwrap();
        assert!(voids.into_iter().eq(grid::points(size).map(|at| u8::from(is_hole(at)))));
        let heights = heights.into_values().unwrap();
        let worst = grid::points(size).zip(heights).map(|(at, height)| (height - plane(at)).abs()).fold(0.0, f32::max);
        assert!(worst < 2.0, "{worst} is over 1% of the rise across the hole");
    }

    #[test]
    fn any_pattern_is_filled_within_the_range_of_the_data_which_stays() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100 {
            let (size, fraction) = (UVec2::new(random.u32(2..40), random.u32(2..40)), random.f32().powi(4));
            let mut before: Vec<_> = grid::points(size)
                .map(|_| if random.f32() < fraction { 50.0 + random.f32() } else { f32::NAN })
                .collect();
            before[1] = 50.5;
            let after = LargeGrid::of(size, before.clone());
            fill(&after).unwrap();
            let after = after.into_values().unwrap();
            assert!(
                before
                    .iter()
                    .zip(after)
                    .all(|(before, after)| (50.0..=51.0).contains(&after) && (before.is_nan() || *before == after))
            );
        }
    }
}
