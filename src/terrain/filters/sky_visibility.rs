//! Sky occlusion: horizon-based ambient occlusion, baked from the heights. It is 1 on a plain or a peak.
//!
//! Each point finds its horizon in eight directions. Further ground is looked up in ever coarser levels.

use anyhow::Result;
use glam::{DVec2, IVec2, UVec2};

use super::bytes::to_unorm;
use super::gaussian::{GaussianPyramid, LEVELS, Reach};
use crate::terrain::{LargeGrid, Region, Window};

const DIRECTIONS: [IVec2; 4] = [IVec2::X, IVec2::ONE, IVec2::Y, IVec2::new(-1, 1)];
/// Three steps of the coarsest level to the furthest point, and two for that level's blur.
pub const REACH: Reach = Reach { samples: 5 << LEVELS, alignment: 1 << LEVELS };

/// The fraction of the sky that each `wanted` sample sees.
pub fn sky_visibility(pyramid: &GaussianPyramid, cell: DVec2, wanted: Region) -> Result<LargeGrid<u8>> {
    let levels = (1..=LEVELS).take_while(|&level| level == 1 || pyramid.level(level - 1).size().max_element() > 4);
    pyramid.collect(wanted, |block| {
        // Sky light changes slowly, so every second sample will do.
        let half = block.under(pyramid.level(1).last());
        let around = |level: u32| {
            let region = Region { first: half.first >> (level - 1), last: half.last >> (level - 1) };
            pyramid.level(level).read(region.grown(3, pyramid.level(level).last()))
        };
        let copies = levels.clone().map(around).collect::<Result<Vec<_>>>()?;
        Ok(visibility(&copies, cell, half).doubled(block).map(to_unorm))
    })
}

/// For points of the first of `copies`, which are the pyramid's levels from 1 up. It works on whole rows, which the compiler turns into vector instructions.
fn visibility(copies: &[Window], cell: DVec2, wanted: Region) -> Window {
    let directions = [DIRECTIONS, DIRECTIONS.map(|direction| -direction)].concat();
    let (mut visible, width) = (Window::filled(wanted, 1.0), wanted.size().x as usize);
    let (mut rises, line) = (vec![0.0; directions.len() * width], &mut Vec::new());
    for (row, visible) in visible.values.chunks_mut(width).enumerate() {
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
                    let (far, per_step) = (&line[((direction.x + 1) * steps) as usize..], 1.0 / steps as f32);
                    for ((rise, far), own) in rises.iter_mut().zip(far).zip(own) {
                        let seen = (far - own) * per_step;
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
    }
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
