//! A grid of heights in metres.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use anyhow::{Result, ensure};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::elevations::Summary;
use super::filters::curvature;
use super::filters::gaussian::GaussianPyramid;
use super::limits::{MAX_METRES, check_metres, check_size};
use super::min_max::MinMaxTree;
use super::probes::Probe;
use super::{
    Aabb, Elevations, Georeference, LargeGrid, ReadGrid, Region, Span, Stream, Void, VoidCounts, Window, grid,
};

/// Heights in metres, row by row from the north-west corner. All are finite: voids are filled.
///
/// The heights are in memory, or on disk if the terrain is [streamed](Self::stream). Every method works either way. Heights
/// that cannot be read from disk count as the lowest that there are, and [`Self::check`] then fails.
#[derive(Clone, Debug)]
pub struct Heightmap {
    summary: Summary,
    storage: Storage,
    curvature_scale: OnceLock<f32>,
}

#[derive(Clone, Debug)]
enum Storage {
    Resident {
        heights: Window,
        /// Each sample's [`Void`] as a byte, if there are voids.
        voids: Option<Arc<LargeGrid<u8>>>,
        /// Built for the first pick or edit.
        min_max: OnceLock<MinMaxTree>,
    },
    Streamed(Arc<Stream>),
}

impl Storage {
    fn resident(size: UVec2, values: Vec<f32>, voids: Option<Arc<LargeGrid<u8>>>) -> Self {
        Self::Resident { heights: Window { region: Region::up_to(size - 1), values }, voids, min_max: OnceLock::new() }
    }
}

impl Heightmap {
    /// `size` counts samples, and `cell` is the distance between them in metres, eastward and southward.
    ///
    /// A height that is NaN is a void: it is remembered as one, and filled smoothly from the samples around it.
    pub fn new(size: UVec2, cell: DVec2, heights: Vec<f32>) -> Result<Self> {
        let count = heights.len();
        ensure!(count as u64 == size.as_u64vec2().element_product(), "{count} heights do not fill {size} samples");
        Self::from_elevations(Elevations::new(LargeGrid::of(size, heights), cell))
    }

    /// Fills the voids of a file's heights, and holds them in memory.
    pub(crate) fn from_elevations(source: Elevations) -> Result<Self> {
        let size = check_size(source.heights.size().x.into(), source.heights.size().y.into())?;
        check_metres(size, source.cell, source.heights.span()?)?;
        let source = source.filled()?;
        // Rounding can take a filled height a hair beyond the data.
        let summary = source.summary(source.heights.span()?)?;
        let voids = source.voids.filter(|_| summary.void_counts.total() > 0);
        let storage = Storage::resident(size, source.heights.into_values()?, voids);
        Ok(Self { summary, storage, curvature_scale: source.curvature_scale.map(OnceLock::from).unwrap_or_default() })
    }

    /// One whose heights stay on disk.
    pub(crate) fn streamed(stream: Arc<Stream>) -> Self {
        let (summary, curvature_scale) = (stream.metadata().summary.clone(), stream.metadata().curvature_scale.into());
        Self { summary, storage: Storage::Streamed(stream), curvature_scale }
    }

    /// Its heights and voids as a grid, for building tiles.
    pub(crate) fn into_elevations(mut self) -> Result<Elevations> {
        self.pin();
        let Summary { size, cell, step, sea_level, georeference, .. } = self.summary;
        let Storage::Resident { heights, voids, .. } = self.storage else { return Err(super::Damaged.into()) };
        let (heights, curvature_scale) = (LargeGrid::of(size, heights.values), self.curvature_scale.into_inner());
        Ok(Elevations { heights, cell, step, georeference, voids, sea_level, curvature_scale })
    }

    /// Its tiles on disk, if its heights are read from there on demand.
    pub fn stream(&self) -> Option<&Arc<Stream>> {
        if let Storage::Streamed(stream) = &self.storage { Some(stream) } else { None }
    }

    /// Fails if heights could not be read from disk, so that an answer may have been wrong.
    pub fn check(&self) -> Result<()> {
        self.stream().map_or(Ok(()), |stream| stream.check())
    }

    /// A heightmap whose sample (col, row) is `height(col, row)`.
    pub fn from_fn(size: UVec2, cell: DVec2, mut height: impl FnMut(UVec2) -> f32) -> Result<Self> {
        check_size(size.x.into(), size.y.into())?;
        Self::new(size, cell, grid::points(size).map(&mut height).collect())
    }

    /// Records that its heights were rounded to multiples of so many metres.
    pub fn with_step(self, step: f32) -> Self {
        Self { summary: Summary { step, ..self.summary }, ..self }
    }

    /// Replaces the heights of a region with `height(sample, old height)`. Voids stay voids, with a new fill.
    ///
    /// A streamed map is read into memory first.
    pub fn edit(&mut self, region: Region, mut height: impl FnMut(UVec2, f32) -> f32) {
        self.pin();
        self.prepare_for_edits();
        let Storage::Resident { heights, min_max, .. } = &mut self.storage else { return };
        for sample in region.points() {
            let old = &mut heights.values[heights.region.index(sample)];
            *old = Some(height(sample, *old)).filter(|new| new.abs() <= MAX_METRES as f32).unwrap_or(*old);
        }
        if let Some(min_max) = min_max.get_mut() {
            min_max.update(heights, region);
            self.summary.span = min_max.span(min_max.top_level(), UVec2::ZERO).unwrap_or(self.summary.span);
        }
    }

    /// Does the work that the first edit would otherwise do. What is fitted to the heights stays fixed from here on.
    pub fn prepare_for_edits(&self) {
        self.curvature_scale();
        self.min_max();
    }

    /// What makes its sharpest ridges' curvature about 1. It is fitted once, so that no edit moves far-off layers.
    pub fn curvature_scale(&self) -> f32 {
        let fit = || curvature::fit_scale(&GaussianPyramid::new(self, None)?, self.summary.cell);
        *self.curvature_scale.get_or_init(|| fit().expect("a heightmap in memory has room for a third of its size"))
    }

    /// A clone that takes `heights`, which must equal its own, and so copies nothing large.
    pub(crate) fn clone_around(&self, heights: Vec<f32>) -> Self {
        let storage = Storage::resident(self.summary.size, heights, self.pinned_voids());
        Self { summary: self.summary.clone(), storage, curvature_scale: self.curvature_scale.clone() }
    }

    /// Where it lies on a map, if its file said so.
    pub fn georeference(&self) -> Option<&Georeference> {
        self.summary.georeference.as_ref()
    }

    /// The height of the water over its voids, if some of them are [sea](Void::Sea).
    pub fn sea_level(&self) -> Option<f32> {
        self.summary.sea_level
    }

    /// What its heights were rounded to, or 0.
    pub fn step(&self) -> f32 {
        self.summary.step
    }

    /// A copy of some of its heights.
    pub fn crop(&self, region: Region) -> Window {
        self.holding(region).cut(region)
    }

    /// A lattice of its samples.
    pub fn probes(&self) -> Vec<Probe> {
        let compute =
            || Probe::lattice(self, self.pinned_voids().as_deref(), self.summary.cell).expect("memory can be read");
        self.stream().map_or_else(compute, |stream| stream.metadata().probes.clone())
    }

    /// Tells its heights from others.
    pub fn checksum(&self) -> u32 {
        let compute =
            || self.heights().iter().fold(0_u32, |sum, height| sum.wrapping_mul(31).wrapping_add(height.to_bits()));
        self.stream().map_or_else(compute, |stream| stream.metadata().checksum)
    }

    /// All of its samples.
    pub fn region(&self) -> Region {
        Region::up_to(self.last())
    }

    /// Samples across and down.
    pub fn size(&self) -> UVec2 {
        self.summary.size
    }

    /// The south-east sample, which is also the number of cells across and down.
    pub fn last(&self) -> UVec2 {
        self.summary.size - 1
    }

    /// A cell's width and depth, in metres.
    pub fn cell(&self) -> DVec2 {
        self.summary.cell
    }

    /// The whole map's width and depth, in metres.
    pub fn extent(&self) -> DVec2 {
        self.last().as_dvec2() * self.summary.cell
    }

    /// The lowest and highest height.
    pub fn span(&self) -> Span {
        self.summary.span
    }

    /// The box that holds the whole terrain.
    pub fn bounds(&self) -> Aabb {
        Aabb::of_samples(self.region(), self.summary.cell, self.summary.span)
    }

    /// Every height, row by row. For a streamed map that is a copy of them all.
    pub fn heights(&self) -> Cow<'_, [f32]> {
        match self.holding(self.region()) {
            Cow::Borrowed(heights) => heights.values.as_slice().into(),
            Cow::Owned(heights) => heights.values.into(),
        }
    }

    /// The height of one sample.
    #[inline]
    pub fn height(&self, sample: UVec2) -> f32 {
        let on_border = self.stream().and_then(|stream| stream.metadata().on_border(sample));
        on_border.or_else(|| self.with_cell(sample, |heights| heights.at(sample))).unwrap_or(self.summary.span.low)
    }

    /// What a sample stands for, if the source had no data for it.
    pub fn void_at(&self, sample: UVec2) -> Option<Void> {
        Void::from_byte(match &self.storage {
            _ if !self.has_voids() => 0,
            Storage::Resident { voids, .. } => voids.as_ref()?.at(sample).ok()?,
            Storage::Streamed(stream) => stream.page(sample)?.voids.as_ref()?.at(sample),
        })
    }

    /// Whether the source had no data for a sample.
    pub fn is_void(&self, sample: UVec2) -> bool {
        self.void_at(sample).is_some()
    }

    /// Whether the source had no data for some samples.
    pub fn has_voids(&self) -> bool {
        self.summary.void_counts.total() > 0
    }

    /// The number of its voids of each kind.
    pub fn void_counts(&self) -> VoidCounts {
        self.summary.void_counts
    }

    /// Where a sample stands.
    pub fn position(&self, sample: UVec2) -> DVec3 {
        let ground = sample.as_dvec2() * self.summary.cell;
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
        let corners = self.with_cell(cell, |heights| grid::CORNERS.map(|corner| heights.at(cell + corner)));
        (corners.unwrap_or([self.summary.span.low; 4]).map(f64::from), point - cell.as_dvec2())
    }

    /// Whether the map reaches under or over a point.
    pub fn covers(&self, point: DVec3) -> bool {
        point.xz().cmpge(DVec2::ZERO).all() && point.xz().cmple(self.extent()).all()
    }

    /// The height of the ground straight under or over a point, if the map reaches there and does not lack the page.
    pub fn ground_under(&self, point: DVec3) -> Option<f64> {
        let place = point.xz() / self.summary.cell;
        self.covers(point).then(|| self.with_cell(place.as_uvec2(), |_| self.surface(place)))?
    }

    /// The box that holds some of its samples.
    pub fn bounds_of(&self, samples: Region) -> Aabb {
        Aabb::of_samples(samples, self.summary.cell, self.holding(samples).span_in(samples))
    }

    /// Gives `read` heights that hold the cell to the south-east of a sample. `None` while a stream lacks that page.
    #[inline]
    pub(super) fn with_cell<R>(&self, sample: UVec2, read: impl FnOnce(&Window) -> R) -> Option<R> {
        match &self.storage {
            Storage::Resident { heights, .. } => Some(read(heights)),
            Storage::Streamed(stream) => Some(read(&stream.page(sample)?.heights)),
        }
    }

    /// Heights that hold at least this region.
    pub(super) fn holding(&self, region: Region) -> Cow<'_, Window> {
        match &self.storage {
            Storage::Resident { heights, .. } => Cow::Borrowed(heights),
            Storage::Streamed(stream) => Cow::Owned(
                stream.read(region).map_or_else(|| Window::filled(region, self.summary.span.low), |page| page.heights),
            ),
        }
    }

    pub(super) fn min_max(&self) -> &MinMaxTree {
        match &self.storage {
            Storage::Resident { heights, min_max, .. } => min_max.get_or_init(|| MinMaxTree::new(heights)),
            Storage::Streamed(stream) => &stream.min_max,
        }
    }

    /// The kinds of void, if there are any and they are in memory.
    pub(super) fn pinned_voids(&self) -> Option<Arc<LargeGrid<u8>>> {
        if let Storage::Resident { voids, .. } = &self.storage { voids.clone() } else { None }
    }

    /// Reads a streamed map into memory. One that is damaged stays as it is.
    fn pin(&mut self) {
        if let Some(page) = self.stream().and_then(|stream| stream.read(self.region())) {
            let voids = page.voids.map(|kinds| LargeGrid::of(self.summary.size, kinds.values).into());
            self.storage = Storage::resident(self.summary.size, page.heights.values, voids);
        }
    }
}

impl ReadGrid for Heightmap {
    fn size(&self) -> UVec2 {
        self.summary.size
    }

    fn read(&self, region: Region) -> Result<Window> {
        Ok(self.crop(region))
    }
}
