//! The min/max quadtree: the lowest and highest ground in ever larger squares, exact after every edit.

use glam::UVec2;

use super::grid;
use super::region::Region;
use super::samples::Samples;
use super::span::Span;
use super::tiles::TILE_CELLS;
use super::window::Window;

/// Cells along the side of the smallest squares.
const LEAF_CELLS: u32 = 8;

/// That of a map in memory, of a streamed map down to its tiles, or of one such tile.
#[derive(Clone, Debug)]
pub struct SpanTree {
    region: Region,
    leaf_cells: u32,
    /// From the leaves up. Squares are counted from the region's corner.
    levels: Vec<Window<Span>>,
}

impl SpanTree {
    pub(super) fn new(map: Samples, region: Region) -> Self {
        Self::over(region, LEAF_CELLS, |_, Region { first, last }| map.span_in(first, last))
    }

    /// Its leaves are the finest tiles, whose spans are given row by row.
    pub(super) fn of_tiles(region: Region, spans: &[Span]) -> Self {
        let tiles = Region::up_to((region.last - 1) / TILE_CELLS);
        Self::over(region, TILE_CELLS, |tile, _| spans[tiles.index(tile)])
    }

    /// Follows a change to some samples of a whole map.
    pub(super) fn update(&mut self, map: Samples, changed: Region) {
        for level in 0..self.levels.len() {
            let all = self.levels[level].region;
            for square in changed.squares(LEAF_CELLS << level, all.size()).points() {
                let span = self.measure(level, square, |_, Region { first, last }| map.span_in(first, last));
                self.levels[level].values[all.index(square)] = span;
            }
        }
    }

    pub(super) fn has_tiles_for_leaves(&self) -> bool {
        self.leaf_cells == TILE_CELLS
    }

    pub(super) fn top_level(&self) -> usize {
        self.levels.len() - 1
    }

    /// `None` outside its region.
    pub(super) fn span(&self, level: usize, square: UVec2) -> Option<Span> {
        let spans = &self.levels[level];
        spans.region.contains(square).then(|| spans.at(square))
    }

    pub(super) fn samples(&self, level: usize, square: UVec2) -> Region {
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
        quarters.fold(Span::EMPTY, Span::union)
    }
}
