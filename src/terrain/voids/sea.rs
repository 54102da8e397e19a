//! Tells sea from the end of a survey, where a large void reaches the map's border, and gives the sea a floor.
//!
//! One void can be both: Sweden's has the Baltic on one side and Norway on the other. So each stretch of shore is judged
//! with its neighbours, by inverse distance weighting on a coarse grid, and each sample goes by the nearest stretch.

use std::f32::consts::SQRT_2;

use anyhow::Result;
use glam::{DVec2, UVec2, Vec2};
use parking_lot::Mutex;

use super::fill::bilinear;
use super::{Void, outer};
use crate::terrain::{BLOCK, LargeGrid, ReadGrid, Region, Span, Window, in_blocks};

/// Cells along the longer side of the grid on which shores are weighed.
const COARSE_CELLS: u32 = 64;
/// In those cells: shores within about this distance count alike.
const SHORE_REACH: f32 = 3.0;
/// A coast has this fraction of low shore, even between cliffs: its beaches and river mouths. An inland border has none.
const MIN_LOW_FRACTION: f32 = 0.1;
/// In metres: how far from 0 a low shore may lie. A coarse cell reaches inland, so it may be a tenth of its width higher.
const LOW_SHORE: f32 = 10.0;
/// The shore of high mountains is steep, so it may also lie at this fraction of the height that 99% of the land is under.
const LOW_SHORE_FRACTION: f32 = 0.04;
/// In metres: no shore above this is low.
const MAX_LOW_SHORE: f32 = 150.0;
/// The fraction of the land that may lie under the water. Polders lower the water instead of being flooded by it.
const FLOODED_FRACTION: f64 = 0.01;
/// With this fraction of its data at exactly 0, a survey stores sea that way.
const STORED_SEA_FRACTION: f64 = 0.02;
/// The sea floor falls at this gradient, for so many samples from the shore.
const SHELF_GRADIENT: f32 = 0.05;
const SHELF_SAMPLES: u32 = 8;

/// The large voids that reach a map's border.
pub struct OuterVoids {
    /// A [`Void`] for each sample in them, and 0 for the rest.
    pub kinds: LargeGrid<u8>,
    /// The height of the water, if some of them are sea.
    pub sea_level: Option<f32>,
}

/// Finds the outer voids among heights that are NaN, and replaces those that are sea with a sea floor. `metre` is a true
/// metre in the heights, which may be exaggerated. Heights with no unit have no sea level, and so no sea.
pub fn mark_outer_voids(heights: &LargeGrid, cell: DVec2, metre: Option<f32>) -> Result<Option<OuterVoids>> {
    let Some(kinds) = outer::find(heights)? else { return Ok(None) };
    let data = sorted_sample(heights)?;
    let level = data.get((data.len() as f64 * FLOODED_FRACTION) as usize).map_or(0.0, |lowest| lowest.min(0.0));
    // Water has one level everywhere, so there can be no sea beside land that lies far below it.
    let Some(metre) = metre.filter(|metre| level >= -LOW_SHORE * metre) else {
        return Ok(Some(OuterVoids { kinds, sea_level: None }));
    };
    // SRTM and others store their own sea as 0. A floor at that height joins it without a seam.
    let zeros = data.iter().filter(|&&height| height == 0.0).count();
    let gradient =
        if level == 0.0 && zeros as f64 > STORED_SEA_FRACTION * data.len() as f64 { 0.0 } else { SHELF_GRADIENT };
    let highland = data.get(data.len() * 99 / 100).copied().unwrap_or(0.0);
    let highest = ((LOW_SHORE + cell.max_element() as f32 / 10.0) * metre).max(LOW_SHORE_FRACTION * highland);
    let side = heights.size().max_element().div_ceil(COARSE_CELLS);
    let is_low = |height: f32| (-LOW_SHORE * metre..=highest.min(MAX_LOW_SHORE * metre)).contains(&height);
    let seaward = weigh_shores(heights, &kinds, side, is_low)?;

    let depth_step = gradient * cell.max_element() as f32 * metre;
    let has_sea = in_blocks(heights.size(), BLOCK, |region| {
        let around = kinds.read(region.grown(SHELF_SAMPLES, heights.last()))?;
        // Most blocks lie wholly on one side, and need no interpolation.
        let squares = Region { first: region.first / side, last: region.last / side }.grown(1, seaward.region.last);
        let Span { low, high } = seaward.span_in(squares);
        let is_seaward =
            |at: UVec2| low > 0.0 || (high > 0.0 && bilinear(&seaward, (at.as_vec2() + 0.5) / side as f32 - 0.5) > 0.0);
        let is_sea = |at: UVec2| around.at(at) != 0 && is_seaward(at);
        let own = Window::from_fn(region, |at| if is_sea(at) { Void::Sea as u8 } else { around.at(at) });
        if !own.values.contains(&(Void::Sea as u8)) {
            return Ok(false);
        }
        let (distance, old) = (distance_to_shore(&around), heights.read(region)?);
        let height = |at| if own.at(at) == Void::Sea as u8 { level - depth_step * distance.at(at) } else { old.at(at) };
        heights.write(&Window::from_fn(region, height))?;
        kinds.write(&own).map(|()| true)
    })?;
    Ok(Some(OuterVoids { kinds, sea_level: has_sea.contains(&true).then_some(level) }))
}

/// Some of the heights that are numbers, from all over the map, from low to high.
fn sorted_sample(heights: &LargeGrid) -> Result<Vec<f32>> {
    let step = (heights.region().count() >> 18) | 1;
    let mut data =
        heights.scan(|run| Vec::from_iter(run.iter().copied().step_by(step).filter(|it| !it.is_nan())))?.concat();
    data.sort_unstable_by(f32::total_cmp);
    Ok(data)
}

/// For each square of `side` samples, how much nearer it is to a coast than to an inland border. A coast has some
/// shore that `is_low`.
fn weigh_shores(
    heights: &LargeGrid,
    kinds: &LargeGrid<u8>,
    side: u32,
    is_low: impl Fn(f32) -> bool + Sync,
) -> Result<Window> {
    let coarse = Region::up_to(heights.last() / side);
    // For each square, its low shore samples and all of them. They are whole numbers, so the blocks' order cannot show.
    let counts = Mutex::new(Window::filled(coarse, UVec2::ZERO));
    in_blocks(heights.size(), BLOCK, |region| {
        let around = kinds.read(region.grown(1, heights.last()))?;
        if !around.values.contains(&0) || around.values.iter().all(|&kind| kind == 0) {
            return Ok(());
        }
        let own = heights.read(region)?;
        let is_shore = |&at: &UVec2| {
            let neighbours = [at + UVec2::X, at + UVec2::Y, at.saturating_sub(UVec2::X), at.saturating_sub(UVec2::Y)];
            !own.at(at).is_nan() && neighbours.into_iter().any(|it| around.clamped(it) != 0)
        };
        for at in region.points().filter(is_shore) {
            counts.lock().values[coarse.index(at / side)] += UVec2::new(is_low(own.at(at)).into(), 1);
        }
        Ok(())
    })?;
    let shores: Vec<_> = coarse.points().zip(counts.into_inner().values).filter(|(_, count)| count.y > 0).collect();
    let is_coast = |at: &Vec2| {
        let weight = |shore: UVec2| (1.0 + (shore.as_vec2().distance(*at) / SHORE_REACH).powi(2)).powi(-3);
        let sum: Vec2 = shores.iter().map(|&(shore, count)| weight(shore) * count.as_vec2()).sum();
        sum.x >= MIN_LOW_FRACTION * sum.y
    };
    let (coasts, borders): (Vec<_>, Vec<_>) = shores.iter().map(|(at, _)| at.as_vec2()).partition(is_coast);
    let nearest = |shores: &[Vec2], at: UVec2| shores.iter().map(|it| it.distance(at.as_vec2())).fold(1e6, f32::min);
    Ok(Window::from_fn(coarse, |at| nearest(&borders, at) - nearest(&coasts, at)))
}

/// In samples, up to [`SHELF_SAMPLES`], by a chamfer distance transform: one sweep down and one back up.
fn distance_to_shore(kinds: &Window<u8>) -> Window {
    let mut distance = kinds.map(|kind| if kind == 0 { 0.0 } else { SHELF_SAMPLES as f32 });
    if !kinds.values.contains(&0) {
        return distance;
    }
    let width = distance.region.size().x as usize;
    for _ in 0..2 {
        // With a point beyond each end.
        let mut above = vec![f32::MAX; width + 2];
        for row in distance.values.chunks_mut(width) {
            let mut left = f32::MAX;
            for (value, above) in row.iter_mut().zip(above.windows(3)) {
                *value = value.min(above[1].min(left) + 1.0).min(above[0].min(above[2]) + SQRT_2);
                left = *value;
            }
            above[1..=width].copy_from_slice(row);
        }
        distance.values.reverse();
    }
    distance
}
