//! Hydraulic erosion by rivers. All rain runs off the map, and each stream cuts down by its slope and the root of the
//! area that it drains: the stream-power law, solved implicitly as Braun and Willett do.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f32::consts::SQRT_2;

use glam::{IVec2, UVec2};
use rayon::prelude::*;

use crate::terrain::{Noise, Window, grid};

/// The eight steps to a neighbour, and their lengths in cells.
pub(super) const NEIGHBOURS: [(IVec2, f32); 8] = [
    (IVec2::new(1, 0), 1.0),
    (IVec2::new(-1, 0), 1.0),
    (IVec2::new(0, 1), 1.0),
    (IVec2::new(0, -1), 1.0),
    (IVec2::new(1, 1), SQRT_2),
    (IVec2::new(-1, 1), SQRT_2),
    (IVec2::new(1, -1), SQRT_2),
    (IVec2::new(-1, -1), SQRT_2),
];

/// The slope that a filled hollow is left with, so that water crosses it.
const LEAST_SLOPE: f32 = 0.004;

/// One step of erosion. Hollows come back only slowly, so they need not be filled in every one.
pub(super) fn cut(heights: &mut Window, cell: f32, strength: f32, chance: &Noise, fill_hollows: bool) {
    if fill_hollows {
        fill(heights, cell);
    }
    let width = heights.region.size().x;
    let point = |index: u32| UVec2::new(index % width, index / width);
    let receivers: Vec<_> =
        (0..heights.values.len() as u32).into_par_iter().map(|index| receiver(heights, point(index), chance)).collect();
    let mut order: Vec<_> =
        (0..).zip(&heights.values).map(|(index, &height): (u32, _)| (ordered(height), index)).collect();
    order.par_sort_unstable();

    // In cells. A sample's receiver is lower, so from the top down each has all its water before it passes that on.
    let mut areas = vec![1.0_f32; order.len()];
    for &(_, index) in order.iter().rev() {
        if let Some((receiver, _)) = receivers[index as usize] {
            areas[receiver as usize] += areas[index as usize];
        }
    }
    for &(_, index) in &order {
        let (height, power) = (heights.values[index as usize], strength * areas[index as usize].sqrt());
        heights.values[index as usize] = match receivers[index as usize] {
            Some((receiver, distance)) => {
                let floor = heights.values[receiver as usize] + LEAST_SLOPE * distance * cell;
                (height + power / distance * floor) / (1.0 + power / distance)
            }
            // A river that leaves by the south border reaches the plain. The others drain to a distant, lower one.
            None if is_border(heights.region.size(), point(index)) => {
                let reach = 1.0 + 0.6 * (heights.region.size().y - 1 - point(index).y) as f32;
                height / (1.0 + power / reach.sqrt())
            }
            None => height,
        };
    }
}

/// A lower neighbour, and the distance to it. Chance has a say, or streams would run only in the grid's eight directions.
fn receiver(heights: &Window, at: UVec2, chance: &Noise) -> Option<(u32, f32)> {
    let (size, height) = (heights.region.size(), heights.at(at));
    // A loop, because the compiler did not inline `array::map` here, and this runs for every sample in every erosion step.
    let mut falls = [0.0; NEIGHBOURS.len()];
    for (fall, (step, distance)) in falls.iter_mut().zip(NEIGHBOURS) {
        let to = at.wrapping_add_signed(step);
        let slope = if to.x < size.x && to.y < size.y { (height - heights.at(to)).max(0.0) / distance } else { 0.0 };
        *fall = slope * slope;
    }
    let mut left = chance.random(at.as_ivec2()).x * 0.999 * falls.iter().sum::<f32>();
    let (_, (step, distance)) = falls.into_iter().zip(NEIGHBOURS).find(|(fall, _)| {
        left -= fall;
        left < 0.0
    })?;
    let to = at.wrapping_add_signed(step);
    Some((to.y * size.x + to.x, distance))
}

/// Raises every hollow to its rim, by flooding inward from the border, lowest first.
fn fill(heights: &mut Window, cell: f32) {
    let (all, size) = (heights.region, heights.region.size());
    let mut is_reached: Vec<_> = grid::points(size).map(|at| is_border(size, at)).collect();
    let border = grid::points(size).filter(|&at| is_border(size, at));
    let mut shore: BinaryHeap<_> =
        border.map(|at| Reverse((ordered(heights.at(at)), at.as_u16vec2().to_array()))).collect();
    while let Some(Reverse((_, [x, y]))) = shore.pop() {
        let at = UVec2::new(x.into(), y.into());
        for (step, distance) in NEIGHBOURS {
            let next = at.wrapping_add_signed(step);
            if next.cmplt(size).all() && !std::mem::replace(&mut is_reached[all.index(next)], true) {
                heights.values[all.index(next)] = heights.at(next).max(heights.at(at) + LEAST_SLOPE * distance * cell);
                shore.push(Reverse((ordered(heights.at(next)), next.as_u16vec2().to_array())));
            }
        }
    }
}

fn is_border(size: UVec2, at: UVec2) -> bool {
    at.min_element() == 0 || (at + 1).cmpeq(size).any()
}

/// An integer that sorts as the height does.
fn ordered(height: f32) -> i32 {
    let bits = height.to_bits().cast_signed();
    if bits < 0 { bits ^ i32::MAX } else { bits }
}
