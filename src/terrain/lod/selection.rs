//! Chooses the patches for one view: fine enough for the pixel error, and balanced so that they can be stitched.

use glam::{DVec3, UVec2, Vec3Swizzles};

use super::frustum::Frustum;
use super::horizon::{Horizon, Sighting};
use super::patch::{Patch, Side};
use super::quadtree::{NodeId, Quadtree};
use crate::terrain::grid;
use crate::terrain::raster::region::Region;
use crate::terrain::tiles::pyramid::TileId;

/// Which patches are left out of a selection.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Culling {
    /// Patches outside the frustum. Without this they stay in, for the GPU to cull.
    pub by_frustum: bool,
    /// Patches behind nearer ground. That takes an eye over the map and above its ground, and a surface with no holes.
    pub by_horizon: bool,
}

/// The patches of a view. Keep it from frame to frame, and choosing allocates nothing.
#[derive(Debug, Default)]
pub struct Selection {
    /// By node index. Only the nodes listed in `split` are set.
    is_split: Vec<bool>,
    split: Vec<usize>,
    patches: Vec<Patch>,
    in_sight: usize,
    horizon: Horizon,
    pixel_error: f64,
    tiles: Vec<(TileId, f64)>,
}

impl Selection {
    /// Chooses anew, so that no point in sight is drawn more than `pixel_error` pixels from where the full-resolution
    /// surface has it. An error of 0 takes every sample, even where fewer would lie in the same plane.
    pub fn choose(&mut self, tree: &Quadtree, frustum: &Frustum, pixel_error: f64) {
        self.choose_culled(tree, frustum, pixel_error, Culling { by_frustum: true, by_horizon: false });
    }

    /// Chooses the surface that [`Self::choose`] does, with more or fewer of its unseen patches left out.
    pub fn choose_culled(&mut self, tree: &Quadtree, frustum: &Frustum, pixel_error: f64, culling: Culling) {
        let excess = |id: NodeId| {
            let bounds = Some(tree.bounds(id)).filter(|bounds| frustum.may_see(bounds))?;
            Some(frustum.pixels_spanned(tree.error(id), &bounds))
                .filter(|&pixels| pixel_error == 0.0 || pixels > pixel_error)
        };
        self.start(tree);
        self.refine(tree, &excess, tree.root());
        self.collect(tree, frustum, tree.root(), culling);
    }

    /// Chooses for no view: a node is split if `is_too_coarse`, given its samples and its error in metres.
    pub(crate) fn choose_where(&mut self, tree: &Quadtree, is_too_coarse: impl Fn(Region, f64) -> bool) {
        self.start(tree);
        self.refine(tree, &|id| is_too_coarse(tree.shape().samples(id), tree.error(id)).then_some(0.0), tree.root());
        // Any order will do.
        self.collect(tree, &Frustum::new(DVec3::ZERO, DVec3::NEG_Z, 45.0, UVec2::ONE), tree.root(), Culling::default());
    }

    fn start(&mut self, tree: &Quadtree) {
        self.horizon.clear();
        self.split.drain(..).for_each(|index| self.is_split[index] = false);
        self.is_split.resize(tree.node_count(), false);
        self.patches.clear();
        self.tiles.clear();
        (self.in_sight, self.pixel_error) = (0, 0.0);
    }

    /// The patches, from front to back.
    pub fn patches(&self) -> &[Patch] {
        &self.patches
    }

    /// How many of them may be in sight.
    pub fn in_sight(&self) -> usize {
        self.in_sight
    }

    /// The bound that these patches meet, which is at most the one asked for unless tiles are missing.
    pub fn pixel_error(&self) -> f64 {
        self.pixel_error
    }

    /// For a streamed tree: the tiles that it used or missed, each with an error in pixels that it mends. They repeat.
    pub fn tiles(&self) -> &[(TileId, f64)] {
        &self.tiles
    }

    /// `excess` gives the error of a node that is too coarse.
    fn refine(&mut self, tree: &Quadtree, excess: &impl Fn(NodeId) -> Option<f64>, id: NodeId) {
        if id.level > 0 && tree.shape().contains(id) && excess(id).is_some_and(|pixels| self.split(tree, id, pixels)) {
            for quarter in grid::CORNERS {
                self.refine(tree, excess, id.child(quarter));
            }
        }
    }

    /// Splits a node, after whatever else must split for its children to be at most one level finer than a neighbour.
    ///
    /// If any of that takes a tile that is not in the pool, the node stays whole. So a late tile never opens a crack.
    fn split(&mut self, tree: &Quadtree, id: NodeId, pixels: f64) -> bool {
        if self.has_split(tree, id) {
            return true;
        }
        let needed = tree.tile_of(id.child(UVec2::ZERO));
        self.tiles.extend(needed.map(|(tile, _)| (tile, pixels)));
        let mut neighbours =
            Side::ALL.map(|side| id.neighbour(side)).into_iter().filter(|&it| tree.shape().contains(it));
        let can_split = needed.is_none_or(|(_, slot)| slot.is_some())
            && neighbours.all(|neighbour| self.split(tree, neighbour.parent(), pixels));
        let Some(index) = tree.find(id).filter(|_| can_split) else { return false };
        self.is_split[index] = true;
        self.split.push(index);
        true
    }

    fn has_split(&self, tree: &Quadtree, id: NodeId) -> bool {
        tree.find(id).is_some_and(|index| self.is_split[index])
    }

    fn collect(&mut self, tree: &Quadtree, frustum: &Frustum, id: NodeId, culling: Culling) {
        let bounds = tree.bounds(id);
        let (is_in_sight, is_split) = (frustum.may_see(&bounds), self.has_split(tree, id));
        if let Some(sighting) = culling.by_horizon.then(|| Sighting::of(&tree.inner_bounds(id), frustum)).flatten() {
            if is_in_sight && self.horizon.hides(&sighting) {
                return;
            }
            // A summit above the picture hides what is behind its foot.
            if !is_in_sight || !is_split {
                self.horizon.raise(&sighting);
            }
        }
        if !is_in_sight && culling.by_frustum {
            return;
        }
        if is_split {
            // The quarter that the eye is nearest to can hide the others, and none of them can hide it.
            let nearest = UVec2::from(frustum.eye.xz().cmpgt(tree.middle(id)));
            for child in grid::CORNERS.map(|quarter| id.child(quarter ^ nearest)) {
                if tree.shape().contains(child) {
                    self.collect(
                        tree,
                        frustum,
                        child,
                        Culling { by_horizon: culling.by_horizon && is_in_sight, ..culling },
                    );
                }
            }
        } else {
            let is_coarser = |side: &Side| {
                let neighbour = id.neighbour(*side);
                tree.shape().contains(neighbour) && !self.has_split(tree, neighbour.parent())
            };
            let stitch = Side::ALL.into_iter().filter(is_coarser).map(|side| side as u32).sum();
            self.patches.push(Patch { stitch, ..tree.shape().patch(id) });
            if is_in_sight {
                self.in_sight += 1;
                self.pixel_error = self.pixel_error.max(frustum.pixels_spanned(tree.error(id), &bounds));
            }
        }
    }
}
