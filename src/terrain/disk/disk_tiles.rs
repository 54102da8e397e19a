//! A terrain's tiles on disk, and its quadtrees' nodes beside them.

use std::sync::Arc;

use anyhow::Result;
use bytemuck::Pod;
use glam::UVec2;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::home::Home;
use super::metadata::Metadata;
use super::records::{RecordWriter, Records};
use crate::cache::TILES;
use crate::progress::Progress;
use crate::terrain::elevations::Summary;
use crate::terrain::lod::nodes::measure_nodes;
use crate::terrain::lod::quadtree::Node;
use crate::terrain::tiles::source::TileLayout;
use crate::terrain::{Channel, PatchSize, ReadGrid, Region, TILE_CELLS, TileId, TilePyramid, TileSource, Window};

#[derive(Serialize, Deserialize)]
pub struct Header {
    /// All that the tiles depend on, in words.
    pub identity: String,
    /// What had to be assumed in reading the source.
    pub notes: Vec<String>,
    pub metadata: Metadata,
}

/// One of the records that a tile may have.
#[derive(Clone, Copy)]
pub enum Record {
    Heights,
    Slopes,
    Bytes(Channel),
}

impl Record {
    pub const COUNT: usize = 6;

    /// Its number in the file, and its points. The finest tiles have a margin, for their slopes.
    pub fn place(self, pyramid: &TilePyramid, tile: TileId) -> (usize, Region) {
        let own = match self {
            Self::Heights => 0,
            Self::Slopes => 1,
            Self::Bytes(channel) => 2 + channel as usize,
        };
        let last = pyramid.levels()[tile.level as usize].last;
        (pyramid.index(tile) * Self::COUNT + own, pyramid.points(tile).grown((tile.level == 0).into(), last))
    }
}

pub struct DiskTiles {
    pub header: Header,
    pub layout: TileLayout,
    pub home: Home,
    records: Records,
    node_files: Mutex<Vec<Arc<NodeFile>>>,
}

/// The nodes for one patch size: a record for each tile, then one for each level above the top tile's.
pub struct NodeFile {
    patch_size: PatchSize,
    name: String,
    records: Records,
}

impl TileSource for DiskTiles {
    fn layout(&self) -> &TileLayout {
        &self.layout
    }

    fn heights(&self, level: u32, region: Region) -> Result<Window> {
        self.gather(Record::Heights, level, region)
    }

    fn coarse_slopes(&self, level: u32, region: Region) -> Result<Window<u32>> {
        self.gather(Record::Slopes, level, region)
    }

    fn channel(&self, channel: Channel, level: u32, region: Region) -> Result<Option<Window<u8>>> {
        let exists = match channel {
            Channel::Sky | Channel::Curvature => true,
            Channel::Smoothing => self.header.metadata.is_smoothed,
            Channel::Voids => self.header.metadata.summary.void_counts.total() > 0,
        };
        exists.then(|| self.gather(Record::Bytes(channel), level, region)).transpose()
    }
}

impl DiskTiles {
    pub fn new(home: Home, (records, header): (Records, Header)) -> Self {
        let Summary { size, cell, step, .. } = header.metadata.summary;
        let layout = TileLayout { pyramid: TilePyramid::new(size - 1), cell, step };
        Self { header, layout, home, records, node_files: Mutex::default() }
    }

    /// Any points of a level, from as few tiles as have them.
    fn gather<T: Pod>(&self, record: Record, level: u32, region: Region) -> Result<Window<T>> {
        let (pyramid, margin) = (&self.layout.pyramid, u32::from(level == 0));
        let tile_of = |point: UVec2| (point / TILE_CELLS).min(pyramid.levels()[level as usize].tiles - 1);
        let first = tile_of(region.first + margin);
        let last = tile_of(region.last.saturating_sub(UVec2::splat(1 + margin))).max(first);
        let mut window = Window::filled(region, T::zeroed());
        for at in (Region { first, last }).points() {
            let (number, points) = record.place(pyramid, TileId { level, at });
            window.paste(&self.records.read(number, points).map_err(|_| self.home.condemn(TILES))?);
        }
        Ok(window)
    }

    /// Measures the nodes for a patch size, unless that has been done.
    pub fn nodes(&self, patch_size: PatchSize) -> Result<Arc<NodeFile>> {
        let mut files = self.node_files.lock();
        if let Some(file) = files.iter().find(|file| file.patch_size == patch_size) {
            return Ok(file.clone());
        }
        let (name, last) = (format!("nodes-{}", patch_size.get()), self.header.metadata.summary.size - 1);
        let is_current = |identity: &String| *identity == self.header.identity;
        let (records, _) = self.home.open_or_make(&name, is_current, |file| {
            let progress = Progress::start("measuring errors".into(), Some(last.as_u64vec2().element_product()));
            let read = |region| self.heights(0, region);
            let levels = measure_nodes(last, patch_size, self.home.folder(), read, |cells| progress.advance(cells))?;
            let records = RecordWriter::new(file, self.layout.pyramid.slots() as usize + levels.len())?;
            for (level, nodes) in (0..).zip(levels) {
                let side = TILE_CELLS / patch_size.get();
                for tile in Region::up_to(nodes.last() / side).points().map(|at| TileId { level, at }) {
                    let (number, region) = self.node_record(patch_size, tile);
                    records.add(number, &nodes.read(region)?)?;
                }
            }
            records.finish(&self.header.identity)
        })?;
        Ok(files.push_mut(Arc::new(NodeFile { patch_size, name, records })).clone())
    }

    /// The tile may be above the top one.
    pub fn read_nodes(&self, file: &NodeFile, tile: TileId) -> Result<Window<Node>> {
        let (number, region) = self.node_record(file.patch_size, tile);
        Ok(file.records.read(number, region).map_err(|_| self.home.condemn(&file.name))?)
    }

    /// The nodes of the top tile's level, and of each above it.
    pub fn upper_nodes(&self, file: &NodeFile) -> Result<Vec<Window<Node>>> {
        let mut levels = Vec::<Window<Node>>::new();
        while levels.last().is_none_or(|nodes| nodes.values.len() > 1) {
            let top = self.layout.pyramid.top();
            levels.push(self.read_nodes(file, TileId { level: top.level + levels.len() as u32, ..top })?);
        }
        Ok(levels)
    }

    fn node_record(&self, patch_size: PatchSize, tile: TileId) -> (usize, Region) {
        let (top, side) = (self.layout.pyramid.top().level, TILE_CELLS / patch_size.get());
        let number = self.layout.pyramid.index(TileId { level: tile.level.min(top), ..tile })
            + tile.level.saturating_sub(top) as usize;
        let last = ((self.header.metadata.summary.size - 2) / patch_size.get()) >> tile.level;
        (number, Region { first: tile.at * side, last: ((tile.at + 1) * side - 1).min(last) })
    }
}
