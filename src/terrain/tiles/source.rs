//! Where tiles' values come from: computed from heights, or read from disk. All else is the same for both.

use anyhow::Result;
use glam::{DVec2, Vec2};

use super::pyramid::TilePyramid;
use crate::terrain::filters::{slopes, terraces};
use crate::terrain::{Region, Window};

/// A byte for each point of each level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    /// The fraction of the sky that a point sees.
    Sky,
    /// From 1 in the deepest gullies, by way of 128 on a plane, to 255 on the sharpest ridges.
    Curvature,
    /// What taking out the terraces adds to a height: 128 is nothing, and 127 more is one of the map's steps.
    Smoothing,
    /// The kind of [`Void`](crate::terrain::Void), or 0.
    Voids,
}

/// The shape of a source's tiles.
#[derive(Clone, Debug)]
pub struct TileLayout {
    pub pyramid: TilePyramid,
    /// In metres.
    pub cell: DVec2,
    /// What the heights were rounded to.
    pub step: f32,
}

/// Gives any region of any level of the tile pyramid, in that level's own points.
pub trait TileSource: Send + Sync {
    /// Its levels and its scale.
    fn layout(&self) -> &TileLayout;

    /// In metres.
    fn heights(&self, level: u32, region: Region) -> Result<Window>;

    /// The slopes of a level above the finest, as `R16G16_SFLOAT` texels.
    fn coarse_slopes(&self, level: u32, region: Region) -> Result<Window<u32>>;

    /// `None` if the terrain has no such channel.
    fn channel(&self, channel: Channel, level: u32, region: Region) -> Result<Option<Window<u8>>>;

    /// The heights that the light sees: without terraces, which would have slopes and shadows of their own.
    fn smooth_heights(&self, level: u32, region: Region) -> Result<Window> {
        let smoothing = self.channel(Channel::Smoothing, level, region)?;
        Ok(terraces::smoothed(self.heights(level, region)?, smoothing, self.layout().step))
    }

    /// ∂h/∂x and ∂h/∂z at full resolution.
    fn slopes(&self, samples: Region) -> Result<Window<Vec2>> {
        let TileLayout { pyramid, cell, .. } = self.layout();
        let smooth = (pyramid.levels()[0].last + 1, |region| self.smooth_heights(0, region));
        slopes::gradients(&smooth, cell.as_vec2(), samples)
    }
}
