//! [`LitSurface`](crate::terrain::LitSurface) for heights on disk.
//!
//! Its filters reach hundreds of samples, but only by way of ever coarser copies. With those copies in sheets, a block
//! needs a margin of a few points in each.

use std::path::Path;

use anyhow::Result;
use glam::{DVec2, UVec2};
use parking_lot::Mutex;

use super::sheet::Sheet;
use super::workers::{BLOCK, in_blocks};
use crate::terrain::landform::{self, CURVATURE_SCALES};
use crate::terrain::{Region, Span, Window, lit, terraces};

/// Reads part of a grid that may never exist whole.
type Reader<'a> = &'a (dyn Fn(Region) -> Result<Window> + Sync);

/// The coarse copies of one map's heights.
pub struct LitSheets<'a> {
    heights: &'a Sheet,
    cell: DVec2,
    step: f32,
    smoothing: Option<Sheet<u8>>,
    /// Of the smoothed heights, from half size down.
    halves: Vec<Sheet>,
    /// That of the first half.
    bulge: Sheet,
    /// See [`Heightmap::curvature_scale`](crate::terrain::Heightmap::curvature_scale).
    pub curvature_scale: f32,
}

impl<'a> LitSheets<'a> {
    /// Makes them in `folder`. `step` is what the heights were rounded to, or 0 to leave their terraces in.
    pub fn new(heights: &'a Sheet, cell: DVec2, step: f32, span: Span, folder: &Path) -> Result<Self> {
        let (size, spacing) = (heights.size(), 2.0 * cell.as_vec2().min_element());
        let half = halved(size, &|region| heights.read(region), folder)?;
        let own_bulge = bulge(&half, spacing, CURVATURE_SCALES - 1, folder)?;
        let sum = Mutex::new(0.0);
        in_blocks(half.size(), BLOCK, |region| {
            let part = landform::sum_of_sizes(&own_bulge.read(region)?.values);
            *sum.lock() += part;
            Ok(())
        })?;
        let curvature_scale = landform::scale_for(sum.into_inner() / half.region().count() as f64);

        let mut lit =
            Self { heights, cell, step, smoothing: None, halves: vec![half], bulge: own_bulge, curvature_scale };
        if terraces::are_visible(step, span, cell) && terraces::can_denoise(size) {
            let smooth_half = denoised(lit.halves.remove(0), step, terraces::SCALES - 1, folder)?;
            lit.smoothing = Some(Sheet::from_blocks(size, Some(folder), |region| {
                let smooth = with_detail(heights, &smooth_half, step, region)?;
                Ok(smooth
                    .zip(&heights.read(region)?, |smooth, height| terraces::in_steps(smooth, height, step))
                    .map(lit::signed))
            })?);
            lit.halves = vec![halved(size, &|region| lit.heights(region), folder)?];
            lit.bulge = bulge(&lit.halves[0], spacing, CURVATURE_SCALES - 1, folder)?;
        }
        while let Some(last) = lit.halves.last().filter(|last| landform::looks_further(lit.halves.len(), last.size())) {
            let half = halved(last.size(), &|region| last.read(region), folder)?;
            lit.halves.push(half);
        }
        Ok(lit)
    }

    /// Whether it takes terraces out.
    pub fn smooths(&self) -> bool {
        self.smoothing.is_some()
    }

    /// The heights that the light sees.
    pub fn heights(&self, region: Region) -> Result<Window> {
        let heights = self.heights.read(region)?;
        let Some(smoothing) = &self.smoothing else { return Ok(heights) };
        Ok(heights.zip(&smoothing.read(region)?, |height, byte| lit::smoothed(height, byte, self.step)))
    }

    /// Texels of the light tiles, with nothing in the first channel.
    pub fn light(&self, region: Region) -> Result<Window<[u8; 4]>> {
        let (half, spacing) = (&self.halves[0], self.cell.as_vec2().min_element());
        let wanted = region.under(half.last());
        let read = |(level, sheet): (u32, &Sheet)| sheet.read(landform::horizon_reach(wanted, level, sheet.last()));
        let around = (0..).zip(&self.halves).map(read).collect::<Result<Vec<_>>>()?;
        let sky = landform::visibility(&around, self.cell, wanted).doubled(region);
        let bulge = bulge_in(self.heights(region)?, half, Some(&self.bulge), spacing)?;
        let smoothing =
            self.smoothing.as_ref().map_or(Ok(Window::filled(region, lit::signed(0.0))), |sheet| sheet.read(region))?;

        let texel = |((&sky, &bulge), &smoothing): ((&f32, &f32), &u8)| {
            let curvature = landform::squashed(bulge, self.curvature_scale);
            [0, lit::unsigned(sky), lit::signed(curvature), smoothing]
        };
        Ok(Window { region, values: sky.values.iter().zip(&bulge.values).zip(&smoothing.values).map(texel).collect() })
    }
}

/// A margin for halving that starts on an even point, so that its half is part of the whole grid's.
fn padded(region: Region, margin: u32, last: UVec2) -> Region {
    let grown = region.grown(margin, last);
    Region { first: grown.first & !1, ..grown }
}

fn halved(size: UVec2, read: Reader, folder: &Path) -> Result<Sheet> {
    Sheet::from_blocks(size / 2 + 1, Some(folder), |region| {
        let fine = padded(region.doubled(size - 1), 2, size - 1);
        Ok(Window::new(fine.first / 2, read(fine)?.into_field().halved()).into_part(region))
    })
}

fn doubled(coarse: &Sheet, fine: Region) -> Result<Window> {
    Ok(coarse.read(fine.under(coarse.last()))?.doubled(fine))
}

fn bulge(heights: &Sheet, spacing: f32, scales: u32, folder: &Path) -> Result<Sheet> {
    let half = halved(heights.size(), &|region| heights.read(region), folder)?;
    let wider = (scales > 1).then(|| bulge(&half, 2.0 * spacing, scales - 1, folder)).transpose()?;
    Sheet::from_blocks(heights.size(), Some(folder), |region| {
        bulge_in(heights.read(region)?, &half, wider.as_ref(), spacing)
    })
}

fn bulge_in(heights: Window, half: &Sheet, wider: Option<&Sheet>, spacing: f32) -> Result<Window> {
    let region = heights.region;
    let own = heights.zip(&doubled(half, region)?, |height, smooth| (height - smooth) / spacing);
    let Some(wider) = wider else { return Ok(own) };
    Ok(own.zip(&doubled(wider, region)?, |own, wider| own + wider))
}

fn denoised(heights: Sheet, step: f32, scales: u32, folder: &Path) -> Result<Sheet> {
    if scales == 0 || !terraces::can_denoise(heights.size()) {
        return Ok(heights);
    }
    let half = halved(heights.size(), &|region| heights.read(region), folder)?;
    let smooth_half = denoised(half, step, scales - 1, folder)?;
    Sheet::from_blocks(heights.size(), Some(folder), |region| with_detail(&heights, &smooth_half, step, region))
}

fn with_detail(heights: &Sheet, smooth_half: &Sheet, step: f32, region: Region) -> Result<Window> {
    let window = padded(region, terraces::DETAIL_REACH, heights.last());
    let (detail, _) = terraces::real_detail(&heights.read(window)?.into_field(), step);
    let detail = Window::new(window.first, detail).into_part(region);
    Ok(detail.zip(&doubled(smooth_half, region)?, |detail, smooth| detail + smooth))
}
