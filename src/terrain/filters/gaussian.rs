//! A Gaussian pyramid of heights. The landform's filters reach hundreds of samples, but only by way of its coarse
//! levels. So they work block by block with a margin of a few points, in memory or on disk.

use std::path::Path;

use anyhow::Result;
use glam::UVec2;

use crate::terrain::{LargeGrid, Mipmap, ReadGrid, Region, Window};

/// Levels above the heights themselves.
pub const LEVELS: u32 = 7;

/// How far a filter looks.
#[derive(Clone, Copy)]
pub struct Reach {
    pub samples: u32,
    /// The step of its coarsest level. A window starts on a multiple, so that its levels are parts of the map's.
    pub alignment: u32,
}

pub struct GaussianPyramid<'a> {
    heights: &'a dyn ReadGrid,
    coarser: Mipmap<f32>,
    /// Where its levels and its filters' results go, if not to memory.
    pub folder: Option<&'a Path>,
}

impl<'a> GaussianPyramid<'a> {
    pub fn new(heights: &'a dyn ReadGrid, folder: Option<&'a Path>) -> Result<Self> {
        let halved = |fine: &dyn ReadGrid, _, region: Region| {
            let around = with_even_margin(region.doubled(fine.last()), 2, fine.last());
            Ok(Window::new(around.first / 2, fine.read(around)?.into_field().halved()).into_part(region))
        };
        Ok(Self { heights, coarser: Mipmap::of(heights, LEVELS, halved, folder)?, folder })
    }

    /// Level 0 is the heights themselves.
    pub fn level(&self, level: u32) -> &dyn ReadGrid {
        self.coarser.level(self.heights, level)
    }

    /// Runs a filter over the blocks of `wanted`. The result's first point is that of `wanted`.
    pub fn collect(
        &self,
        wanted: Region,
        filter: impl Fn(Region) -> Result<Window<u8>> + Sync,
    ) -> Result<LargeGrid<u8>> {
        LargeGrid::from_blocks(wanted.size(), self.folder, |block| {
            Ok(filter(block.moved_to(wanted.first + block.first))?.moved_to(block.first))
        })
    }
}

/// A grown region that starts on an even point, so that its half is part of the whole grid's half.
pub fn with_even_margin(region: Region, margin: u32, last: UVec2) -> Region {
    let grown = region.grown(margin, last);
    Region { first: grown.first & !1, ..grown }
}

/// Interpolates `coarse` at a region of the level below it.
pub fn upsampled(coarse: &dyn ReadGrid, fine: Region) -> Result<Window> {
    Ok(coarse.read(fine.under(coarse.last()))?.doubled(fine))
}
