//! Writes a file of tiles, block by block, with a few blocks in memory. The tiles are computed as for a resident terrain.

use std::fs::File;
use std::path::Path;

use anyhow::Result;
use bytemuck::Pod;
use glam::UVec2;

use super::disk_tiles::{Header, Record};
use super::metadata::Metadata;
use super::records::RecordWriter;
use crate::progress::Progress;
use crate::terrain::filters::landform::{Landform, LandformOptions};
use crate::terrain::filters::terraces;
use crate::terrain::tiles::computed::ComputedTiles;
use crate::terrain::tiles::source::TileLayout;
use crate::terrain::{
    Channel, Elevations, ReadGrid, Region, TILE_CELLS, TileId, TilePyramid, TileSource, Window, in_blocks,
};

/// The most that a sample takes in the finished files, about.
pub const KEPT_BYTES: u64 = 13;
/// The most that a sample takes on disk while they are built, with the scratch files.
pub const BUILDING_BYTES: u64 = 23;

/// Writes every tile to `file`, with scratch files in `folder`. `header` adds to the metadata.
pub fn build_tiles(
    source: Elevations,
    smooths: bool,
    folder: &Path,
    file: &File,
    header: impl FnOnce(Metadata) -> Header,
) -> Result<()> {
    let progress = Progress::start("surveying the terrain".into(), None);
    let source = source.filled()?;
    let (mut metadata, pyramid) = (Metadata::of(&source)?, TilePyramid::new(source.heights.last()));
    let Elevations { heights, voids, cell, step, curvature_scale, .. } = source;
    let smooths = smooths && terraces::are_visible(metadata.summary.size, cell, step, metadata.summary.span);
    let (layout, options) = (TileLayout { pyramid, cell, step }, LandformOptions { smooths, has_sky: true });
    let landform = Landform::new(&heights, &layout, curvature_scale, options, Some(folder))?;
    (metadata.curvature_scale, metadata.is_smoothed) = (landform.curvature_scale, smooths);
    let tiles = ComputedTiles { layout, heights: heights.into(), voids, landform: Some(landform) };
    drop(progress);

    let pyramid = &tiles.layout.pyramid;
    let progress = Progress::start("building tiles".into(), Some(pyramid.slots().into()));
    let records = RecordWriter::new(file, pyramid.slots() as usize * Record::COUNT)?;
    for (level, last) in pyramid.levels().iter().map(|level| (level.level, level.last)) {
        // Above the finest level, a block's slopes take four times its own heights.
        in_blocks(last, UVec2::new(if level == 0 { 8 } else { 2 }, 1) * TILE_CELLS, |cells| {
            let points = Region { last: cells.last + 1, ..cells }.grown(1, last);
            let ids = Region { first: cells.first / TILE_CELLS, last: cells.last / TILE_CELLS };
            let ids = Vec::from_iter(ids.points().map(|at| TileId { level, at }));
            let block = (&records, pyramid, &ids[..]);
            write(block, Record::Heights, Some(tiles.heights(level, points)?))?;
            write(block, Record::Slopes, (level > 0).then(|| tiles.coarse_slopes(level, points)).transpose()?)?;
            for channel in [Channel::Sky, Channel::Curvature, Channel::Smoothing, Channel::Voids] {
                write(block, Record::Bytes(channel), tiles.channel(channel, level, points)?)?;
            }
            progress.advance(ids.len() as u64);
            Ok(())
        })?;
    }
    records.finish(&header(metadata))
}

/// Cuts one record for each of some tiles out of `values`, if there are any.
fn write<T: Pod>(
    (records, pyramid, ids): (&RecordWriter, &TilePyramid, &[TileId]),
    record: Record,
    values: Option<Window<T>>,
) -> Result<()> {
    let Some(values) = values else { return Ok(()) };
    ids.iter()
        .map(|&id| record.place(pyramid, id))
        .try_for_each(|(number, points)| records.add(number, &values.cut(points)))
}
