//! Holds a path's picture against another path's, and its depth against the heightmap itself.

pub mod picture;
mod rays;
pub mod references;

use glam::{DVec2, DVec3, IVec2, UVec2, Vec3Swizzles};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::terrain::{Heightmap, TILE_CELLS, grid};
use picture::Picture;

/// Two pixels are the same within this many steps of sRGB, and this fraction of their depth.
const COLOR_TOLERANCE: u8 = 2;
const DEPTH_TOLERANCE: f32 = 1e-4;
/// The fraction of pixels that may differ all the same. Where two triangles tie in depth, the later wins, and paths
/// need not draw in one order.
const TIED_FRACTION: f64 = 2e-5;
/// In pixels. Vertices snap to a sub-pixel grid, and depth is a float.
const SLACK: f64 = 0.15;
/// The fraction of pixels left out of the deviation. Rasterisers extrapolate depth on triangles that they see edge-on.
const STRAY_FRACTION: f64 = 1e-4;

/// What was measured of one path's pictures: the worst over the views.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    /// The path whose picture it must equal. A `driver` surface has none.
    pub reference: Option<String>,
    /// Pixels whose colour or depth is not the reference's.
    pub differing_pixels: usize,
    /// How far its points lie from the heightmap's, on screen.
    pub deviation_px: f64,
    /// How far its points may lie from the heightmap's.
    pub allowed_px: f64,
    /// Pixels that see through where the full surface is closed all around.
    pub holes: usize,
}

impl Proof {
    /// Measures a surface that may stray `bound` pixels. `full` is a picture of every sample.
    pub(super) fn of_surface(
        picture: &Picture,
        full: &Picture,
        terrain: &Heightmap,
        bound: f64,
        any_diagonal: bool,
    ) -> Self {
        let (deviation_px, allowed_px) = (picture.deviation(terrain, any_diagonal), bound + SLACK);
        Self { deviation_px, allowed_px, holes: picture.holes(full, allowed_px), ..Self::default() }
    }

    /// For a picture that should equal the one that `self` measured.
    pub(super) fn of_copy(&self, picture: &Picture, reference: &Picture, name: &str) -> Self {
        let differs = |index: &usize| {
            let (a, b) = (picture.depth[*index], reference.depth[*index]);
            picture.color_difference(reference, *index) > COLOR_TOLERANCE
                || (a != b && (a - b).abs() > DEPTH_TOLERANCE * a.min(b))
        };
        Self {
            reference: Some(name.to_owned()),
            differing_pixels: (0..picture.depth.len()).filter(differs).count(),
            ..self.clone()
        }
    }

    pub(super) fn worst(self, other: Self) -> Self {
        Self {
            differing_pixels: self.differing_pixels.max(other.differing_pixels),
            deviation_px: self.deviation_px.max(other.deviation_px),
            holes: self.holes.max(other.holes),
            ..other
        }
    }

    /// Why a path fails, in pictures of this size.
    pub(crate) fn fault(&self, size: UVec2) -> Option<String> {
        let allowed = allowance(size, TIED_FRACTION, 2);
        if self.differing_pixels > allowed {
            let reference = self.reference.as_deref().unwrap_or_default();
            Some(format!("{} pixels differ from those of {reference}, and {allowed} may", self.differing_pixels))
        } else if self.deviation_px > self.allowed_px {
            Some(format!("its surface strays {:.2} px, and may stray {:.2}", self.deviation_px, self.allowed_px))
        } else {
            (self.holes > allowed).then(|| format!("{} pixels see through the terrain", self.holes))
        }
    }
}

fn allowance(size: UVec2, fraction: f64, least: usize) -> usize {
    ((size.as_dvec2().element_product() * fraction) as usize).max(least)
}

impl Picture {
    /// Takes each pixel back to its point, and measures on screen from there to the true surface above or below.
    fn deviation(&self, terrain: &Heightmap, any_diagonal: bool) -> f64 {
        let (frustum, size) = (&self.frustum, self.size());
        let pixel_of = |index: usize| UVec2::new(index as u32 % size.x, index as u32 / size.x).as_dvec2() + 0.5;
        let locate = |(index, &depth): (usize, &f32)| frustum.ray(pixel_of(index)).at(depth.into());
        let error = |pixel @ (index, _): (usize, &f32)| {
            // On a cliff, a sliver of a pixel sideways is many pixels of height, so any height close by will do.
            let point = locate(pixel);
            let reach = SLACK * point.distance(frustum.eye) / frustum.focal;
            let (low, high) = heights_near(terrain, point.xz(), reach, any_diagonal);
            let on_map = point.xz().clamp(DVec2::splat(-reach), terrain.extent() + reach);
            let truth = frustum.project(DVec3::new(on_map.x, point.y.clamp(low, high), on_map.y));
            truth.map_or(f64::INFINITY, |truth| truth.distance(pixel_of(index))).min(1e6)
        };
        let mut pixels: Vec<_> = self.depth.iter().enumerate().filter(|(_, depth)| depth.is_finite()).collect();
        if terrain.stream().is_some() {
            // Tile by tile, so that each is read about once.
            pixels.sort_by_cached_key(|&pixel| {
                ((locate(pixel).xz() / terrain.cell()).as_uvec2() / TILE_CELLS).to_array()
            });
        }
        let mut errors: Vec<_> = pixels.into_par_iter().map(error).collect();
        match errors.len().checked_sub(allowance(size, STRAY_FRACTION, 12) + 1) {
            Some(place) => *errors.select_nth_unstable_by(place, f64::total_cmp).1,
            None => 0.0,
        }
    }

    /// An outline may be off by `bound` pixels, so a pixel counts only if it sees well beyond all that near it.
    fn holes(&self, full: &Self, bound: f64) -> usize {
        let (size, radius) =
            (self.size().as_ivec2(), (bound.ceil() as i32).saturating_add(1).min(self.size().max_element() as i32));
        let depth = |picture: &Self, at: IVec2| {
            let is_inside = at.cmpge(IVec2::ZERO).all() && at.cmplt(size).all();
            if is_inside { picture.depth[(at.y * size.x + at.x) as usize] } else { f32::INFINITY }
        };
        let around = |at: IVec2| {
            grid::points(UVec2::splat(2 * radius as u32 + 1)).map(move |offset| at + offset.as_ivec2() - radius)
        };
        let sees_through =
            |&at: &IVec2| std::iter::once(at).chain(around(at)).all(|near| depth(self, at) > 1.1 * depth(full, near));
        grid::points(self.size()).map(|at| at.as_ivec2()).filter(sees_through).count()
    }
}

/// The lowest and highest of the full-resolution surface within `reach` metres of a point.
fn heights_near(terrain: &Heightmap, point: DVec2, reach: f64, any_diagonal: bool) -> (f64, f64) {
    let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
    for offset in grid::points(UVec2::splat(3)) {
        let (corners, within) = terrain.cell_at((point + (offset.as_dvec2() - 1.0) * reach) / terrain.cell());
        let other = if any_diagonal { grid::interpolate_flipped } else { grid::interpolate };
        let (first, second) = (grid::interpolate(corners, within), other(corners, within));
        (low, high) = (low.min(first).min(second), high.max(first).max(second));
    }
    (low, high)
}
