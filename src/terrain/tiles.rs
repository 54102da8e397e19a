//! The tile pyramid: how a map of any size is cut up for the GPU, which guarantees only 4096 texels a side.
//!
//! Level *L* keeps every 2^*L*-th sample, and the map's last. Neighbouring tiles share their border samples, so a
//! patch, or a bilinear lookup, never needs two of them. `shaders/include/tile_table.glsl` is the other half.

use glam::UVec2;

use super::region::Region;

/// Cells along a tile's side.
pub const TILE_CELLS: u32 = 256;
/// Samples along a tile's side.
pub const TILE_SAMPLES: u32 = TILE_CELLS + 1;

/// One level of the pyramid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TileLevel {
    /// 0 is full resolution.
    pub level: u32,
    /// Tiles across and down.
    pub tiles: UVec2,
    /// The slot of its north-west tile. The rest follow row by row.
    pub first_slot: u32,
}

/// The levels of a map, from full resolution up to the first that fits one tile.
#[derive(Clone, Debug)]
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
            levels.push(TileLevel { level, tiles, first_slot: slots });
            slots += tiles.element_product();
        }
        Self { levels, slots }
    }

    /// Its levels, finest first.
    pub fn levels(&self) -> &[TileLevel] {
        &self.levels
    }

    /// Each level, with those of its points that a change to some of level 0's carries into.
    pub fn reached_by(&self, changed: Region) -> impl Iterator<Item = (TileLevel, Region)> {
        self.levels.iter().scan(changed, |points, &level| {
            if level.level > 0 {
                *points = points.halved(level.region().last);
            }
            Some((level, *points))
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

impl TileLevel {
    /// All of its points, with those that its last tiles hold beyond the map.
    pub fn region(&self) -> Region {
        Region::up_to(self.tiles * TILE_CELLS)
    }

    /// Cuts some of its points up by tile. A point on a border is in each tile that it borders.
    pub fn parts(self, points: Region) -> impl Iterator<Item = TilePart> {
        points.squares(TILE_CELLS, self.tiles).points().filter_map(move |tile| {
            let points = Region::of_square(tile, TILE_CELLS, UVec2::MAX).intersection(points)?;
            Some(TilePart {
                slot: self.first_slot + tile.y * self.tiles.x + tile.x,
                offset: points.first - tile * TILE_CELLS,
                points,
            })
        })
    }
}
