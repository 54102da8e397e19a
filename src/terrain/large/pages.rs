//! How a [`Heightmap`](crate::terrain::Heightmap) answers for heights that it does not hold.

use std::fmt::Debug;
use std::sync::Arc;

use anyhow::Result;
use glam::{DVec2, UVec2, Vec2};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::sheet::Sheet;
use super::workers::{BLOCK, in_parallel};
use crate::terrain::samples::Samples;
use crate::terrain::{
    Georeference, Probe, Region, Span, SpanTree, TILE_CELLS, VoidCounts, Window, lit, probes, slopes,
};

/// The store behind a streamed heightmap.
pub trait Pages: Debug + Send + Sync {
    /// What is known without it.
    fn digest(&self) -> &Digest;

    /// A tile of the finest level. It is `None` if it cannot be read, or if the store does not wait and has yet to read it.
    fn page(&self, tile: UVec2) -> Option<Arc<Page>>;

    /// Likewise, that page's [`Page::spans`]. They are small, and with them a ray needs few pages.
    fn spans(&self, tile: UVec2) -> Option<Arc<SpanTree>>;
}

/// All that is needed of a map before any tile of it is read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Digest {
    /// Samples across and down.
    pub size: UVec2,
    /// In metres.
    pub cell: DVec2,
    /// See [`Heightmap::step`](crate::terrain::Heightmap::step).
    pub step: f32,
    /// Whether its light has terraces taken out.
    pub is_smoothed: bool,
    /// See [`Heightmap::curvature_scale`](crate::terrain::Heightmap::curvature_scale).
    pub curvature_scale: f32,
    /// See [`Heightmap::georeference`](crate::terrain::Heightmap::georeference).
    pub georeference: Option<Georeference>,
    /// See [`Heightmap::void_counts`](crate::terrain::Heightmap::void_counts).
    pub void_counts: VoidCounts,
    /// See [`Heightmap::sea_level`](crate::terrain::Heightmap::sea_level).
    pub sea_level: Option<f32>,
    /// See [`Heightmap::checksum`](crate::terrain::Heightmap::checksum).
    pub checksum: u32,
    pub(in crate::terrain) probes: Vec<Probe>,
    /// The finest tiles', row by row.
    pub(in crate::terrain) tile_spans: Vec<Span>,
    /// The north, south, west and east edges, from which the block's sides hang.
    borders: [Vec<f32>; 4],
}

impl Digest {
    /// Surveys filled heights. What they cannot say is left at nothing.
    pub fn of(heights: &Sheet, voids: Option<&Sheet<u8>>, cell: DVec2) -> Result<Self> {
        let last = heights.last();
        let probe = |sample| {
            let is_void =
                voids.map(|voids| voids.read(Region::at(sample))).transpose()?.is_some_and(|it| it.values[0] > 0);
            Ok(Probe::new(sample, last, cell.as_vec2(), &heights.read(Probe::reach(sample, last))?, is_void))
        };
        let line = |first, last| anyhow::Ok(heights.read(Region { first, last })?.values);
        let checksums = heights.scan(|run| crc32fast::hash(bytemuck::cast_slice(run)))?;
        Ok(Self {
            size: heights.size(),
            cell,
            step: 0.0,
            is_smoothed: false,
            curvature_scale: 0.0,
            georeference: None,
            void_counts: voids.map(VoidCounts::of).transpose()?.unwrap_or_default(),
            sea_level: None,
            checksum: crc32fast::hash(bytemuck::cast_slice(&checksums)),
            probes: probes::places(last).map(probe).collect::<Result<_>>()?,
            tile_spans: tile_spans(heights)?,
            borders: [
                line(UVec2::ZERO, last.with_y(0))?,
                line(last.with_x(0), last)?,
                line(UVec2::ZERO, last.with_x(0))?,
                line(last.with_y(0), last)?,
            ],
        })
    }

    /// The lowest and highest height.
    pub fn span(&self) -> Span {
        self.tile_spans.iter().copied().fold(Span::EMPTY, Span::union)
    }

    pub(in crate::terrain) fn on_border(&self, sample: UVec2) -> Option<f32> {
        let last = self.size - 1;
        let side = [sample.y == 0, sample.y == last.y, sample.x == 0, sample.x == last.x].iter().position(|&is| is)?;
        Some(self.borders[side][sample[side / 2] as usize])
    }
}

fn tile_spans(heights: &Sheet) -> Result<Vec<Span>> {
    let (last, at_once) = (heights.last(), BLOCK.x / TILE_CELLS);
    let tiles = last.map(|cells| cells.div_ceil(TILE_CELLS));
    let (spans, across) = (Mutex::new(vec![Span::EMPTY; tiles.element_product() as usize]), tiles.x.div_ceil(at_once));
    in_parallel(
        across * tiles.y,
        || Ok(()),
        |(), index| {
            let (from, y) = (index % across * at_once, index / across);
            let square = |x| Region::of_square(UVec2::new(x, y), TILE_CELLS, last);
            let to = (from + at_once).min(tiles.x);
            let window = heights.read(square(from).union(square(to - 1)))?;
            for x in from..to {
                let span = Span::of(&window.cut(square(x)).values);
                spans.lock()[(y * tiles.x + x) as usize] = span;
            }
            Ok(())
        },
    )?;
    Ok(spans.into_inner())
}

/// One tile of the finest level, for the CPU.
#[derive(Debug)]
pub struct Page {
    /// With a margin of one sample, where the map has that.
    pub heights: Window,
    /// Likewise: the kind of void or 0, then sky, curvature and smoothing.
    pub light: Window<[u8; 4]>,
}

impl Page {
    /// The min/max quadtree of its tile, in a map whose south-east sample is `last`.
    pub fn spans(&self, tile: UVec2, last: UVec2) -> SpanTree {
        SpanTree::new(self.samples(last), Region::of_square(tile, TILE_CELLS, last))
    }

    pub(in crate::terrain) fn samples(&self, last: UVec2) -> Samples<'_> {
        Samples { region: self.heights.region, heights: &self.heights.values, last }
    }

    /// ∂h/∂x and ∂h/∂z at a sample of its tile.
    #[inline]
    pub fn slope(&self, digest: &Digest, sample: UVec2) -> Vec2 {
        let height = |at| lit::smoothed(self.heights.at(at), self.light.at(at)[3], digest.step);
        slopes::exact(digest.size, digest.cell.as_vec2(), sample, height)
    }
}
