//! Which tile is in which of a fixed number of slots.
//!
//! A tile is in the pool only while its parent is, so there is always a coarser one to draw in its place.

use crate::terrain::{TileId, TilePyramid};

#[derive(Clone, Copy, Default)]
struct TileState {
    slot: Option<u32>,
    /// 0 if it is not wanted.
    urgency: f64,
    /// The last round in which it was among the chosen.
    chosen_in: u64,
}

pub(crate) struct Pool {
    tiles: TilePyramid,
    slots: Vec<Option<TileId>>,
    /// By [`TilePyramid::index`].
    states: Vec<TileState>,
    /// By [`TilePyramid::index`]: the slot of the tile or of its finest ancestor in the pool, plus that one's level times 65536.
    table: Vec<u32>,
    wanted: Vec<TileId>,
    round: u64,
}

impl Pool {
    pub fn new(tiles: TilePyramid, capacity: u32) -> Self {
        let count = tiles.slots() as usize;
        let (states, table) = (vec![TileState::default(); count], vec![0; count]);
        Self { tiles, slots: vec![None; capacity as usize], states, table, wanted: Vec::new(), round: 1 }
    }

    pub fn table(&self) -> &[u32] {
        &self.table
    }

    pub fn slot_of(&self, tile: TileId) -> Option<u32> {
        self.states[self.tiles.index(tile)].slot
    }

    /// Each tile that it holds, with its slot.
    pub fn held(&self) -> impl Iterator<Item = (TileId, u32)> {
        self.slots.iter().zip(0..).filter_map(|(&tile, slot)| Some((tile?, slot)))
    }

    pub fn wanted_count(&self) -> usize {
        self.wanted.len()
    }

    /// For a new view. Within one, urgencies only rise, so that no two tiles can push each other out for ever.
    pub fn clear_wants(&mut self) {
        self.wanted.drain(..).for_each(|tile| self.states[self.tiles.index(tile)].urgency = 0.0);
    }

    /// Wants a tile and so its ancestors, at least this urgently, which is above 0.
    pub fn want(&mut self, tile: TileId, urgency: f64) {
        for tile in std::iter::successors(Some(tile), |&tile| self.tiles.parent(tile)) {
            let state = &mut self.states[self.tiles.index(tile)];
            if state.urgency >= urgency {
                break;
            } else if std::mem::replace(&mut state.urgency, urgency) == 0.0 {
                self.wanted.push(tile);
            }
        }
    }

    /// Chooses as many of the wanted tiles as fit. They are then safe from eviction.
    pub fn choose(&mut self) {
        let rank = |&tile: &TileId| (self.states[self.tiles.index(tile)].urgency.to_bits(), self.tiles.index(tile));
        // Coarser levels have the higher indices, so a parent comes before its children.
        self.wanted.sort_unstable_by_key(|tile| std::cmp::Reverse(rank(tile)));
        self.round += 1;
        for &tile in self.wanted.iter().take(self.slots.len()) {
            self.states[self.tiles.index(tile)].chosen_in = self.round;
        }
    }

    /// The most urgent first.
    pub fn chosen(&self) -> &[TileId] {
        &self.wanted[..self.wanted.len().min(self.slots.len())]
    }

    pub fn has_parent_of(&self, tile: TileId) -> bool {
        self.tiles.parent(tile).is_none_or(|parent| self.slot_of(parent).is_some())
    }

    /// Finds a slot for a tile that has loaded, and returns it with the tile that it pushed out. One that is no longer
    /// chosen gets only a free slot.
    pub fn admit(&mut self, tile: TileId) -> Option<(u32, Option<TileId>)> {
        let state = self.states[self.tiles.index(tile)];
        if let Some(slot) = state.slot {
            return Some((slot, None));
        }
        let free = self.slots.iter().position(Option::is_none);
        let slot = free
            .or_else(|| self.victim().filter(|_| state.chosen_in == self.round))
            .filter(|_| self.has_parent_of(tile))?;
        let evicted = self.slots[slot].replace(tile);
        if let Some((evicted, parent)) = evicted.and_then(|tile| Some((tile, self.tiles.parent(tile)?))) {
            self.states[self.tiles.index(evicted)].slot = None;
            self.point(evicted, self.table[self.tiles.index(parent)]);
        }
        self.states[self.tiles.index(tile)].slot = Some(slot as u32);
        self.point(tile, slot as u32 | tile.level << 16);
        Some((slot as u32, evicted))
    }

    /// Of the tiles that have no children in the pool, the one that has gone unchosen for longest.
    fn victim(&self) -> Option<usize> {
        let leaves =
            self.held().filter(|&(tile, _)| self.tiles.children(tile).all(|child| self.slot_of(child).is_none()));
        let oldest = leaves.map(|(tile, slot)| (self.states[self.tiles.index(tile)].chosen_in, slot as usize)).min();
        oldest.filter(|&(chosen_in, _)| chosen_in < self.round).map(|(_, slot)| slot)
    }

    /// Sets the entries of a tile and of all under it, none of which is in the pool.
    fn point(&mut self, tile: TileId, entry: u32) {
        self.table[self.tiles.index(tile)] = entry;
        self.tiles.children(tile).for_each(|child| self.point(child, entry));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::terrain::grid;
    use glam::UVec2;

    #[test]
    fn the_table_names_the_finest_held_ancestor_and_the_chosen_always_find_room() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..60 {
            let tiles = TilePyramid::new(UVec2::new(random.u32(1..3000), random.u32(1..3000)));
            let levels = tiles.levels().iter();
            let all: Vec<_> =
                levels.flat_map(|it| grid::points(it.tiles).map(|at| TileId { level: it.level, at })).collect();
            let mut pool = Pool::new(tiles.clone(), random.u32(1..30));
            for _ in 0..20 {
                pool.clear_wants();
                (0..random.u32(1..12)).for_each(|_| pool.want(all[random.usize(..all.len())], random.u8(1..5).into()));
                pool.choose();
                for tile in pool.chosen().to_vec() {
                    // A load from an earlier view may come in between.
                    pool.admit(all[random.usize(..all.len())]);
                    assert!(pool.admit(tile).is_some());
                }
                assert!(pool.chosen().iter().all(|&tile| pool.slot_of(tile).is_some()));
                for &tile in &all {
                    let mut line = std::iter::successors(Some(tile), |&tile| tiles.parent(tile));
                    let entry = line.find_map(|tile| Some(pool.slot_of(tile)? | tile.level << 16));
                    assert_eq!(Some(pool.table()[tiles.index(tile)]), entry);
                    assert!(pool.slot_of(tile).is_none() || pool.has_parent_of(tile));
                }
            }
        }
    }
}
