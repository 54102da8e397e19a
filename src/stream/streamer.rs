//! Keeps the pool filled with what a view needs, the most visible error first.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::Stream;
use super::loader::Loader;
use super::pool::Pool;
use super::pyramid::NodeFile;
use super::records::Damaged;
use super::shadows::Shadows;
use super::tile::{Request, Tile};
use crate::terrain::{Frustum, Heightmap, PatchSize, Quadtree, Sun, TileId, least_footprint};

/// A tile is given up after so many failures in a row.
const TRIES: u32 = 4;
/// Tiles that the pixel bound needs come before any that only sharpen the light, whose urgency is less than this.
const FOR_THE_BOUND: f64 = 1e6;
/// Coarse triangles lie a little off the boxes of the tiles that they are shaded from.
const DEPTH_MARGIN: f64 = 0.95;
/// `lookUp` in `shaders/include/tiles.glsl` reads a tile only where its parent's cells are this many least
/// footprints wide: the cube root of 2.
const LEAST_BLUR: f64 = 1.2599;

/// What a view needs of the pool, besides the tiles of its patches.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Needs {
    /// What the camera sees.
    pub frustum: Frustum,
    /// What patches are chosen for, and to within how many pixels.
    pub selection: (Frustum, f64),
    /// Whether pixels read tiles at all.
    pub is_shaded: bool,
    /// Water is shaded from the tiles under it.
    pub water_level: Option<f32>,
    /// `None` if no shadows are shown.
    pub sun: Option<Sun>,
}

/// How the pool stands, in tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Residency {
    /// Its slots.
    pub capacity: u32,
    /// Those that are filled.
    pub held: u32,
    /// What the view is known to need. If that is more than the capacity, part of the picture stays coarse.
    pub wanted: u32,
    /// Those that are still to come, or to come again with new shadows.
    pub pending: u32,
    /// Those that have been given up.
    pub failed: u32,
}

/// The pool, its loads, and the quadtree that follows it.
pub struct Streamer {
    stream: Stream,
    pool: Pool,
    tree: Quadtree,
    nodes: Arc<NodeFile>,
    loader: Loader,
    shadows: Option<Arc<Shadows>>,
    /// For each slot: the sun that its light has.
    suns: Vec<Option<Sun>>,
    needs: Option<Needs>,
    failures: HashMap<TileId, u32>,
    failure: Option<anyhow::Error>,
}

impl Streamer {
    /// Its pool is empty until it [asks for the top tile](Self::ask_for_top). The first use of a patch size measures its errors.
    pub fn new(stream: &Stream, terrain: &Heightmap, patch_size: PatchSize, capacity: u32) -> Result<Self> {
        let (pyramid, nodes) = (&stream.pyramid, stream.pyramid.nodes(patch_size)?);
        Ok(Self {
            stream: stream.clone(),
            pool: Pool::new(pyramid.tiles.clone(), capacity),
            tree: Quadtree::streamed(terrain, patch_size, capacity, &pyramid.upper_nodes(&nodes)?),
            nodes,
            loader: Loader::new(&stream.source)?,
            shadows: None,
            suns: vec![None; capacity as usize],
            needs: None,
            failures: HashMap::new(),
            failure: None,
        })
    }

    /// It has the nodes of the tiles that are in the pool.
    pub fn tree(&self) -> &Quadtree {
        &self.tree
    }

    /// For `shaders/include/residency.glsl`.
    pub fn table(&self) -> &[u32] {
        self.pool.table()
    }

    /// Asks for the top tile, without which nothing can be drawn. Returns whether that is still to come.
    pub fn ask_for_top(&mut self) -> bool {
        self.pool.want(self.stream.pyramid.tiles.top(), f64::INFINITY);
        self.ask() > 0
    }

    /// Asks for what a view needs. `for_patches` is its [`Selection::tiles`](crate::terrain::Selection::tiles).
    pub fn request(&mut self, terrain: &Heightmap, needs: Needs, for_patches: &[(TileId, f64)]) -> Residency {
        if self.needs.replace(needs) != Some(needs) {
            self.pool.forget_wants();
        }
        let top = self.stream.pyramid.tiles.top();
        self.pool.want(top, f64::INFINITY);
        for_patches.iter().for_each(|&(tile, pixels)| self.pool.want(tile, FOR_THE_BOUND + pixels));
        if needs.is_shaded {
            self.want_for_shading(terrain, &needs, top);
        }
        let mut pending = self.ask();
        // A sun that keeps moving is followed in whole passes over the pool, so that no tile is left far behind.
        let is_pass_over =
            !self.pool.chosen().iter().any(|&tile| self.pool.slot_of(tile).is_some() && self.is_due(tile));
        if let Some(sun) = needs.sun.filter(|&sun| is_pass_over && Some(sun) != self.sun()) {
            self.shadows = Some(Arc::new(Shadows::new(sun)));
            pending = self.ask();
        }
        let [capacity, held, wanted] =
            [self.suns.len(), self.pool.held_count(), self.pool.wanted_count()].map(|count| count as u32);
        let failed = self.pool.chosen().iter().filter(|&&tile| self.is_given_up(tile)).count() as u32;
        Residency { capacity, held, wanted, pending, failed }
    }

    /// Hands `upload` up to `most` loaded tiles, each with its slot and the tile that has left that. Returns whether the table has changed.
    pub fn receive(
        &mut self,
        most: usize,
        mut upload: impl FnMut(TileId, &Tile, u32, Option<TileId>) -> Result<()>,
    ) -> Result<bool> {
        let mut has_changed = false;
        for _ in 0..most {
            let Some((Request { tile: id, shadows, .. }, loaded)) = self.loader.take() else { break };
            let tile = match loaded {
                Ok(tile) => tile,
                Err(error) => {
                    self.count_failure(id, error);
                    continue;
                }
            };
            self.failures.remove(&id);
            has_changed |= self.pool.slot_of(id).is_none();
            let Some((slot, evicted)) = self.pool.admit(id) else { continue };
            evicted.into_iter().for_each(|evicted| self.tree.evict(evicted));
            self.tree.admit(id, slot, &tile.nodes);
            self.suns[slot as usize] = shadows.map(|shadows| shadows.sun);
            upload(id, &tile, slot, evicted)?;
        }
        Ok(has_changed)
    }

    /// Until there is a tile to receive, if any has been asked for.
    pub fn wait(&self) {
        self.loader.wait();
    }

    /// Fails, once, if a tile has been given up. Coarser tiles stand in for that one.
    pub fn take_failure(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    /// Fails if the last view needs a tile that has been given up.
    pub fn check(&mut self) -> Result<()> {
        self.take_failure()?;
        self.pool.chosen().iter().all(|&tile| !self.is_given_up(tile)).then_some(()).context("a tile cannot be loaded")
    }

    fn want_for_shading(&mut self, terrain: &Heightmap, needs: &Needs, tile: TileId) {
        let mut bounds = terrain.tile_bounds(tile);
        bounds.max.y = bounds.max.y.max(needs.water_level.unwrap_or(f32::MIN).into());
        let pixel = DEPTH_MARGIN * needs.frustum.least_depth(&bounds) * least_footprint(&needs.frustum, terrain.cell());
        // How many such pixels wide a cell of the parent would be.
        let blur = f64::from(2 << tile.level) / pixel;
        if blur > LEAST_BLUR && needs.frustum.may_see(&bounds) {
            self.pool.want(tile, blur.min(FOR_THE_BOUND));
            self.stream.pyramid.tiles.children(tile).for_each(|child| self.want_for_shading(terrain, needs, child));
        }
    }

    /// Returns how many tiles are still to come.
    fn ask(&mut self) -> u32 {
        self.pool.choose();
        let due = || self.pool.chosen().iter().copied().filter(|&tile| self.is_due(tile));
        let request = |tile| Request { tile, nodes: self.nodes.clone(), shadows: self.shadows.clone() };
        self.loader.ask(due().filter(|&tile| self.pool.has_parent_of(tile)).map(request));
        due().count() as u32
    }

    fn is_due(&self, tile: TileId) -> bool {
        let shows_shadows = self.needs.is_some_and(|needs| needs.sun.is_some());
        let is_stale = |slot: u32| shows_shadows && self.suns[slot as usize] != self.sun();
        self.pool.slot_of(tile).is_none_or(is_stale) && !self.is_given_up(tile)
    }

    /// It has failed, or it waits for an ancestor that has.
    fn is_given_up(&self, tile: TileId) -> bool {
        let missing_parent =
            |&tile: &TileId| self.stream.pyramid.tiles.parent(tile).filter(|_| !self.pool.has_parent_of(tile));
        !self.failures.is_empty()
            && std::iter::successors(Some(tile), missing_parent).any(|tile| self.failures.get(&tile) >= Some(&TRIES))
    }

    fn count_failure(&mut self, tile: TileId, error: anyhow::Error) {
        let count = self.failures.entry(tile).or_default();
        *count += 1;
        if *count == TRIES {
            let TileId { level, at } = tile;
            let place = format!("cannot load tile {},{} of level {level}", at.x, at.y);
            self.failure = Some(if error.is::<Damaged>() { error } else { error.context(place) });
        }
    }

    fn sun(&self) -> Option<Sun> {
        self.shadows.as_ref().map(|shadows| shadows.sun)
    }
}
