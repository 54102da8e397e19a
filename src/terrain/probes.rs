//! A lattice of samples from all over a map: what the first view and the rules are fitted to.

use glam::{UVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::filters::slopes;
use super::grid;
use crate::terrain::raster::region::Region;
use crate::terrain::raster::window::Window;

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

/// The lattice, which takes in the borders of a map whose south-east sample is `last`.
pub(super) fn places(last: UVec2) -> impl Iterator<Item = UVec2> {
    let steps = last.min(UVec2::splat(STEPS));
    grid::points(steps + 1).map(move |step| (step.as_u64vec2() * last.as_u64vec2() / steps.as_u64vec2()).as_uvec2())
}

impl Probe {
    /// The samples that a probe depends on.
    pub(super) fn reach(sample: UVec2, last: UVec2) -> Region {
        Region::at(sample).grown(2, last)
    }

    pub(super) fn new(sample: UVec2, last: UVec2, cell: Vec2, around: &Window, is_void: bool) -> Self {
        let gradient = slopes::sobel(slopes::around(last + 1, sample & !1, |at| around.at(at)), cell, 1);
        Self { sample, height: around.at(sample), slope: gradient.length().atan().to_degrees(), is_void }
    }
}
