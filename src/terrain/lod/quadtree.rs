//! The quadtree of patches, with each node's height error and bounds. It does not depend on the camera.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, UVec2};

use super::deviation;
use super::frustum::Aabb;
use super::patch::{Patch, PatchSize, Side};
use super::shape::{TreeShape, seam_width};
use crate::terrain::grid;
use crate::terrain::heightmap::Heightmap;
use crate::terrain::raster::region::Region;
use crate::terrain::raster::span::Span;
use crate::terrain::raster::window::Window;
use crate::terrain::tiles::pyramid::{TILE_CELLS, TileId, TilePyramid};

/// While a stroke goes on, no node is measured that is wider than this many samples, unless it is of level 0 or 1.
const QUICK_SIDE: u32 = 64;
/// The error of the others meanwhile. It is more than any bound allows, so they are always split.
const UNMEASURED: f32 = f32::MAX;

/// A node's place: its level, where 0 is full resolution, and its column and row among the nodes of that level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NodeId {
    pub(crate) level: u32,
    pub(crate) at: UVec2,
}

impl NodeId {
    pub(crate) fn parent(self) -> Self {
        Self { level: self.level + 1, at: self.at / 2 }
    }

    /// `quarter` is one of [`grid::CORNERS`]. The child may lie outside the map.
    pub(crate) fn child(self, quarter: UVec2) -> Self {
        Self { level: self.level - 1, at: self.at * 2 + quarter }
    }

    /// The neighbour may lie outside the map.
    pub(crate) fn neighbour(self, side: Side) -> Self {
        Self { at: self.at.wrapping_add_signed(side.step()), ..self }
    }
}

/// A node answers for its own patch, for the seams that it forces on finer neighbours, and for its descendants.
/// So whatever splits it, and whatever its neighbours do, no triangle that it causes strays further than its error.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Node {
    pub(crate) error: f32,
    pub(crate) span: Span,
}

/// Every patch that a heightmap can be drawn with. Coarser levels take every second sample and never average.
#[derive(Debug, PartialEq)]
pub struct Quadtree {
    shape: TreeShape,
    cell: DVec2,
    /// For each level that is held whole: the index of its first node.
    firsts: Vec<usize>,
    paging: Option<Paging>,
    nodes: Vec<Node>,
}

/// A streamed tree holds the nodes of a level below the top tile's only while their tile is in a slot of the pool.
#[derive(Debug, PartialEq)]
struct Paging {
    tiles: TilePyramid,
    /// By [`TilePyramid::index`].
    slots: Vec<Option<u32>>,
}

impl Quadtree {
    /// Measures every node, on all cores.
    pub fn new(map: &Heightmap, patch_size: PatchSize) -> Self {
        let shape = TreeShape { patch_size, last: map.last() };
        let mut tree = Self { shape, cell: map.cell(), firsts: Vec::new(), paging: None, nodes: Vec::new() };
        let heights = map.holding(map.region());
        Self::measure_under(&heights, shape, tree.root()).iter().for_each(|level| tree.push_level(&level.values));
        tree
    }

    /// A tree for a pool of so many slots, which are empty. `whole` has the nodes of the top tile's level and above.
    pub(crate) fn paged(map: &Heightmap, patch_size: PatchSize, slots: u32, whole: &[Window<Node>]) -> Self {
        let (shape, tiles) = (TreeShape { patch_size, last: map.last() }, TilePyramid::new(map.last()));
        let nodes = bytemuck::zeroed_vec(slots as usize * (TILE_CELLS / patch_size.get()).pow(2) as usize);
        let firsts = vec![0; tiles.top().level as usize];
        let paging = Some(Paging { slots: vec![None; tiles.slots() as usize], tiles });
        let mut tree = Self { shape, cell: map.cell(), firsts, paging, nodes };
        whole.iter().for_each(|level| tree.push_level(&level.values));
        tree
    }

    /// Takes the nodes of a tile that has come into a slot of the pool.
    pub(crate) fn admit(&mut self, tile: TileId, slot: u32, nodes: &Window<Node>) {
        let Some(paging) = &mut self.paging else { return };
        paging.slots[paging.tiles.index(tile)] = Some(slot);
        self.replace(tile.level, nodes);
    }

    /// Forgets those of a tile that has left it.
    pub fn evict(&mut self, tile: TileId) {
        if let Some(paging) = &mut self.paging {
            paging.slots[paging.tiles.index(tile)] = None;
        }
    }

    /// Follows a change to some samples, in a time that does not depend on the map's size. The pixel bound holds at
    /// once, with more triangles than it needs until [`Self::measure_again`].
    pub fn follow(&mut self, map: &Heightmap, changed: Region) {
        self.update(map, changed, QUICK_SIDE.max(self.shape.side(1)));
    }

    /// Makes it just as a new tree would be, after changes within a region.
    pub fn measure_again(&mut self, map: &Heightmap, changed: Region) {
        self.update(map, changed, u32::MAX);
    }

    /// The size of its patches.
    pub fn patch_size(&self) -> PatchSize {
        self.shape.patch_size
    }

    /// A box around a patch of this tree, and the seams that it forces.
    pub fn patch_bounds(&self, patch: &Patch) -> Aabb {
        self.bounds(NodeId { level: patch.level, at: patch.origin / self.shape.side(patch.level) })
    }

    pub(crate) fn shape(&self) -> TreeShape {
        self.shape
    }

    pub(crate) fn root(&self) -> NodeId {
        NodeId { level: self.shape.levels() - 1, at: UVec2::ZERO }
    }

    pub(crate) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The tile that a node comes and goes with, if it does, and the slot that this is in.
    pub(crate) fn tile_of(&self, id: NodeId) -> Option<(TileId, Option<u32>)> {
        let paging = self.paging.as_ref().filter(|paging| id.level < paging.tiles.top().level)?;
        let tile = TileId { level: id.level, at: id.at * self.shape.patch_size.get() / TILE_CELLS };
        Some((tile, paging.slots[paging.tiles.index(tile)]))
    }

    /// `None` while its tile is not in the pool.
    pub(crate) fn find(&self, id: NodeId) -> Option<usize> {
        let Some((tile, slot)) = self.tile_of(id) else {
            return Some(self.firsts[id.level as usize] + Region::up_to(self.shape.nodes(id.level) - 1).index(id.at));
        };
        let side = TILE_CELLS / self.shape.patch_size.get();
        let within = id.at - tile.at * side;
        Some(((slot? * side + within.y) * side + within.x) as usize)
    }

    /// In metres.
    pub(crate) fn error(&self, id: NodeId) -> f64 {
        self.nodes[self.index(id)].error.into()
    }

    pub(crate) fn bounds(&self, id: NodeId) -> Aabb {
        Aabb::of_samples(self.shape.samples(id), self.cell, self.nodes[self.index(id)].span)
    }

    /// A node's box without the seams, so that those of one level do not overlap.
    pub(crate) fn inner_bounds(&self, id: NodeId) -> Aabb {
        Aabb::of_samples(self.shape.footprint(id), self.cell, self.nodes[self.index(id)].span)
    }

    /// The node's middle on the ground, in metres, were it not cut off by the map's border.
    pub(crate) fn middle(&self, id: NodeId) -> DVec2 {
        (id.at.as_dvec2() + 0.5) * f64::from(self.shape.side(id.level)) * self.cell
    }

    /// A node and all its descendants, level by level from the finest.
    pub(crate) fn measure_under(map: &Window, shape: TreeShape, top: NodeId) -> Vec<Window<Node>> {
        let mut levels = Vec::<Window<Node>>::new();
        for level in 0..=top.level {
            let across = 1 << (top.level - level);
            let region = Region { first: top.at * across, last: ((top.at + 1) * across).min(shape.nodes(level)) - 1 };
            let child = |id: NodeId| levels[id.level as usize].at(id.at);
            levels.push(Window::par_from_fn(region, |at| measure(map, shape, NodeId { level, at }, child)));
        }
        levels
    }

    fn index(&self, id: NodeId) -> usize {
        self.find(id).expect("only the children of a split node are visited")
    }

    fn replace(&mut self, level: u32, nodes: &Window<Node>) {
        for at in nodes.region.points() {
            let index = self.index(NodeId { level, at });
            self.nodes[index] = nodes.at(at);
        }
    }

    fn push_level(&mut self, nodes: &[Node]) {
        self.firsts.push(self.nodes.len());
        self.nodes.extend_from_slice(nodes);
    }

    fn update(&mut self, map: &Heightmap, changed: Region, widest_measured: u32) {
        let (map, shape) = (&*map.holding(map.region()), self.shape);
        let new_heights = map.span_in(changed);
        for level in 0..shape.levels() {
            let touched = changed.grown(seam_width(level), shape.last).squares(shape.side(level), shape.nodes(level));
            let node = |id| self.nodes[self.index(id)];
            let updated = Window::par_from_fn(touched, |at| match node(NodeId { level, at }) {
                _ if shape.side(level) <= widest_measured => measure(map, shape, NodeId { level, at }, node),
                old => Node { error: UNMEASURED, span: old.span.union(new_heights) },
            });
            self.replace(level, &updated);
        }
    }
}

/// `child` gives a node of the level below.
fn measure(map: &Window, shape: TreeShape, id: NodeId, child: impl Fn(NodeId) -> Node) -> Node {
    let own = shape.footprint(id);
    if id.level == 0 {
        return Node { error: 0.0, span: map.span_in(own) };
    }
    let mut error = deviation::of_patch(map, shape.patch(id), shape);
    let mut span: Span = shape.samples(id).margins(own).map(|margin| map.span_in(margin)).into_iter().collect();

    for quarter in grid::CORNERS.map(|quarter| id.child(quarter)).into_iter().filter(|&child| shape.contains(child)) {
        let node = child(quarter);
        (error, span) = (error.max(node.error), span.union(node.span));
        for side in Side::ALL {
            let finer = quarter.neighbour(side);
            if shape.contains(finer) && finer.parent() != id {
                error = error.max(deviation::of_seam(map, shape.patch(finer), shape, side.opposite()));
            }
        }
    }
    Node { error, span }
}
