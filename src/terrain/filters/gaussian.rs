//! A Gaussian pyramid of heights. The landform's filters reach hundreds of samples, but only by way of its coarse
//! levels. So they work block by block with a margin of a few points, in memory or on disk.

use std::path::Path;

use anyhow::Result;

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
            Ok(fine.read(region.doubled(fine.last()).grown(2, fine.last()))?.halved().cut(region))
        };
        Ok(Self { heights, coarser: Mipmap::of(heights, LEVELS, halved, folder)?, folder })
    }

    /// Level 0 is the heights themselves.
    pub fn level(&self, level: u32) -> &dyn ReadGrid {
        self.coarser.level(self.heights, level)
    }

    /// Collapses a Laplacian pyramid: the sum of the bands from level 1 to under `top`, and of `rest` at `top`, at the
    /// points of level 1. `band` gives a block of one level's band.
    pub fn collapse(
        &self,
        top: u32,
        rest: LargeGrid,
        band: impl Fn(u32, Region) -> Result<Window> + Sync,
    ) -> Result<LargeGrid> {
        (1..top).rev().try_fold(rest, |coarser, level| {
            let sum = |block| Ok(band(level, block)?.zip(&upsampled(&coarser, block)?, |band, coarser| band + coarser));
            LargeGrid::from_blocks(self.level(level).size(), self.folder, sum)
        })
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

/// Interpolates `coarse` at a region of the level below it.
pub fn upsampled(coarse: &dyn ReadGrid, fine: Region) -> Result<Window> {
    Ok(coarse.read(fine.under(coarse.last()))?.doubled(fine))
}
