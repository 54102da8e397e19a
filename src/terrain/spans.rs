//! The min/max quadtree: the lowest and highest ground in ever larger squares, exact after every edit.

use glam::UVec2;
use rayon::prelude::*;

use super::grid;
use super::heightmap::Heightmap;
use super::region::Region;
use super::span::Span;
use super::tiles::TILE_CELLS;

/// Cells along the side of the smallest squares.
const LEAF_CELLS: u32 = 8;

#[derive(Clone, Debug)]
pub(super) struct SpanTree {
    /// A streamed map's leaves are its tiles.
    pub leaf_cells: u32,
    /// From the leaves up: squares across and down, and their spans row by row.
    levels: Vec<(UVec2, Vec<Span>)>,
}

impl SpanTree {
    pub fn new(map: &Heightmap) -> Self {
        let leaf_cells = if map.is_streamed() { TILE_CELLS } else { LEAF_CELLS };
        let mut tree = Self { leaf_cells, levels: Vec::new() };
        while tree.levels.last().is_none_or(|(count, _)| *count != UVec2::ONE) {
            let level = tree.levels.len();
            let count = map.last().map(|cells| cells.div_ceil(leaf_cells << level));
            let measure = |index: u32| tree.measure(map, level, UVec2::new(index % count.x, index / count.x));
            let spans = (0..count.element_product()).into_par_iter().map(measure).collect();
            tree.levels.push((count, spans));
        }
        tree
    }

    /// Follows a change to some samples.
    pub fn update(&mut self, map: &Heightmap, changed: Region) {
        for level in 0..self.levels.len() {
            let count = self.levels[level].0;
            for square in changed.squares(LEAF_CELLS << level, count).points() {
                self.levels[level].1[(square.y * count.x + square.x) as usize] = self.measure(map, level, square);
            }
        }
    }

    pub fn top_level(&self) -> usize {
        self.levels.len() - 1
    }

    /// `None` outside the map.
    pub fn span(&self, level: usize, square: UVec2) -> Option<Span> {
        let (count, spans) = &self.levels[level];
        square.cmplt(*count).all().then(|| spans[(square.y * count.x + square.x) as usize])
    }

    fn measure(&self, map: &Heightmap, level: usize, square: UVec2) -> Span {
        if let Some(digest) = map.digest().filter(|_| level == 0) {
            return digest.tile_spans[(square.y * map.last().x.div_ceil(TILE_CELLS) + square.x) as usize];
        } else if level == 0 {
            let Region { first, last } = Region::of_square(square, LEAF_CELLS, map.last());
            return map.samples().span_in(first, last);
        }
        let quarters = grid::CORNERS.into_iter().filter_map(|quarter| self.span(level - 1, 2 * square + quarter));
        quarters.fold(Span::EMPTY, Span::union)
    }
}
