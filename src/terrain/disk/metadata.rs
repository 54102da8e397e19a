//! What is known of a streamed terrain without reading any tile.

use anyhow::Result;
use glam::UVec2;
use serde::{Deserialize, Serialize};

use crate::terrain::elevations::Summary;
use crate::terrain::{BLOCK, Elevations, LargeGrid, Probe, ReadGrid, Region, Span, TILE_CELLS, in_blocks};

#[derive(Serialize, Deserialize)]
pub struct Metadata {
    pub summary: Summary,
    /// Whether its light has terraces taken out.
    pub is_smoothed: bool,
    pub curvature_scale: f32,
    pub checksum: u32,
    pub probes: Vec<Probe>,
    /// The finest tiles', row by row.
    pub tile_spans: Vec<Span>,
    /// The north, south, west and east edges, from which the block's sides hang.
    borders: Vec<Vec<f32>>,
}

impl Metadata {
    /// Surveys filled heights. What the landform decides is left at nothing.
    pub fn of(source @ Elevations { heights, voids, cell, .. }: &Elevations) -> Result<Self> {
        let borders = heights.region().margins(heights.region()).map(|edge| Ok(heights.read(edge)?.values));
        let checksums = heights.scan(|run| crc32fast::hash(bytemuck::cast_slice(run)))?;
        let tile_spans = tile_spans(heights)?;
        Ok(Self {
            summary: source.summary(tile_spans.iter().copied().collect())?,
            is_smoothed: false,
            curvature_scale: 0.0,
            checksum: crc32fast::hash(bytemuck::cast_slice(&checksums)),
            probes: Probe::lattice(heights, voids.as_deref(), *cell)?,
            tile_spans,
            borders: borders.into_iter().collect::<Result<_>>()?,
        })
    }

    /// The height of a sample, if it lies on the map's edge.
    pub fn on_border(&self, sample: UVec2) -> Option<f32> {
        let last = self.summary.size - 1;
        let side = [sample.y == 0, sample.y == last.y, sample.x == 0, sample.x == last.x].iter().position(|&is| is)?;
        Some(self.borders[side][sample[side / 2] as usize])
    }
}

/// Blocks are one tile high, so their tiles come row by row.
fn tile_spans(heights: &LargeGrid) -> Result<Vec<Span>> {
    const { assert!(BLOCK.y == TILE_CELLS && BLOCK.x.is_multiple_of(TILE_CELLS)) };
    let blocks = in_blocks(heights.last(), BLOCK, |cells| {
        let window = heights.read(Region { last: cells.last + 1, ..cells })?;
        let tiles = Region { first: cells.first / TILE_CELLS, last: cells.last / TILE_CELLS }.points();
        Ok(Vec::from_iter(tiles.map(|tile| window.span_in(Region::of_square(tile, TILE_CELLS, heights.last())))))
    });
    Ok(blocks?.concat())
}
