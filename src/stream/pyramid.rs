//! A terrain's tiles on disk, and its quadtrees' nodes beside them.

use std::sync::Arc;

use anyhow::Result;
use bytemuck::Pod;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::home::Home;
use super::records::{Damaged, RecordWriter, Records};
use crate::cache::TILES;
use crate::progress::Progress;
use crate::terrain::large::{Digest, Page, measure_nodes};
use crate::terrain::{Node, PatchSize, Region, TILE_CELLS, TileId, TilePyramid, Window};

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Head {
    /// All that the tiles depend on, in words.
    pub identity: String,
    /// What had to be assumed in reading the source.
    pub notes: Vec<String>,
    pub digest: Digest,
}

/// Each tile has a record of each.
#[derive(Clone, Copy)]
pub(super) enum Plane {
    Heights,
    /// The kind of void or 0, then sky, curvature and smoothing.
    Light,
    Slopes,
}

impl Plane {
    pub const COUNT: usize = 3;

    pub fn record(self, tiles: &TilePyramid, tile: TileId) -> usize {
        tiles.index(tile) * Self::COUNT + self as usize
    }
}

/// The finest tiles have a margin, for their slopes.
pub(super) fn record_region(tiles: &TilePyramid, tile: TileId) -> Region {
    tiles.points(tile).grown((tile.level == 0).into(), tiles.levels()[tile.level as usize].last)
}

#[derive(Debug)]
pub(super) struct Pyramid {
    pub head: Head,
    pub tiles: TilePyramid,
    pub home: Home,
    records: Records,
    node_files: Mutex<Vec<Arc<NodeFile>>>,
}

/// The nodes for one patch size: a record for each tile, then one for each level above the top tile's.
#[derive(Debug)]
pub(super) struct NodeFile {
    patch_size: PatchSize,
    name: String,
    records: Records,
}

impl Pyramid {
    pub fn new(home: Home, records: Records, head: Head) -> Self {
        Self { tiles: TilePyramid::new(head.digest.size - 1), head, home, records, node_files: Mutex::default() }
    }

    pub fn read<T: Pod>(&self, tile: TileId, plane: Plane) -> Result<Window<T>, Damaged> {
        let read = self.records.read(plane.record(&self.tiles, tile), record_region(&self.tiles, tile));
        read.map_err(|_| self.home.condemn(TILES))
    }

    pub fn read_page(&self, tile: TileId) -> Result<Page, Damaged> {
        Ok(Page { heights: self.read(tile, Plane::Heights)?, light: self.read(tile, Plane::Light)? })
    }

    /// Any points of a level, from the tiles that have them.
    pub fn gather<T: Pod>(&self, level: u32, region: Region, plane: Plane) -> Result<Window<T>, Damaged> {
        let (mut window, last_tile) =
            (Window::filled(region, T::zeroed()), self.tiles.levels()[level as usize].tiles - 1);
        let [first, last] =
            [region.first, (region.last - 1).max(region.first)].map(|point| (point / TILE_CELLS).min(last_tile));
        for at in (Region { first, last }).points() {
            window.paste(&self.read(TileId { level, at }, plane)?);
        }
        Ok(window)
    }

    /// Measures them, unless that has been done.
    pub fn nodes(&self, patch_size: PatchSize) -> Result<Arc<NodeFile>> {
        let mut files = self.node_files.lock();
        if let Some(file) = files.iter().find(|file| file.patch_size == patch_size) {
            return Ok(file.clone());
        }
        let (name, last) = (format!("nodes-{}", patch_size.get()), self.head.digest.size - 1);
        let is_current = |identity: &String| *identity == self.head.identity;
        let (records, _) = self.home.open_or_make(&name, is_current, |file| {
            let progress = Progress::start("measuring errors".into(), Some(last.as_u64vec2().element_product()));
            let read = |region| Ok(self.gather(0, region, Plane::Heights)?);
            let levels = measure_nodes(last, patch_size, self.home.folder(), read, |cells| progress.bar().inc(cells))?;
            let records = RecordWriter::new(file, self.tiles.slots() as usize + levels.len())?;
            for (level, nodes) in (0..).zip(levels) {
                let side = TILE_CELLS / patch_size.get();
                for tile in Region::up_to(nodes.last() / side).points().map(|at| TileId { level, at }) {
                    let (number, region) = self.node_record(patch_size, tile);
                    records.add(number, &nodes.read(region)?)?;
                }
            }
            records.finish(&self.head.identity)
        })?;
        Ok(files.push_mut(Arc::new(NodeFile { patch_size, name, records })).clone())
    }

    /// The tile may be above the top one.
    pub fn read_nodes(&self, file: &NodeFile, tile: TileId) -> Result<Window<Node>, Damaged> {
        let (number, region) = self.node_record(file.patch_size, tile);
        file.records.read(number, region).map_err(|_| self.home.condemn(&file.name))
    }

    /// Those of the top tile's level, and of each above it.
    pub fn upper_nodes(&self, file: &NodeFile) -> Result<Vec<Window<Node>>, Damaged> {
        let mut levels = Vec::<Window<Node>>::new();
        while levels.last().is_none_or(|nodes| nodes.values.len() > 1) {
            let top = self.tiles.top();
            levels.push(self.read_nodes(file, TileId { level: top.level + levels.len() as u32, ..top })?);
        }
        Ok(levels)
    }

    fn node_record(&self, patch_size: PatchSize, tile: TileId) -> (usize, Region) {
        let (top, side) = (self.tiles.top().level, TILE_CELLS / patch_size.get());
        let number =
            self.tiles.index(TileId { level: tile.level.min(top), ..tile }) + tile.level.saturating_sub(top) as usize;
        let last = ((self.head.digest.size - 2) / patch_size.get()) >> tile.level;
        (number, Region { first: tile.at * side, last: ((tile.at + 1) * side - 1).min(last) })
    }
}
