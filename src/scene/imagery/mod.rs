//! Lays images on a terrain: a texture over the layers, and the splat maps that place them.
//!
//! An image that does not simply span the terrain is resampled once, at load, into the terrain's own grid.

mod fit;
mod warp;

use std::path::Path;

use anyhow::{Context, Result};
use glam::{DVec2, UVec2};
use image::{GrayImage, RgbaImage};

use super::ground::drape;
use crate::formats::{Channels, MAX_TEXTURE_PIXELS};
use crate::terrain::grid;
pub(super) use fit::{Fit, Footprint, remark_on_coverage};

/// The longest side of a texture that every desktop GPU takes.
const MAX_RESAMPLED_SIDE: f64 = 16384.0;
/// Resampling blurs, so a small image is enlarged as well: up to so many times, and up to so many pixels.
const MAX_ENLARGEMENT: f64 = 3.0;
const ENLARGED_PIXELS: f64 = 2048.0 * 2048.0;
/// Weights that cover little of the terrain may grow to this many pixels, however few they have.
const SPANNING_PIXELS: f64 = 4096.0 * 4096.0;

/// A colour image that lies over the layers, with its top to the north.
#[derive(Clone, Debug, PartialEq)]
pub struct DrapedImage {
    /// In sRGB. The layers show where alpha is under 255.
    pub pixels: RgbaImage,
    /// Its outer north-west corner, in samples of the terrain.
    pub corner: DVec2,
    /// Its width and height, in samples.
    pub extent: DVec2,
}

impl DrapedImage {
    /// An image that spans a terrain of so many samples; see [`drape`].
    pub fn spanning(pixels: RgbaImage, samples: UVec2) -> Self {
        let (corner, extent) = span_of(pixels.dimensions().into(), samples);
        Self { pixels, corner, extent }
    }

    /// Whether it lies just as [`Self::spanning`] would lay its pixels.
    pub fn spans(&self, samples: UVec2) -> bool {
        (self.corner, self.extent) == span_of(self.pixels.dimensions().into(), samples)
    }

    /// Whether no layer shows anywhere on a terrain of so many samples.
    pub fn hides_all(&self, samples: UVec2) -> bool {
        let slack = 1e-6 * self.extent;
        let reaches =
            self.corner.cmple(slack).all() && (self.corner + self.extent + slack).cmpge((samples - 1).as_dvec2()).all();
        reaches && self.pixels.pixels().all(|pixel| pixel[3] == 255)
    }

    /// Reads a texture, and lays it where it belongs. `bands` are counted from 1.
    pub(super) fn read(
        path: &Path,
        bands: Option<[u32; 3]>,
        footprint: &Footprint,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let (image, fit) = footprint.read(path, Channels::Colour(bands), notes)?;
        let (pixels, samples) = (image.into_rgba8(), footprint.terrain.size());
        let Some(fit) = fit else { return Ok(Self::spanning(pixels, samples)) };
        let (size, corner, extent) = if fit.is_georeferenced { fit.own_grid() } else { fit.spanning_grid() };
        let resampled = warp::resample(pixels.as_chunks().0, &fit, (size, corner, extent), warp::blend_colours)?;
        let pixels = RgbaImage::from_raw(size.x, size.y, resampled.into_flattened()).context("it is too large")?;
        let draped = Self { pixels, corner, extent };
        if fit.is_georeferenced {
            if draped.pixels.pixels().all(|pixel| pixel[3] == 0) {
                footprint.reject_empty(path, &fit)?;
            }
            notes.extend(remark_on_coverage(path, draped.coverage(samples), "the layers show"));
        }
        Ok(draped)
    }

    /// The fraction of the terrain that it has data for.
    fn coverage(&self, samples: UVec2) -> f64 {
        let size = UVec2::from(self.pixels.dimensions()).as_dvec2();
        fraction_of_terrain(samples, |point| {
            let at = (point - self.corner) / self.extent * size;
            at.min_element() >= 0.0
                && self.pixels.get_pixel_checked(at.x as u32, at.y as u32).is_some_and(|it| it[3] > 0)
        })
    }
}

impl Fit {
    /// One channel of its image, resampled to span the terrain. It is 0 where the image does not reach.
    pub(super) fn span_terrain(&self, channel: &GrayImage) -> Result<GrayImage> {
        let grid @ (size, ..) = self.spanning_grid();
        let resampled = warp::resample(channel.as_chunks().0, self, grid, warp::blend_weights)?;
        GrayImage::from_raw(size.x, size.y, resampled.into_flattened()).context("it is too large")
    }

    /// The fraction of the terrain that its image reaches.
    pub(super) fn coverage(&self) -> f64 {
        fraction_of_terrain(self.terrain.size, |point| self.to_pixel(point).is_some_and(|pixel| self.holds(pixel)))
    }

    /// The size, corner and extent of a grid over the part of the terrain that the image reaches. Where the two have the
    /// same axes, its pixels are the image's own.
    fn own_grid(&self) -> (UVec2, DVec2, DVec2) {
        let last = (self.terrain.size - 1).as_dvec2();
        let shown = (self.high.min(last) - self.low.max(DVec2::ZERO)) * self.density;
        let enlargement = (ENLARGED_PIXELS / shown.element_product()).sqrt().clamp(1.0, MAX_ENLARGEMENT);
        let density = if self.is_aligned {
            self.density
        } else {
            self.density * within_limits(shown * enlargement, f64::MAX) * enlargement
        };
        // One pixel beyond the terrain's border, for the filter there.
        let first = (-self.low * density - 1.0).floor().max(DVec2::ZERO);
        let end = ((self.high.min(last + 1.0 / density) - self.low) * density - 1e-4).ceil();
        let size = (end - first).max(DVec2::ONE);
        (size.as_uvec2(), self.low + first / density, size / density)
    }

    /// The size, corner and extent of a grid that [spans](drape) the terrain, about as fine as the image.
    fn spanning_grid(&self) -> (UVec2, DVec2, DVec2) {
        let wanted = (self.terrain.size - 1).as_dvec2() * self.density;
        let most = SPANNING_PIXELS.max(4.0 * self.part.count() as f64);
        // Coarser than the samples, its edges and the corners of its pixels would move.
        let size =
            (wanted * within_limits(wanted, most)).round().as_uvec2().max(self.terrain.size.min(UVec2::splat(1025)));
        let size = if self.density.abs_diff_eq(DVec2::ONE, 1e-6) && wanted.element_product() <= most {
            self.terrain.size
        } else {
            size
        };
        let (corner, extent) = span_of(size, self.terrain.size);
        (size, corner, extent)
    }
}

/// The factor, up to 1, that brings an image of this size within the limits for a texture and within `most` pixels.
fn within_limits(size: DVec2, most: f64) -> f64 {
    // With room for the pixels around the border.
    let size = size + 4.0;
    (most.min(MAX_TEXTURE_PIXELS as f64) / size.element_product())
        .sqrt()
        .min(MAX_RESAMPLED_SIDE / size.max_element())
        .min(1.0)
}

/// The outer corner and the extent, in samples, of an image that spans a terrain.
fn span_of(image: UVec2, samples: UVec2) -> (DVec2, DVec2) {
    let (scale, offset) = drape(image, samples);
    let extent = (samples - 1).as_dvec2() / scale;
    (-offset * extent, extent)
}

/// The fraction of a lattice of points over the terrain, in samples, that pass a test.
fn fraction_of_terrain(samples: UVec2, test: impl Fn(DVec2) -> bool) -> f64 {
    const SIDE: u32 = 100;
    let points =
        grid::points(UVec2::splat(SIDE)).map(|at| (at.as_dvec2() + 0.5) / f64::from(SIDE) * (samples - 1).as_dvec2());
    points.filter(|&point| test(point)).count() as f64 / f64::from(SIDE * SIDE)
}
