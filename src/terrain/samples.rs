//! Heights in memory, of a whole map or of part of one: what errors are measured on.

use glam::{DVec2, UVec2};

use super::{Window, grid};
use crate::terrain::raster::region::Region;
use crate::terrain::raster::span::Span;

#[derive(Clone, Copy)]
pub struct Samples<'a> {
    pub region: Region,
    pub heights: &'a [f32],
    /// The whole map's south-east sample.
    pub last: UVec2,
}

impl<'a> Samples<'a> {
    pub fn of(heights: &'a Window, last: UVec2) -> Self {
        Self { region: heights.region, heights: &heights.values, last }
    }

    #[inline]
    pub fn height(&self, sample: UVec2) -> f32 {
        self.heights[self.region.index(sample)]
    }

    /// So many heights eastward from a sample.
    #[inline]
    pub fn run(&self, first: UVec2, count: u32) -> &[f32] {
        &self.heights[self.region.index(first)..][..count as usize]
    }

    /// As [`Heightmap::surface`](super::Heightmap::surface).
    #[inline]
    pub fn surface(&self, point: DVec2) -> f64 {
        let cell = point.as_uvec2().clamp(self.region.first, self.region.last - 1);
        let (north, south) = (self.run(cell, 2), self.run(cell + UVec2::Y, 2));
        grid::interpolate([north[0].into(), north[1].into(), south[0].into(), south[1].into()], point - cell.as_dvec2())
    }

    /// The span of the samples from `first` to `last`, inclusive.
    pub fn span_in(&self, first: UVec2, last: UVec2) -> Span {
        let rows = Region { first, last }.runs_in(self.region).map(|run| Span::of(&self.heights[run]));
        rows.fold(Span::EMPTY, Span::union)
    }
}
