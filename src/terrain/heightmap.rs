//! A grid of heights in metres.

use std::sync::{Arc, OnceLock};

use anyhow::{Result, ensure};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::field::Field;
use super::frustum::Aabb;
use super::georeference::Georeference;
use super::large::{Digest, Page, Pages, Sheet};
use super::limits::{MAX_METRES, check_metres, check_size};
use super::probes::{self, Probe};
use super::region::Region;
use super::samples::Samples;
use super::span::Span;
use super::spans::SpanTree;
use super::tiles::{TILE_CELLS, TileId};
use super::voids::{Void, VoidCounts};
use super::window::Window;
use super::{grid, landform, voids};

/// Heights in metres, row by row from the north-west corner. All are finite: voids are filled.
///
/// A [streamed](Self::streamed) one reads them from disk as they are asked for, and cannot be edited.
#[derive(Clone, Debug)]
pub struct Heightmap {
    size: UVec2,
    cell: DVec2,
    heights: Vec<f32>,
    /// Each sample's [`Void`] as a byte. Empty if there are no voids.
    voids: Arc<Vec<u8>>,
    void_counts: VoidCounts,
    sea_level: Option<f32>,
    /// The tiles on disk. When set, `heights` and `voids` are empty.
    pages: Option<Arc<dyn Pages>>,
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
    pub fn new(size: UVec2, cell: DVec2, heights: Vec<f32>) -> Result<Self> {
        check_size(size.x.into(), size.y.into())?;
        let count = heights.len();
        ensure!(count as u64 == size.as_u64vec2().element_product(), "{count} heights do not fill {size} samples");
        let span = Span::of(&heights);
        check_metres(size, cell, span)?;
        let heights = Sheet::of(size, heights);
        let holes = voids::fill(&heights)?;
        let heights = heights.into_values()?;
        // Rounding can take a filled height a hair beyond the data.
        let span = if holes.is_none() { span } else { Span::of(&heights) };
        let (voids, void_counts, sea_level, pages, step, georeference, curvature_scale, spans) = Default::default();
        let map = Self {
            size,
            cell,
            heights,
            voids,
            void_counts,
            sea_level,
            pages,
            span,
            step,
            georeference,
            curvature_scale,
            spans,
        };
        holes.into_iter().try_fold(map, Self::with_voids)
    }

    /// One that holds none of its heights.
    pub fn streamed(pages: Arc<dyn Pages>) -> Self {
        let digest @ &Digest { size, cell, step, curvature_scale, void_counts, sea_level, .. } = pages.digest();
        let (span, georeference, curvature_scale) =
            (digest.span(), digest.georeference.clone(), curvature_scale.into());
        let (heights, voids, spans) = Default::default();
        Self {
            size,
            cell,
            heights,
            voids,
            void_counts,
            sea_level,
            pages: Some(pages),
            span,
            step,
            georeference,
            curvature_scale,
            spans,
        }
    }

    /// Whether it is such a one.
    pub fn is_streamed(&self) -> bool {
        self.pages.is_some()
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

    /// Sets [`Self::sea_level`].
    pub fn with_sea_level(self, sea_level: Option<f32>) -> Self {
        Self { sea_level, ..self }
    }

    /// Marks more samples as voids, and keeps their heights as the fill. `kinds` has a [`Void`] or 0 for each sample.
    pub fn with_voids(self, kinds: Sheet<u8>) -> Result<Self> {
        ensure!(kinds.size() == self.size, "{} voids do not cover {} samples", kinds.size(), self.size);
        let mut kinds = kinds.into_values()?;
        kinds.iter_mut().zip(self.voids.iter()).for_each(|(new, &old)| *new = old.max(*new));
        let kinds = Sheet::of(self.size, kinds);
        let void_counts = VoidCounts::of(&kinds)?;
        let voids = if void_counts.total() > 0 { kinds.into_values()?.into() } else { Arc::default() };
        Ok(Self { voids, void_counts, ..self })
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
            spans.update(self.samples(), region);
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

    /// [`Self::curvature_scale`], if it has been given or fitted yet.
    pub fn fixed_curvature_scale(&self) -> Option<f32> {
        self.curvature_scale.get().copied()
    }

    /// A clone that takes `heights`, which must equal its own, and so copies nothing large.
    pub(crate) fn clone_around(&self, heights: Vec<f32>) -> Self {
        Self {
            heights,
            voids: self.voids.clone(),
            pages: self.pages.clone(),
            georeference: self.georeference.clone(),
            curvature_scale: self.curvature_scale.clone(),
            spans: OnceLock::new(),
            ..*self
        }
    }

    /// Where it lies on a map, if its file said so.
    pub fn georeference(&self) -> Option<&Georeference> {
        self.georeference.as_ref()
    }

    /// The height of the water over its voids, if some of them are [sea](Void::Sea).
    pub fn sea_level(&self) -> Option<f32> {
        self.sea_level
    }

    /// What its heights were rounded to, or 0.
    pub fn step(&self) -> f32 {
        self.step
    }

    /// A copy of some of the heights that it holds.
    pub fn crop(&self, region: Region) -> Field {
        let rows: Vec<_> = region.runs_in(self.region()).map(|run| &self.heights[run]).collect();
        Field { size: region.size(), values: rows.concat() }
    }

    /// A lattice of its samples.
    pub fn probes(&self) -> Vec<Probe> {
        let probe = |sample| {
            let around = Window::from_fn(Probe::reach(sample, self.last()), |at| self.height(at));
            Probe::new(sample, self.last(), self.cell.as_vec2(), &around, self.is_void(sample))
        };
        self.digest().map_or_else(|| probes::places(self.last()).map(probe).collect(), |digest| digest.probes.clone())
    }

    /// Tells its heights from others.
    pub fn checksum(&self) -> u32 {
        let of_own =
            || self.heights.iter().fold(0_u32, |sum, height| sum.wrapping_mul(31).wrapping_add(height.to_bits()));
        self.digest().map_or_else(of_own, |digest| digest.checksum)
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

    /// Every height that it holds, row by row.
    pub fn heights(&self) -> &[f32] {
        &self.heights
    }

    /// A sample's place among them.
    #[inline]
    pub fn index(&self, sample: UVec2) -> usize {
        sample.y as usize * self.size.x as usize + sample.x as usize
    }

    /// The height of one sample. Where a streamed map lacks the page, it is the lowest that there is.
    #[inline]
    pub fn height(&self, sample: UVec2) -> f32 {
        self.heights.get(self.index(sample)).copied().unwrap_or_else(|| self.paged_height(sample))
    }

    /// What a sample stands for, if the source had no data for it.
    pub fn void_at(&self, sample: UVec2) -> Option<Void> {
        let paged = || self.has_voids().then(|| Some(self.page_at(sample)?.light.at(sample)[0]))?;
        Void::from_byte(self.voids.get(self.index(sample)).copied().or_else(paged)?)
    }

    /// Whether the source had no data for a sample.
    pub fn is_void(&self, sample: UVec2) -> bool {
        self.void_at(sample).is_some()
    }

    /// Whether the source had no data for some samples.
    pub fn has_voids(&self) -> bool {
        self.void_counts.total() > 0
    }

    /// The number of its voids of each kind.
    pub fn void_counts(&self) -> VoidCounts {
        self.void_counts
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
        let page = self.page_at(cell);
        let height = |sample| page.as_ref().map_or_else(|| self.height(sample), |page| page.heights.at(sample));
        (grid::CORNERS.map(|corner| height(cell + corner).into()), point - cell.as_dvec2())
    }

    /// Whether the map reaches under or over a point.
    pub fn covers(&self, point: DVec3) -> bool {
        point.xz().cmpge(DVec2::ZERO).all() && point.xz().cmple(self.extent()).all()
    }

    /// The height of the ground straight under or over a point, if the map reaches there and does not lack the page.
    pub fn ground_under(&self, point: DVec3) -> Option<f64> {
        let place = point.xz() / self.cell;
        let is_known = || !self.is_streamed() || self.page_at(place.as_uvec2()).is_some();
        (self.covers(point) && is_known()).then(|| self.surface(place))
    }

    /// The box that holds the samples from `first` to `last`, inclusive, in a map that is in memory.
    pub fn bounds_of(&self, first: UVec2, last: UVec2) -> Aabb {
        Aabb::over(first.as_dvec2() * self.cell, last.as_dvec2() * self.cell, self.samples().span_in(first, last))
    }

    /// The box that holds a tile of a streamed map.
    pub fn tile_bounds(&self, tile: TileId) -> Aabb {
        let (spans, level) = (self.spans(), tile.level as usize);
        let Region { first, last } = spans.samples(level, tile.at);
        Aabb::over(
            first.as_dvec2() * self.cell,
            last.as_dvec2() * self.cell,
            spans.span(level, tile.at).unwrap_or(self.span),
        )
    }

    pub(super) fn spans(&self) -> &SpanTree {
        self.spans.get_or_init(|| match self.digest() {
            Some(digest) => SpanTree::of_tiles(self.region(), &digest.tile_spans),
            None => SpanTree::new(self.samples(), self.region()),
        })
    }

    /// Those within one of a streamed map's finest tiles.
    pub(super) fn spans_of(&self, tile: UVec2) -> Option<Arc<SpanTree>> {
        self.pages.as_ref()?.spans(tile)
    }

    pub(super) fn samples(&self) -> Samples<'_> {
        Samples { region: self.region(), heights: &self.heights, last: self.last() }
    }

    pub(super) fn digest(&self) -> Option<&Digest> {
        self.pages.as_ref().map(|pages| pages.digest())
    }

    /// The page with the cell to the south-east of a sample.
    pub(super) fn page_at(&self, sample: UVec2) -> Option<Arc<Page>> {
        self.pages.as_ref()?.page(sample.min(self.last() - 1) / TILE_CELLS)
    }

    #[cold]
    fn paged_height(&self, sample: UVec2) -> f32 {
        let digest = self.digest().expect("the sample is outside the map");
        digest.on_border(sample).or_else(|| Some(self.page_at(sample)?.heights.at(sample))).unwrap_or(self.span.low)
    }
}
