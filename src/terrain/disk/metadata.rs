//! What is known of a streamed terrain without reading any tile.

use anyhow::Result;
use glam::{DVec2, UVec2};
use serde::{Deserialize, Serialize};

use crate::terrain::{
    BLOCK, Elevations, Georeference, LargeGrid, Probe, ReadGrid, Region, Span, TILE_CELLS, VoidCounts, in_blocks,
    probes,
};

/// Most fields are those of the [`Heightmap`](crate::terrain::Heightmap).
#[derive(Serialize, Deserialize)]
pub struct Metadata {
    pub size: UVec2,
    pub cell: DVec2,
    pub step: f32,
    /// Whether its light has terraces taken out.
    pub is_smoothed: bool,
    pub curvature_scale: f32,
    pub georeference: Option<Georeference>,
    pub void_counts: VoidCounts,
    pub sea_level: Option<f32>,
    pub checksum: u32,
    pub probes: Vec<Probe>,
    /// The finest tiles', row by row.
    pub tile_spans: Vec<Span>,
    /// The north, south, west and east edges, from which the block's sides hang.
    borders: Vec<Vec<f32>>,
}

impl Metadata {
    /// Surveys filled heights. What the landform decides is left at nothing.
    pub fn of(source @ &Elevations { cell, step, sea_level, .. }: &Elevations) -> Result<Self> {
        let (heights, voids, last) = (&source.heights, source.voids.as_deref(), source.heights.last());
        let probe = |sample| {
            let is_void = voids.map(|voids| voids.at(sample)).transpose()?.is_some_and(|kind| kind > 0);
            Ok(Probe::new(sample, last, cell.as_vec2(), &heights.read(Probe::reach(sample, last))?, is_void))
        };
        let borders = heights.region().margins(heights.region()).map(|edge| Ok(heights.read(edge)?.values));
        let checksums = heights.scan(|run| crc32fast::hash(bytemuck::cast_slice(run)))?;
        Ok(Self {
            size: heights.size(),
            cell,
            step,
            is_smoothed: false,
            curvature_scale: 0.0,
            georeference: source.georeference.clone(),
            void_counts: voids.map(VoidCounts::of).transpose()?.unwrap_or_default(),
            sea_level,
            checksum: crc32fast::hash(bytemuck::cast_slice(&checksums)),
            probes: probes::places(last).map(probe).collect::<Result<_>>()?,
            tile_spans: tile_spans(heights)?,
            borders: borders.into_iter().collect::<Result<_>>()?,
        })
    }

    /// The lowest and highest height.
    pub fn span(&self) -> Span {
        self.tile_spans.iter().copied().collect()
    }

    /// The height of a sample, if it lies on the map's edge.
    pub fn on_border(&self, sample: UVec2) -> Option<f32> {
        let last = self.size - 1;
        let side = [sample.y == 0, sample.y == last.y, sample.x == 0, sample.x == last.x].iter().position(|&is| is)?;
        Some(self.borders[side][sample[side / 2] as usize])
    }
}

/// Blocks are one tile high, so their tiles come row by row.
fn tile_spans(heights: &LargeGrid) -> Result<Vec<Span>> {
    let blocks = in_blocks(heights.last(), BLOCK, |cells| {
        let window = heights.read(Region { last: cells.last + 1, ..cells })?;
        let tiles = Region { first: cells.first / TILE_CELLS, last: cells.last / TILE_CELLS }.points();
        Ok(Vec::from_iter(tiles.map(|tile| window.span_in(Region::of_square(tile, TILE_CELLS, heights.last())))))
    });
    Ok(blocks?.concat())
}
