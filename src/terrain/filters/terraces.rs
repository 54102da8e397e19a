//! Takes the terraces out of heights that were rounded to few levels, by a local Wiener filter on each band of a
//! Laplacian pyramid. Only the light uses the result.
//!
//! Rounding adds a known, small amount of noise. So at each scale, detail is kept where it is stronger than that noise
//! could be, and dropped where it is not: cliffs stay sharp, and a staircase becomes the slope that it stands for.

use anyhow::Result;
use glam::{DVec2, UVec2};

use super::bytes::to_signed;
use super::gaussian::{GaussianPyramid, LEVELS, Reach, upsampled};
use crate::terrain::{LargeGrid, ReadGrid, Region, Span, Window};

/// The most that rounding puts into one band, as a root mean square in steps.
const NOISE: f32 = 0.3;
/// Each band looks 2 of its steps out on the way down, 2 on the way up, and 4 for its strength. Terraces that are
/// wider than the coarsest band are taken for real plains.
pub const REACH: Reach = Reach { samples: 6 << LEVELS, alignment: 1 << LEVELS };
const MIN_POINTS: u32 = 4;

/// A step under a 200th of a cell tilts nothing visibly, and a map of a few levels is meant to be steps.
pub fn are_visible(size: UVec2, cell: DVec2, step: f32, span: Span) -> bool {
    size.min_element() >= MIN_POINTS
        && f64::from(step) >= cell.min_element() / 200.0
        && span.high - span.low >= 16.0 * step
}

/// What to add to each `wanted` height, from -1 to 1 steps.
pub fn smoothing(pyramid: &GaussianPyramid, step: f32, wanted: Region) -> Result<LargeGrid<u8>> {
    let top = (1..LEVELS).find(|&level| pyramid.level(level).size().min_element() < MIN_POINTS).unwrap_or(LEVELS);
    let coarsest =
        LargeGrid::from_blocks(pyramid.level(top).size(), pyramid.folder, |block| pyramid.level(top).read(block))?;
    let denoised = pyramid.collapse(top, coarsest, |level, block| shrunk_band(pyramid.level(level), step, block))?;
    pyramid.collect(wanted, |block| {
        let smooth =
            shrunk_band(pyramid.level(0), step, block)?.zip(&upsampled(&denoised, block)?, |band, rest| band + rest);
        let in_steps = |smooth: f32, height: f32| ((smooth - height) / step).clamp(-1.0, 1.0);
        Ok(smooth.zip(&pyramid.level(0).read(block)?, in_steps).map(to_signed))
    })
}

/// Heights with their [`smoothing`] added, if they have any.
pub fn smoothed(heights: Window, smoothing: Option<Window<u8>>, step: f32) -> Window {
    let Some(smoothing) = smoothing else { return heights };
    heights.zip(&smoothing, |height, byte| height + (f32::from(byte) - 128.0) * (step / 127.0))
}

/// What halving a level loses, less what may be noise.
fn shrunk_band(heights: &dyn ReadGrid, step: f32, block: Region) -> Result<Window> {
    let around = heights.read(block.grown(8, heights.last()))?;
    let band = around.halved().doubled(around.region).zip(&around, |blurred, height| height - blurred);
    let (power, noise) = (band.map(|value| value * value).halved().doubled(block), (NOISE * step).powi(2));
    Ok(band.cut(block).zip(&power, |band, power| band * (1.0 - noise / power.max(noise))))
}
