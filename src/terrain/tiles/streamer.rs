//! Keeps the pool filled with what a view needs, the most visible error first.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::UVec2;

use super::change_log::{ChangeLog, TerrainChange};
use super::loader::{Loader, Request};
use super::pool::Pool;
use super::pyramid::{TILE_CELLS, TileId, TilePyramid, least_footprint};
use super::shadows::{Shadows, streamed_base_level};
use super::store::{Needs, TileSink};
use super::texels::{Plane, TILE_BYTES};
use crate::terrain::disk::disk_tiles::NodeFile;
use crate::terrain::{Damaged, Heightmap, PatchSize, Quadtree, Region, Selection, Stream, Sun, Void};

/// The most that a frame uploads. It is less than the staging ring, so no frame waits for its own copies.
const BYTES_PER_FRAME: u64 = 6 << 20;
/// A tile is given up after so many failures in a row.
const TRIES: u32 = 4;
/// Tiles that the pixel bound needs come before any that only sharpen the light, whose urgency is less than this.
const FOR_THE_BOUND: f64 = 1e6;
/// Coarse triangles lie a little off the boxes of the tiles that they are shaded from.
const DEPTH_MARGIN: f64 = 0.95;
/// `lookUp` in `shaders/include/tiles/lookup.glsl` reads a tile only where its parent's cells are this many least
/// footprints wide: the cube root of 2.
const LEAST_BLUR: f64 = 1.2599;

/// How the pool stands, in tiles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Residency {
    /// Its slots.
    pub capacity: u32,
    /// The slots that are filled.
    pub held: u32,
    /// What the view is known to need. If that is more than the capacity, part of the picture stays coarse.
    pub wanted: u32,
    /// The tiles that are still to come, or to come again with new shadows.
    pub pending: u32,
    /// The tiles that have been given up.
    pub failed: u32,
}

/// The pool, and its loads.
pub struct Streamer {
    pub terrain: Arc<Heightmap>,
    pub stream: Arc<Stream>,
    cut: &'static [Void],
    pool: Pool,
    loader: Loader,
    /// One for each of the store's quadtrees, in their order.
    nodes: Arc<[Arc<NodeFile>]>,
    shadows: Option<Arc<Shadows>>,
    /// For each slot: the sun that its light has.
    suns: Vec<Option<Sun>>,
    needs: Option<Needs>,
    /// Whether `needs` has all the tiles that it is going to get.
    is_complete: bool,
    failures: HashMap<TileId, u32>,
    failure: Option<anyhow::Error>,
}

impl Streamer {
    pub fn new(terrain: Arc<Heightmap>, stream: Arc<Stream>, slots: u32, cut: &'static [Void]) -> Result<Self> {
        Ok(Self {
            pool: Pool::new(stream.tiles.layout.pyramid.clone(), slots),
            loader: Loader::new(&stream)?,
            nodes: Arc::default(),
            shadows: None,
            suns: vec![None; slots as usize],
            needs: None,
            is_complete: false,
            failures: HashMap::new(),
            failure: None,
            terrain,
            stream,
            cut,
        })
    }

    /// A tree with the nodes of the tiles that are in the pool. From now on, each tile brings its nodes.
    pub fn new_quadtree(&mut self, patch_size: PatchSize) -> Result<Quadtree> {
        let (tiles, slots) = (&self.stream.tiles, self.suns.len() as u32);
        let file = tiles.nodes(patch_size)?;
        let mut tree = Quadtree::paged(&self.terrain, patch_size, slots, &tiles.upper_nodes(&file)?);
        for (tile, slot) in self.pool.held() {
            tree.admit(tile, slot, &tiles.read_nodes(&file, tile)?);
        }
        self.nodes = self.nodes.iter().cloned().chain([file]).collect();
        Ok(tree)
    }

    /// Uploads one frame's worth of what has loaded. Given a selection to work in, it goes on until the view has all
    /// that it needs, or all of that which fits. The top tile, without which nothing can be drawn, is always waited for.
    pub fn load(
        &mut self,
        needs: &Needs,
        mut selection: Option<&mut Selection>,
        trees: &mut [Quadtree],
        changes: &mut ChangeLog,
        sink: &mut dyn TileSink,
    ) -> Result<()> {
        if selection.is_some() && self.is_complete && self.needs == Some(*needs) {
            return self.stream.check();
        }
        loop {
            self.receive(trees, changes, sink)?;
            let residency = match &mut selection {
                Some(selection) => {
                    let tree = trees.iter().find(|tree| tree.patch_size() == needs.patch_size);
                    selection.choose(tree.context("there is no quadtree")?, &needs.culling, needs.pixel_error);
                    self.request(needs, selection.tiles())
                }
                None if self.pool.slot_of(self.pyramid().top()).is_none() => self.request(needs, &[]),
                None => return Ok(()),
            };
            if residency.pending == 0 {
                self.take_failure()?;
                ensure!(residency.failed == 0, "a tile cannot be loaded");
                self.is_complete = true;
                return self.stream.check();
            }
            self.loader.wait();
        }
    }

    /// Asks for what a view needs. `for_patches` is its [`Selection::tiles`].
    pub fn request(&mut self, needs: &Needs, for_patches: &[(TileId, f64)]) -> Residency {
        if self.needs.replace(*needs) != Some(*needs) {
            self.pool.clear_wants();
            self.is_complete = false;
        }
        let top = self.pyramid().top();
        self.pool.want(top, f64::INFINITY);
        for_patches.iter().for_each(|&(tile, pixels)| self.pool.want(tile, FOR_THE_BOUND + pixels));
        if needs.landform.is_some() {
            self.want_for_shading(needs, top);
        }
        self.pool.choose();
        // A sun that keeps moving is followed in whole passes over the pool, so that no tile is left far behind.
        let is_pass_over =
            !self.pool.chosen().iter().any(|&tile| self.pool.slot_of(tile).is_some() && self.is_due(tile));
        if let Some(sun) = needs.sun.filter(|&sun| is_pass_over && Some(sun) != self.sun()) {
            self.shadows = Some(Arc::new(Shadows::new(sun, streamed_base_level(self.pyramid()))));
        }

        let due = || self.pool.chosen().iter().copied().filter(|&tile| self.is_due(tile));
        let requests = due().filter(|&tile| self.pool.has_parent_of(tile)).map(|tile| Request {
            tile,
            planes: if self.pool.slot_of(tile).is_some() { &[Plane::Light] } else { &Plane::ALL },
            nodes: self.nodes.clone(),
            shadows: self.shadows.clone(),
            cut: self.cut,
        });
        let pending = due().count() as u32;
        self.loader.ask(requests.collect());
        Residency {
            capacity: self.suns.len() as u32,
            held: self.pool.held().count() as u32,
            wanted: self.pool.wanted_count() as u32,
            pending,
            failed: self.pool.chosen().iter().filter(|&&tile| self.is_given_up(tile)).count() as u32,
        }
    }

    /// Fails, once, if a tile has been given up. Coarser tiles stand in for that one.
    pub fn take_failure(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    fn receive(&mut self, trees: &mut [Quadtree], changes: &mut ChangeLog, sink: &mut dyn TileSink) -> Result<()> {
        let mut has_new_table = false;
        for _ in 0..BYTES_PER_FRAME / TILE_BYTES {
            let Some((Request { tile: id, planes, shadows, .. }, loaded)) = self.loader.take() else { break };
            let tile = match loaded {
                Ok(tile) => tile,
                Err(error) => {
                    self.count_failure(id, error);
                    continue;
                }
            };
            self.failures.remove(&id);
            // Since it was asked for, it may have left the pool, or a tree may have been added. It is then asked for again.
            let is_new = self.pool.slot_of(id).is_none();
            let is_whole = !is_new || (planes == Plane::ALL && tile.nodes.len() == trees.len());
            let Some((slot, evicted)) = is_whole.then(|| self.pool.admit(id)).flatten() else { continue };
            has_new_table |= is_new;
            for (tree, nodes) in trees.iter_mut().zip(&tile.nodes) {
                evicted.into_iter().for_each(|evicted| tree.evict(evicted));
                tree.admit(id, slot, nodes);
            }
            for id in evicted.into_iter().chain([id]) {
                // The top tile serves all coarser levels too.
                let level = if id == self.pyramid().top() { u32::MAX } else { id.level };
                changes.push(TerrainChange::Look(Region::of_square(id.at, TILE_CELLS << id.level, UVec2::MAX), level));
            }
            self.suns[slot as usize] = shadows.map(|shadows| shadows.sun);
            planes
                .iter()
                .zip(&tile.planes)
                .try_for_each(|(&plane, texels)| sink.write(plane, slot, UVec2::ZERO, texels))?;
        }
        if has_new_table { sink.set_residency(self.pool.table()) } else { Ok(()) }
    }

    fn want_for_shading(&mut self, needs: &Needs, tile: TileId) {
        let (mut bounds, cell) = (self.stream.tile_bounds(tile), self.terrain.cell());
        bounds.max.y = bounds.max.y.max(needs.water_level.unwrap_or(f32::MIN).into());
        let pixel = DEPTH_MARGIN * needs.frustum.least_depth(&bounds) * least_footprint(&needs.frustum, cell);
        // How many such pixels wide a cell of the parent would be.
        let blur = f64::from(2 << tile.level) / pixel;
        if blur > LEAST_BLUR && needs.frustum.may_see(&bounds) {
            self.pool.want(tile, blur.min(FOR_THE_BOUND));
            self.pyramid().children(tile).for_each(|child| self.want_for_shading(needs, child));
        }
    }

    fn pyramid(&self) -> &TilePyramid {
        &self.stream.tiles.layout.pyramid
    }

    fn is_due(&self, tile: TileId) -> bool {
        let shows_shadows = self.needs.is_some_and(|needs| needs.sun.is_some());
        let is_stale = |slot: u32| shows_shadows && self.suns[slot as usize] != self.sun();
        self.pool.slot_of(tile).is_none_or(is_stale) && !self.is_given_up(tile)
    }

    /// It has failed, or it waits for an ancestor that has.
    fn is_given_up(&self, tile: TileId) -> bool {
        let missing_parent = |&tile: &TileId| self.pyramid().parent(tile).filter(|_| !self.pool.has_parent_of(tile));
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
