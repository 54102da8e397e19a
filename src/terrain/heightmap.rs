//! A grid of heights in metres.

use anyhow::{Result, ensure};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::field::Field;
use super::frustum::Aabb;
use super::{grid, voids};

/// The most samples that a heightmap may have: a little more than 32769².
pub const MAX_SAMPLES: u64 = 1_100_000_000;

/// Larger heights and sides are mistakes, and would overflow when squared in a shader.
const MAX_METRES: f64 = 1e12;
const MIN_CELL_METRES: f64 = 1e-6;

/// Checks a size before anything is allocated for it.
pub fn check_size(cols: u64, rows: u64) -> Result<UVec2> {
    ensure!(cols >= 2 && rows >= 2, "it has {cols}x{rows} samples, and a terrain needs at least 2x2");
    ensure!(
        cols.saturating_mul(rows) <= MAX_SAMPLES,
        "it has {cols}x{rows} samples, and the limit is {MAX_SAMPLES} in all; crop it or scale it down"
    );
    Ok(UVec2::new(cols as u32, rows as u32))
}

/// The lowest and highest of some heights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span {
    /// The lowest.
    pub low: f32,
    /// The highest.
    pub high: f32,
}

impl Span {
    /// The span of no heights.
    pub const EMPTY: Self = Self { low: f32::INFINITY, high: f32::NEG_INFINITY };

    /// The span of those that are not NaN.
    pub fn of(heights: &[f32]) -> Self {
        heights.iter().fold(Self::EMPTY, |span, &height| span.union(Self { low: height, high: height }))
    }

    /// The least span that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }
}

/// Heights in metres, row by row from the north-west corner. All are finite: voids are filled.
#[derive(Clone, Debug)]
pub struct Heightmap {
    size: UVec2,
    cell: DVec2,
    heights: Vec<f32>,
    /// Empty if there are none.
    is_void: Vec<bool>,
    span: Span,
    step: f32,
}

impl Heightmap {
    /// `size` counts samples, and `cell` is the distance between them in metres, eastward and southward.
    ///
    /// A height that is NaN is a void: it is remembered as one, and filled smoothly from the samples around it.
    pub fn new(size: UVec2, cell: DVec2, mut heights: Vec<f32>) -> Result<Self> {
        check_size(size.x.into(), size.y.into())?;
        let count = heights.len();
        ensure!(count as u64 == size.as_u64vec2().element_product(), "{count} heights do not fill {size} samples");
        ensure!(
            cell.cmpge(DVec2::splat(MIN_CELL_METRES)).all() && (cell * size.as_dvec2()).max_element() <= MAX_METRES,
            "cells of {:e} by {:e} m are too small or too large; give their size with --cell-size",
            cell.x,
            cell.y
        );
        let span = Span::of(&heights);
        ensure!(span != Span::EMPTY, "none of its heights is a number");
        ensure!(
            span.high.max(-span.low) <= MAX_METRES as f32,
            "it has heights beyond {MAX_METRES:e} m; check the file's type and the height scale"
        );
        let is_void = voids::fill(size, &mut heights);
        // Rounding can take a filled height a hair beyond the data.
        let span = if is_void.is_empty() { span } else { Span::of(&heights) };
        Ok(Self { size, cell, heights, is_void, span, step: 0.0 })
    }

    /// A heightmap whose sample (col, row) is `height(col, row)`.
    pub fn from_fn(size: UVec2, cell: DVec2, mut height: impl FnMut(UVec2) -> f32) -> Result<Self> {
        check_size(size.x.into(), size.y.into())?;
        Self::new(size, cell, grid::points(size).map(&mut height).collect())
    }

    /// Records that its heights were rounded to multiples of so many metres.
    pub fn with_step(self, step: f32) -> Self {
        Self { step, ..self }
    }

    /// What its heights were rounded to, or 0.
    pub fn step(&self) -> f32 {
        self.step
    }

    /// A copy of its heights.
    pub fn field(&self) -> Field {
        Field { size: self.size, values: self.heights.clone() }
    }

    /// Samples across and down.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The south-east sample, which is also the number of cells across and down.
    pub fn last(&self) -> UVec2 {
        self.size - 1
    }

    /// A cell's width and depth, in metres.
    pub fn cell(&self) -> DVec2 {
        self.cell
    }

    /// The whole map's width and depth, in metres.
    pub fn extent(&self) -> DVec2 {
        self.last().as_dvec2() * self.cell
    }

    /// The lowest and highest height.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The box that holds the whole terrain.
    pub fn bounds(&self) -> Aabb {
        Aabb::over(DVec2::ZERO, self.extent(), self.span)
    }

    /// Every height, row by row.
    pub fn heights(&self) -> &[f32] {
        &self.heights
    }

    /// One row, from west to east.
    pub fn row(&self, row: u32) -> &[f32] {
        &self.heights[row as usize * self.size.x as usize..][..self.size.x as usize]
    }

    /// The height of one sample.
    pub fn height(&self, sample: UVec2) -> f32 {
        self.row(sample.y)[sample.x as usize]
    }

    /// Whether the source had no data for a sample.
    pub fn is_void(&self, sample: UVec2) -> bool {
        self.is_void.get(sample.y as usize * self.size.x as usize + sample.x as usize) == Some(&true)
    }

    /// The number of such samples.
    pub fn void_count(&self) -> usize {
        self.is_void.iter().filter(|&&is_void| is_void).count()
    }

    /// Where a sample stands.
    pub fn position(&self, sample: UVec2) -> DVec3 {
        let ground = sample.as_dvec2() * self.cell;
        DVec3::new(ground.x, self.height(sample).into(), ground.y)
    }

    /// The height of the full-resolution triangles at a point given in samples, which is clamped to the map.
    pub fn surface(&self, point: DVec2) -> f64 {
        let (corners, within) = self.cell_at(point);
        grid::interpolate(corners, within)
    }

    /// The heights of the corners of the cell that such a point is in, and where in the cell it is.
    pub fn cell_at(&self, point: DVec2) -> ([f64; 4], DVec2) {
        let point = point.clamp(DVec2::ZERO, self.last().as_dvec2());
        let cell = point.as_uvec2().min(self.last() - 1);
        (grid::CORNERS.map(|corner| self.height(cell + corner).into()), point - cell.as_dvec2())
    }

    /// The height of the ground straight under or over a point, if the map reaches there.
    pub fn ground_under(&self, point: DVec3) -> Option<f64> {
        let is_over_map = point.xz().cmpge(DVec2::ZERO).all() && point.xz().cmple(self.extent()).all();
        is_over_map.then(|| self.surface(point.xz() / self.cell))
    }

    /// The box that holds the samples from `first` to `last`, inclusive.
    pub fn bounds_of(&self, first: UVec2, last: UVec2) -> Aabb {
        Aabb::over(first.as_dvec2() * self.cell, last.as_dvec2() * self.cell, self.span_in(first, last))
    }

    /// The span of the samples from `first` to `last`, inclusive.
    pub(super) fn span_in(&self, first: UVec2, last: UVec2) -> Span {
        let rows = (first.y..=last.y).map(|row| Span::of(&self.row(row)[first.x as usize..=last.x as usize]));
        rows.fold(Span::EMPTY, Span::union)
    }
}
