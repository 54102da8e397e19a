//! All that light and rules read of the ground's shape: terrace smoothing, slopes, curvature and sky visibility.
//!
//! Each depends only on heights within a fixed reach. So after an edit, a window around the change gives the very
//! numbers that the whole map would.

use std::path::Path;

use anyhow::Result;
use glam::UVec2;

use super::gaussian::{GaussianPyramid, Reach};
use super::{curvature, sky_visibility, slopes, terraces};
use crate::terrain::raster::mipmap::ByteMipmap;
use crate::terrain::tiles::source::TileLayout;
use crate::terrain::{LargeGrid, Mipmap, ReadGrid, Region, Window};

/// The parts of a landform that cost nothing when they are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LandformOptions {
    /// Whether terraces are taken out.
    pub smooths: bool,
    /// Whether it has sky visibility.
    pub has_sky: bool,
}

/// The filters' results for one map. It does not own the heights, so its methods take them.
pub struct Landform {
    pub options: LandformOptions,
    pub curvature_scale: f32,
    pub smoothing: Option<LargeGrid<u8>>,
    pub curvature: ByteMipmap,
    pub sky: Option<ByteMipmap>,
    /// The mipmap of the smoothed heights, for the slopes of coarse levels.
    halves: Mipmap<f32>,
    layout: TileLayout,
}

impl Landform {
    /// Filters a whole map for every level of its tiles, in scratch files if there is a `folder`. With no
    /// `curvature_scale`, one is fitted to the heights.
    pub fn new(
        heights: &dyn ReadGrid,
        layout @ &TileLayout { cell, step, .. }: &TileLayout,
        curvature_scale: Option<f32>,
        options: LandformOptions,
        folder: Option<&Path>,
    ) -> Result<Self> {
        let (all, raw) = (heights.region(), GaussianPyramid::new(heights, folder)?);
        let top_level = layout.pyramid.top().level;
        let curvature_scale = curvature_scale.map_or_else(|| curvature::fit_scale(&raw, cell), Ok)?;
        let smoothing = options.smooths.then(|| terraces::smoothing(&raw, step, all)).transpose()?;
        let (curvature, sky, halves) = {
            let smooth = smoothed(heights, smoothing.as_ref(), step);
            let pyramid = if options.smooths { GaussianPyramid::new(&smooth, folder)? } else { raw };
            let sky = || ByteMipmap::new(sky_visibility::sky_visibility(&pyramid, cell, all)?, top_level);
            (
                ByteMipmap::new(curvature::curvature(&pyramid, cell, curvature_scale, all)?, top_level)?,
                options.has_sky.then(sky).transpose()?,
                Mipmap::of(&smooth, top_level.saturating_sub(1), slopes::halved, folder)?,
            )
        };
        Ok(Self { options, curvature_scale, smoothing, curvature, sky, halves, layout: layout.clone() })
    }

    /// The slopes of part of a level above the finest, as texels.
    pub fn coarse_slopes(&self, heights: &dyn ReadGrid, level: u32, points: Region) -> Result<Window<u32>> {
        let (smooth, cell) = (self.smooth(heights), self.layout.cell.as_vec2());
        Ok(slopes::mean_gradients(self.halves.level(&smooth, level - 1), cell, level, points)?.map(slopes::texel))
    }

    /// Updates slopes and curvature, which reach least far. Returns where the curvature has changed.
    pub fn update_shape(&self, heights: &dyn ReadGrid, changed: Region) -> Result<Option<Region>> {
        let smooth = self.smooth(heights);
        self.halves.update(&smooth, changed)?;
        let differs = refilter(&self.curvature.finest, &smooth, changed, curvature::REACH, |pyramid, wanted| {
            curvature::curvature(pyramid, self.layout.cell, self.curvature_scale, wanted)
        })?;
        self.curvature.update(differs)
    }

    /// Returns where the smoothing has changed. The other filters read it, so update those next.
    pub fn update_smoothing(&self, heights: &dyn ReadGrid, changed: Region) -> Result<Option<Region>> {
        let Some(smoothing) = &self.smoothing else { return Ok(None) };
        refilter(smoothing, heights, changed, terraces::REACH, |pyramid, wanted| {
            terraces::smoothing(pyramid, self.layout.step, wanted)
        })
    }

    /// Returns where the sky visibility has changed.
    pub fn update_sky(&self, heights: &dyn ReadGrid, changed: Region) -> Result<Option<Region>> {
        let Some(sky) = &self.sky else { return Ok(None) };
        let differs =
            refilter(&sky.finest, &self.smooth(heights), changed, sky_visibility::REACH, |pyramid, wanted| {
                sky_visibility::sky_visibility(pyramid, self.layout.cell, wanted)
            })?;
        sky.update(differs)
    }

    fn smooth<'a>(&'a self, heights: &'a dyn ReadGrid) -> impl ReadGrid + 'a {
        smoothed(heights, self.smoothing.as_ref(), self.layout.step)
    }
}

fn smoothed<'a>(heights: &'a dyn ReadGrid, smoothing: Option<&'a LargeGrid<u8>>, step: f32) -> impl ReadGrid + 'a {
    (heights.size(), move |region| {
        Ok(terraces::smoothed(heights.read(region)?, smoothing.map(|bytes| bytes.read(region)).transpose()?, step))
    })
}

/// Runs `filter` on a window of the heights, for all that `changed` reaches. Returns the bounds of what that changes in
/// `target`, which are much smaller than the reach.
fn refilter(
    target: &LargeGrid<u8>,
    heights: &dyn ReadGrid,
    changed: Region,
    reach: Reach,
    filter: impl FnOnce(&GaussianPyramid, Region) -> Result<LargeGrid<u8>>,
) -> Result<Option<Region>> {
    let reached = changed.grown(reach.samples, heights.last());
    let mut window = reached.grown(reach.samples, heights.last());
    window.first -= window.first % reach.alignment;
    let part = (window.size(), |region: Region| {
        Ok(heights.read(region.moved_to(window.first + region.first))?.moved_to(region.first))
    });
    let filtered = filter(&GaussianPyramid::new(&part, None)?, reached.moved_to(reached.first - window.first))?;
    let (old, new) = (target.read(reached)?, Window { region: reached, values: filtered.into_values()? });
    target.write(&new)?;

    let differences = (reached.first.y..=reached.last.y).filter(|&y| old.row(y) != new.row(y)).filter_map(|y| {
        let differs = || old.row(y).iter().zip(new.row(y)).map(|(old, new)| old != new);
        let point = |x: usize| UVec2::new(reached.first.x + x as u32, y);
        Some(Region { first: point(differs().position(|it| it)?), last: point(differs().rposition(|it| it)?) })
    });
    Ok(differences.reduce(Region::union))
}
