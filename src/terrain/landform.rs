//! What the ground's shape says of each sample: how much sky it sees, and whether it lies on a ridge or in a hollow.

use glam::{DVec2, IVec2, UVec2};
use rayon::prelude::*;

use super::field::Field;
use super::lit::Reach;
use super::region::Region;
use super::window::Window;

const DIRECTIONS: [IVec2; 4] = [IVec2::X, IVec2::ONE, IVec2::Y, IVec2::new(-1, 1)];
/// The horizon is sought this many doublings of distance out.
const HORIZON_SCALES: usize = 7;
/// The scales that curvature is summed over, from the cell up.
pub(super) const CURVATURE_SCALES: u32 = 5;

/// Three steps of the coarsest copy to the furthest point, and two for that copy's blur.
pub(super) const SKY_REACH: Reach = Reach { samples: 5 << HORIZON_SCALES, alignment: 1 << HORIZON_SCALES };
/// Each scale looks two of its steps out on the way down, and two on the way up.
pub(super) const CURVATURE_REACH: Reach = Reach { samples: 4 << CURVATURE_SCALES, alignment: 1 << CURVATURE_SCALES };

/// The share of the sky that each `wanted` sample sees: 1 on a plain or a peak. It comes from the horizon in eight directions.
pub(super) fn sky_visibility(heights: Field, cell: DVec2, wanted: Region) -> Window {
    // Sky light changes slowly, so every second sample will do. Further ground is looked up in ever coarser copies.
    let mut halves = vec![{ heights }.halved()];
    while let Some(last) = halves.last().filter(|last| looks_further(halves.len(), last.size)) {
        halves.push(last.halved());
    }
    let halves: Vec<_> = halves.into_iter().map(|half| Window::new(UVec2::ZERO, half)).collect();
    visibility(&halves, cell, wanted.under(halves[0].region.last)).doubled(wanted)
}

/// Whether the horizon takes another copy, after so many, of which the last has this size.
pub(super) fn looks_further(copies: usize, size: UVec2) -> bool {
    copies < HORIZON_SCALES && size.max_element() > 4
}

/// The points of one copy, up to `last`, that the `wanted` points of the first look at.
pub(super) fn horizon_reach(wanted: Region, copy: u32, last: UVec2) -> Region {
    Region { first: wanted.first >> copy, last: wanted.last >> copy }.grown(3, last)
}

/// For points of the first copy. It works on whole rows, which the compiler turns into vector instructions.
pub(super) fn visibility(copies: &[Window], cell: DVec2, wanted: Region) -> Window {
    let directions = [DIRECTIONS, DIRECTIONS.map(|direction| -direction)].concat();
    let (mut visible, width) = (Window::filled(wanted, 1.0), wanted.size().x as usize);
    let buffers = || (vec![0.0; directions.len() * width], Vec::new());
    visible.values.par_chunks_mut(width).enumerate().for_each_init(buffers, |(rises, line), (row, visible)| {
        let first = wanted.first + UVec2::Y * row as u32;
        let own = &copies[0].values[copies[0].region.index(first)..][..width];
        rises.fill(0.0);
        // One step out in the first copy, then two of each copy's own.
        for (copy, steps) in [(0, 1)].into_iter().chain((0..copies.len() as u32).map(|copy| (copy, 2 << copy))) {
            for down in -1..=1 {
                stretch(
                    &copies[copy as usize],
                    copy,
                    first.as_ivec2() + IVec2::new(-1, down) * steps,
                    width + 2 * steps as usize,
                    line,
                );
                for (direction, rises) in directions.iter().zip(rises.chunks_mut(width)).filter(|(to, _)| to.y == down)
                {
                    let (far, share) = (&line[((direction.x + 1) * steps) as usize..], 1.0 / steps as f32);
                    for ((rise, far), own) in rises.iter_mut().zip(far).zip(own) {
                        let seen = (far - own) * share;
                        *rise = if seen > *rise { seen } else { *rise };
                    }
                }
            }
        }
        for (direction, rises) in directions.iter().zip(rises.chunks(width)) {
            let run_squared = (2.0 * cell.as_vec2() * direction.as_vec2()).length_squared();
            visible
                .iter_mut()
                .zip(rises)
                .for_each(|(visible, rise)| *visible -= rise / (run_squared + rise * rise).sqrt() / 8.0);
        }
    });
    visible
}

/// Interpolates a copy at `count` points of the first copy, eastward from `start`. Outside, it is as on its border.
fn stretch(heights: &Window, copy: u32, start: IVec2, count: usize, line: &mut Vec<f32>) {
    let (Region { first, last }, scale) = (heights.region, 1.0 / (1 << copy) as f32);
    let (point, within) = (start >> copy, start & ((1 << copy) - 1));
    let [north, south] = [0, 1].map(|down| heights.row((point.y + down).clamp(first.y as i32, last.y as i32) as u32));
    let between = |x: i32| {
        let index = (x.clamp(first.x as i32, last.x as i32) - first.x as i32) as usize;
        north[index] + (south[index] - north[index]) * (within.y as f32 * scale)
    };
    line.clear();
    if copy == 0 {
        return line.extend((point.x..point.x + count as i32).map(between));
    }
    let mut west = between(point.x);
    for x in 1..=(within.x + count as i32) / (1 << copy) + 1 {
        let east = between(point.x + x);
        line.extend((0..1 << copy).map(|step: i32| west + (east - west) * (step as f32 * scale)));
        west = east;
    }
    line.drain(..within.x as usize);
}

/// From -1 in deep gullies to 1 on sharp ridges, and 0 on a plane.
pub(super) fn curvature(heights: &Field, cell: DVec2, scale: f32) -> Field {
    let mut bulge = bulge(heights, cell.as_vec2().min_element(), CURVATURE_SCALES);
    bulge.values.iter_mut().for_each(|value| *value = squashed(*value, scale));
    bulge
}

#[inline]
pub(super) fn squashed(bulge: f32, scale: f32) -> f32 {
    bulge * scale / (1.0 + (bulge * scale).powi(2)).sqrt()
}

/// The scale that suits a whole map. It leaves out the finest detail, which may be terraces.
pub(super) fn curvature_scale(heights: Field, cell: DVec2) -> f32 {
    let bulge = bulge(&{ heights }.halved(), 2.0 * cell.as_vec2().min_element(), CURVATURE_SCALES - 1);
    scale_for(sum_of_sizes(&bulge.values) / bulge.values.len() as f64)
}

pub(super) fn sum_of_sizes(bulges: &[f32]) -> f64 {
    bulges.iter().map(|value| f64::from(value.abs())).sum()
}

pub(super) fn scale_for(mean_bulge: f64) -> f32 {
    1.0 / (3.4 * mean_bulge as f32).max(0.02)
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
