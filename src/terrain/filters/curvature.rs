//! Curvature: from -1 in a map's deepest gullies to 1 on its sharpest ridges, and 0 on a plane.
//!
//! It is the sum of the bands of a Laplacian pyramid, each divided by its own spacing, and then softly clamped.

use anyhow::Result;
use glam::DVec2;

use super::bytes::to_signed;
use super::gaussian::{GaussianPyramid, Reach, upsampled};
use crate::terrain::{LargeGrid, ReadGrid, Region, Window};

const BANDS: u32 = 5;
/// Each band looks two of its steps out on the way down, and two on the way up.
pub const REACH: Reach = Reach { samples: 4 << BANDS, alignment: 1 << BANDS };

/// The curvature of the `wanted` samples. `scale` is from [`fit_scale`].
pub fn curvature(pyramid: &GaussianPyramid, cell: DVec2, scale: f32, wanted: Region) -> Result<LargeGrid<u8>> {
    let coarser = coarse_bands(pyramid, cell)?;
    let soft_clamp = |sum: f32| sum * scale / (1.0 + (sum * scale).powi(2)).sqrt();
    pyramid.collect(wanted, |block| {
        let sum = band(pyramid, cell, 0, block)?.zip(&upsampled(&coarser, block)?, |band, coarser| band + coarser);
        Ok(sum.map(|sum| to_signed(soft_clamp(sum))))
    })
}

/// The scale that suits a whole map. It leaves out the finest band, which may be terraces.
pub fn fit_scale(pyramid: &GaussianPyramid, cell: DVec2) -> Result<f32> {
    let bands = coarse_bands(pyramid, cell)?;
    let sums = bands.scan(|run| run.iter().map(|value| f64::from(value.abs())).sum::<f64>())?;
    let mean = sums.iter().sum::<f64>() / bands.region().count() as f64;
    Ok(1.0 / (3.4 * mean as f32).max(0.02))
}

/// The sum of all bands but the finest, at the points of level 1.
fn coarse_bands(pyramid: &GaussianPyramid, cell: DVec2) -> Result<LargeGrid> {
    let zeros = LargeGrid::new(pyramid.level(BANDS).size(), None)?;
    pyramid.collapse(BANDS, zeros, |level, block| band(pyramid, cell, level, block))
}

/// What one level has and the next lacks, divided by the level's spacing.
fn band(pyramid: &GaussianPyramid, cell: DVec2, level: u32, block: Region) -> Result<Window> {
    let spacing = cell.as_vec2().min_element() * (1 << level) as f32;
    let blurred = upsampled(pyramid.level(level + 1), block)?;
    Ok(pyramid.level(level).read(block)?.zip(&blurred, |height, blurred| (height - blurred) / spacing))
}
