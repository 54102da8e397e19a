//! A grid of heights in metres.

use std::sync::OnceLock;

use anyhow::{Result, ensure};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::field::Field;
use super::frustum::Aabb;
use super::georeference::Georeference;
use super::region::Region;
use super::spans::SpanTree;
use super::{grid, landform, voids};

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
    georeference: Option<Georeference>,
    curvature_scale: OnceLock<f32>,
    /// Built for the first pick or edit.
    spans: OnceLock<SpanTree>,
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
        let (curvature_scale, spans) = Default::default();
        Ok(Self { size, cell, heights, is_void, span, step: 0.0, georeference: None, curvature_scale, spans })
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

    /// Records where it lies on a map.
    pub fn with_georeference(self, georeference: Option<Georeference>) -> Self {
        Self { georeference, ..self }
    }

    /// Sets [`Self::curvature_scale`], in place of fitting it.
    pub fn with_curvature_scale(self, scale: f32) -> Self {
        Self { curvature_scale: scale.into(), ..self }
    }

    /// Marks more samples as voids, and keeps their heights as the fill.
    pub fn with_voids(self, is_void: impl Fn(UVec2) -> bool) -> Self {
        let is_void: Vec<_> = grid::points(self.size).map(|at| self.is_void(at) || is_void(at)).collect();
        Self { is_void: if is_void.contains(&true) { is_void } else { Vec::new() }, ..self }
    }

    /// Replaces the heights of a region with `height(sample, old height)`. Voids stay voids, with a new fill.
    pub fn edit(&mut self, region: Region, mut height: impl FnMut(UVec2, f32) -> f32) {
        self.prepare_for_edits();
        for sample in region.points() {
            let index = self.index(sample);
            let new = height(sample, self.heights[index]);
            if new.abs() <= MAX_METRES as f32 {
                self.heights[index] = new;
            }
        }
        if let Some(mut spans) = self.spans.take() {
            spans.update(self, region);
            self.span = spans.span(spans.top_level(), UVec2::ZERO).unwrap_or(self.span);
            self.spans = spans.into();
        }
    }

    /// Does the work that the first edit would otherwise do. What is fitted to the heights stays fixed from here on.
    pub fn prepare_for_edits(&self) {
        self.curvature_scale();
        self.spans();
    }

    /// What makes its sharpest ridges' curvature about 1. It is fitted once, so that no edit moves far-off layers.
    pub fn curvature_scale(&self) -> f32 {
        *self.curvature_scale.get_or_init(|| landform::curvature_scale(self.crop(self.region()), self.cell))
    }

    /// Where it lies on a map, if its file said so.
    pub fn georeference(&self) -> Option<&Georeference> {
        self.georeference.as_ref()
    }

    /// What its heights were rounded to, or 0.
    pub fn step(&self) -> f32 {
        self.step
    }

    /// A copy of some of its heights.
    pub fn crop(&self, Region { first, last }: Region) -> Field {
        let rows: Vec<_> = (first.y..=last.y).map(|row| &self.row(row)[first.x as usize..=last.x as usize]).collect();
        Field { size: last - first + 1, values: rows.concat() }
    }

    /// All of its samples.
    pub fn region(&self) -> Region {
        Region::up_to(self.last())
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

    /// A sample's place among them.
    #[inline]
    pub fn index(&self, sample: UVec2) -> usize {
        sample.y as usize * self.size.x as usize + sample.x as usize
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
        self.is_void.get(self.index(sample)) == Some(&true)
    }

    /// Whether there are any.
    pub fn has_voids(&self) -> bool {
        !self.is_void.is_empty()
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

    pub(super) fn spans(&self) -> &SpanTree {
        self.spans.get_or_init(|| SpanTree::new(self))
    }

    /// The span of the samples from `first` to `last`, inclusive.
    pub(super) fn span_in(&self, first: UVec2, last: UVec2) -> Span {
        let rows = (first.y..=last.y).map(|row| Span::of(&self.row(row)[first.x as usize..=last.x as usize]));
        rows.fold(Span::EMPTY, Span::union)
    }
}
