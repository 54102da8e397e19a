//! The tile pyramid: how a map of any size is cut up for the GPU, which guarantees only 4096 texels a side.
//!
//! Level *L* keeps every 2^*L*-th sample, and the map's last. Neighbouring tiles share their border samples, so a
//! patch, or a bilinear lookup, never needs two of them. `shaders/include/tiles/pyramid.glsl` is the other half.

use glam::{DVec2, UVec2};

use crate::terrain::grid;
use crate::terrain::lod::frustum::Frustum;
use crate::terrain::raster::region::Region;

/// Cells along a tile's side.
pub const TILE_CELLS: u32 = crate::constants::TILE_CELLS;
/// Samples along a tile's side.
pub const TILE_SAMPLES: u32 = TILE_CELLS + 1;

/// A map with more tiles than this is streamed by default. 5377² has 612.
pub const MAX_RESIDENT_TILES: u32 = 640;

/// The width in samples that a pixel counts for at least, at a depth of 1 m: a little more than it has seen face on. No
/// finer level is read, and that bounds the tiles that a view can need.
pub fn least_footprint(frustum: &Frustum, cell: DVec2) -> f64 {
    1.125 / frustum.focal / cell.max_element()
}

/// A tile's place in the pyramid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TileId {
    /// 0 is full resolution.
    pub level: u32,
    /// Its column and row among the tiles of that level.
    pub at: UVec2,
}

/// One level of the pyramid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TileLevel {
    /// 0 is full resolution.
    pub level: u32,
    /// Tiles across and down.
    pub tiles: UVec2,
    /// Its south-east point that is on the map.
    pub last: UVec2,
    /// The slot of its north-west tile. The rest follow row by row.
    pub first_slot: u32,
}

/// The levels of a map, from full resolution up to the first that fits one tile.
#[derive(Clone, Debug, PartialEq)]
pub struct TilePyramid {
    levels: Vec<TileLevel>,
    slots: u32,
}

impl TilePyramid {
    /// The pyramid over a map of `cells`.
    pub fn new(cells: UVec2) -> Self {
        let (mut levels, mut slots) = (Vec::<TileLevel>::new(), 0);
        while levels.last().is_none_or(|level| level.tiles != UVec2::ONE) {
            let level = levels.len() as u32;
            let tiles = cells.map(|cells| cells.div_ceil(TILE_CELLS << level));
            levels.push(TileLevel {
                level,
                tiles,
                last: cells.map(|cells| cells.div_ceil(1 << level)),
                first_slot: slots,
            });
            slots += tiles.element_product();
        }
        Self { levels, slots }
    }

    /// Its levels, finest first.
    pub fn levels(&self) -> &[TileLevel] {
        &self.levels
    }

    /// The parts of all tiles that a change to some points of level 0 carries into. A point on a border is in each
    /// tile that it borders.
    pub fn parts_reached_by(&self, changed: Region) -> impl Iterator<Item = (TileLevel, TilePart)> {
        let reached = std::iter::successors(Some(changed), |points| Some(points.halved(UVec2::MAX)));
        self.levels.iter().zip(reached).flat_map(|(&level, points)| {
            points.squares(TILE_CELLS, level.tiles).points().filter_map(move |tile| {
                let points = Region::of_square(tile, TILE_CELLS, UVec2::MAX).intersection(points)?;
                let slot = level.first_slot + tile.y * level.tiles.x + tile.x;
                Some((level, TilePart { slot, offset: points.first - tile * TILE_CELLS, points }))
            })
        })
    }

    /// The one tile that covers the whole map.
    pub fn top(&self) -> TileId {
        TileId { level: self.levels.len() as u32 - 1, at: UVec2::ZERO }
    }

    /// A tile's number. While all tiles are on the GPU at once, that is its slot.
    pub fn index(&self, TileId { level, at }: TileId) -> usize {
        let level = &self.levels[level as usize];
        (level.first_slot + at.y * level.tiles.x + at.x) as usize
    }

    /// The points of a tile's level that it has, on the map.
    pub fn points(&self, tile: TileId) -> Region {
        Region::of_square(tile.at, TILE_CELLS, self.levels[tile.level as usize].last)
    }

    /// The tile of the next level that covers one.
    pub fn parent(&self, tile: TileId) -> Option<TileId> {
        (tile != self.top()).then(|| TileId { level: tile.level + 1, at: tile.at / 2 })
    }

    /// The tiles of the level below that one covers.
    pub fn children(&self, tile: TileId) -> impl Iterator<Item = TileId> + use<> {
        let below = tile.level.checked_sub(1).map(|level| self.levels[level as usize]);
        below.into_iter().flat_map(move |TileLevel { level, tiles, .. }| {
            let quarters = grid::CORNERS.into_iter().map(move |quarter| 2 * tile.at + quarter);
            quarters.filter(move |at| at.cmplt(tiles).all()).map(move |at| TileId { level, at })
        })
    }

    /// The number of tiles in all levels.
    pub fn slots(&self) -> u32 {
        self.slots
    }
}

/// The part of a region that lies in one tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TilePart {
    /// The tile's slot.
    pub slot: u32,
    /// Where in the tile the part starts.
    pub offset: UVec2,
    /// In the level's own points.
    pub points: Region,
}
