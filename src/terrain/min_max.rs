//! The min/max quadtree: the lowest and highest ground in ever larger squares, exact after every edit.

use glam::UVec2;

use super::grid;
use crate::terrain::raster::region::Region;
use crate::terrain::raster::span::Span;
use crate::terrain::raster::window::Window;
use crate::terrain::tiles::pyramid::TILE_CELLS;

/// Cells along the side of the smallest squares.
const LEAF_CELLS: u32 = 8;

/// The tree of a map in memory, of a streamed map down to its tiles, or of one such tile.
#[derive(Clone, Debug)]
pub struct MinMaxTree {
    region: Region,
    leaf_cells: u32,
    /// From the leaves up. Squares are counted from the region's corner.
    levels: Vec<Window<Span>>,
}

impl MinMaxTree {
    pub fn new(map: &Window) -> Self {
        Self::over(map.region, LEAF_CELLS, |_, samples| map.span_in(samples))
    }

    /// Its leaves are the finest tiles, whose spans are given row by row.
    pub fn of_tiles(region: Region, spans: &[Span]) -> Self {
        let tiles = Region::up_to((region.last - 1) / TILE_CELLS);
        Self::over(region, TILE_CELLS, |tile, _| spans[tiles.index(tile)])
    }

    /// Follows a change to some samples of a whole map.
    pub fn update(&mut self, map: &Window, changed: Region) {
        for level in 0..self.levels.len() {
            let all = self.levels[level].region;
            for square in changed.squares(LEAF_CELLS << level, all.size()).points() {
                let span = self.measure(level, square, |_, samples| map.span_in(samples));
                self.levels[level].values[all.index(square)] = span;
            }
        }
    }

    pub fn has_tiles_for_leaves(&self) -> bool {
        self.leaf_cells == TILE_CELLS
    }

    pub fn top_level(&self) -> usize {
        self.levels.len() - 1
    }

    /// `None` outside its region.
    pub fn span(&self, level: usize, square: UVec2) -> Option<Span> {
        let spans = &self.levels[level];
        spans.region.contains(square).then(|| spans.at(square))
    }

    pub fn samples(&self, level: usize, square: UVec2) -> Region {
        let (corner, side) = (self.region.first, self.leaf_cells << level);
        Region { first: corner + square * side, last: (corner + (square + 1) * side).min(self.region.last) }
    }

    fn over(region: Region, leaf_cells: u32, leaf: impl Fn(UVec2, Region) -> Span) -> Self {
        let mut tree = Self { region, leaf_cells, levels: Vec::new() };
        while tree.levels.last().is_none_or(|spans| spans.values.len() > 1) {
            let level = tree.levels.len();
            let squares = Region::up_to((region.size() - 2) / (leaf_cells << level));
            tree.levels.push(Window::from_fn(squares, |square| tree.measure(level, square, &leaf)));
        }
        tree
    }

    fn measure(&self, level: usize, square: UVec2, leaf: impl Fn(UVec2, Region) -> Span) -> Span {
        if level == 0 {
            return leaf(square, self.samples(0, square));
        }
        let quarters = grid::CORNERS.into_iter().filter_map(|quarter| self.span(level - 1, 2 * square + quarter));
        quarters.collect()
    }
}
