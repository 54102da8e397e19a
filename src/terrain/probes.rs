//! A lattice of samples from all over a map: what the first view and the rules are fitted to.

use anyhow::Result;
use glam::{DVec2, UVec2};
use serde::{Deserialize, Serialize};

use super::filters::slopes;
use super::{LargeGrid, ReadGrid, Region, grid};

/// Steps of the lattice along a side, at most.
const STEPS: u32 = 128;

/// One sample of the lattice.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Probe {
    /// Its column and row.
    pub sample: UVec2,
    /// In metres.
    pub height: f32,
    /// In degrees from level, over two cells.
    pub slope: f32,
    /// Whether the source had no data for it.
    pub is_void: bool,
}

impl Probe {
    /// The lattice over a map, which takes in its borders.
    pub(super) fn lattice(heights: &dyn ReadGrid, voids: Option<&LargeGrid<u8>>, cell: DVec2) -> Result<Vec<Self>> {
        let (last, steps) = (heights.last(), heights.last().min(UVec2::splat(STEPS)));
        let probe = |step: UVec2| {
            let sample = (step.as_u64vec2() * last.as_u64vec2() / steps.as_u64vec2()).as_uvec2();
            let around = heights.read(Region::at(sample).grown(2, last))?;
            let gradient = slopes::sobel(slopes::around(last + 1, sample & !1, |at| around.at(at)), cell.as_vec2(), 1);
            let is_void = voids.map(|voids| voids.at(sample)).transpose()?.is_some_and(|kind| kind > 0);
            Ok(Self { sample, height: around.at(sample), slope: gradient.length().atan().to_degrees(), is_void })
        };
        grid::points(steps + 1).map(probe).collect()
    }
}
