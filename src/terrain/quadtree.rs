//! The quadtree of patches, with each node's height error and bounds. It does not depend on the camera.

use glam::{DVec2, UVec2};
use rayon::prelude::*;

use super::deviation;
use super::frustum::Aabb;
use super::grid;
use super::heightmap::{Heightmap, Span};
use super::patch::{Patch, PatchSize, Side};
use super::region::Region;

/// While a stroke goes on, no node is measured that is wider than this many samples, unless it is of level 0 or 1.
const QUICK_SIDE: u32 = 64;
/// The error of the others meanwhile. It is more than any bound allows, so they are always split.
const UNMEASURED: f32 = f32::MAX;

/// A node's place: its level, where 0 is full resolution, and its column and row among the nodes of that level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct NodeId {
    pub(super) level: u32,
    pub(super) at: UVec2,
}

impl NodeId {
    pub(super) fn parent(self) -> Self {
        Self { level: self.level + 1, at: self.at / 2 }
    }

    /// `quarter` is one of [`grid::CORNERS`]. The child may lie outside the map.
    pub(super) fn child(self, quarter: UVec2) -> Self {
        Self { level: self.level - 1, at: self.at * 2 + quarter }
    }

    /// The neighbour may lie outside the map.
    pub(super) fn neighbour(self, side: Side) -> Self {
        Self { at: self.at.wrapping_add_signed(side.step()), ..self }
    }
}

/// A node answers for its own patch, for the seams that it forces on finer neighbours, and for its descendants.
/// So whatever splits it, and whatever its neighbours do, no triangle that it causes strays further than `error`.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Node {
    error: f32,
    span: Span,
}

#[derive(Debug, PartialEq)]
struct Level {
    /// Nodes across and down.
    size: UVec2,
    /// The index of its first node.
    first: usize,
}

/// Every patch that a heightmap can be drawn with. Coarser levels take every second sample and never average.
#[derive(Debug, PartialEq)]
pub struct Quadtree {
    patch_size: PatchSize,
    last: UVec2,
    cell: DVec2,
    levels: Vec<Level>,
    nodes: Vec<Node>,
}

impl Quadtree {
    /// Measures every node, on all cores.
    pub fn new(map: &Heightmap, patch_size: PatchSize) -> Self {
        let mut tree = Self { patch_size, last: map.last(), cell: map.cell(), levels: Vec::new(), nodes: Vec::new() };
        while tree.levels.last().is_none_or(|level| level.size != UVec2::ONE) {
            let level = tree.levels.len() as u32;
            let size = map.last().map(|cells| cells.div_ceil(patch_size.get() << level));
            tree.levels.push(Level { size, first: tree.nodes.len() });
            let at = |index: u32| UVec2::new(index % size.x, index / size.x);
            let indices = (0..size.element_product()).into_par_iter();
            let nodes: Vec<_> = indices.map(|index| tree.measure(map, NodeId { level, at: at(index) })).collect();
            tree.nodes.extend(nodes);
        }
        tree
    }

    /// Follows a change to some samples, in a time that does not depend on the map's size. The pixel bound holds at
    /// once, with more triangles than it needs until [`Self::measure_again`].
    pub fn follow(&mut self, map: &Heightmap, changed: Region) {
        self.update(map, changed, QUICK_SIDE.max(2 * self.patch_size.get()));
    }

    /// Makes it just as a new tree would be, after changes within a region.
    pub fn measure_again(&mut self, map: &Heightmap, changed: Region) {
        self.update(map, changed, u32::MAX);
    }

    /// The size of its patches.
    pub fn patch_size(&self) -> PatchSize {
        self.patch_size
    }

    /// A box around a patch of this tree, and the seams that it forces.
    pub fn patch_bounds(&self, patch: &Patch) -> Aabb {
        self.bounds(NodeId { level: patch.level, at: (patch.origin >> patch.level) / self.patch_size.get() })
    }

    pub(super) fn root(&self) -> NodeId {
        NodeId { level: self.levels.len() as u32 - 1, at: UVec2::ZERO }
    }

    pub(super) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn contains(&self, id: NodeId) -> bool {
        id.at.cmplt(self.levels[id.level as usize].size).all()
    }

    pub(super) fn index(&self, id: NodeId) -> usize {
        let level = &self.levels[id.level as usize];
        level.first + (id.at.y * level.size.x + id.at.x) as usize
    }

    /// In metres.
    pub(super) fn error(&self, id: NodeId) -> f64 {
        self.nodes[self.index(id)].error.into()
    }

    pub(super) fn bounds(&self, id: NodeId) -> Aabb {
        let (first, last) = self.footprint(id, seam_width(id));
        Aabb::over(first.as_dvec2() * self.cell, last.as_dvec2() * self.cell, self.nodes[self.index(id)].span)
    }

    /// The node's middle on the ground, in metres, were it not cut off by the map's border.
    pub(super) fn middle(&self, id: NodeId) -> DVec2 {
        (id.at.as_dvec2() + 0.5) * f64::from(self.patch_size.get() << id.level) * self.cell
    }

    pub(super) fn patch(&self, id: NodeId) -> Patch {
        Patch { origin: (id.at * self.patch_size.get()) << id.level, level: id.level, stitch: 0 }
    }

    /// The samples that a node and its seams depend on.
    pub(super) fn samples(&self, id: NodeId) -> Region {
        let (first, last) = self.footprint(id, seam_width(id));
        Region { first, last }
    }

    fn update(&mut self, map: &Heightmap, changed: Region, widest_measured: u32) {
        let new_heights = map.span_in(changed.first, changed.last);
        for level in 0..self.levels.len() as u32 {
            let (side, margin) = (self.patch_size.get() << level, seam_width(NodeId { level, at: UVec2::ZERO }));
            let touched = changed.grown(margin, self.last).squares(side, self.levels[level as usize].size);
            let ids: Vec<_> = touched.points().map(|at| NodeId { level, at }).collect();
            let update = |&id: &NodeId| match self.nodes[self.index(id)] {
                _ if side <= widest_measured => self.measure(map, id),
                old => Node { error: UNMEASURED, span: old.span.union(new_heights) },
            };
            for (&id, node) in ids.iter().zip(ids.par_iter().map(update).collect::<Vec<_>>()) {
                let index = self.index(id);
                self.nodes[index] = node;
            }
        }
    }

    /// The first and last sample of a node, grown by `margin`.
    fn footprint(&self, id: NodeId, margin: u32) -> (UVec2, UVec2) {
        let origin = self.patch(id).origin;
        let last = origin + (self.patch_size.get() << id.level) + margin;
        (origin.saturating_sub(UVec2::splat(margin)), last.min(self.last))
    }

    /// The levels below must be measured already.
    fn measure(&self, map: &Heightmap, id: NodeId) -> Node {
        let (first, last) = self.footprint(id, 0);
        if id.level == 0 {
            return Node { error: 0.0, span: map.span_in(first, last) };
        }
        let mut error = deviation::of_patch(map, self.patch(id), self.patch_size);
        let (outer_first, outer_last) = self.footprint(id, seam_width(id));
        let mut span = (map.span_in(outer_first, outer_last.with_y(first.y)))
            .union(map.span_in(outer_first, outer_last.with_x(first.x)))
            .union(map.span_in(outer_first.with_y(last.y), outer_last))
            .union(map.span_in(outer_first.with_x(last.x), outer_last));

        for child in grid::CORNERS.map(|quarter| id.child(quarter)).into_iter().filter(|&child| self.contains(child)) {
            let node = self.nodes[self.index(child)];
            (error, span) = (error.max(node.error), span.union(node.span));
            for side in Side::ALL {
                let finer = child.neighbour(side);
                if self.contains(finer) && finer.parent() != id {
                    error = error.max(deviation::of_seam(map, self.patch(finer), self.patch_size, side.opposite()));
                }
            }
        }
        Node { error, span }
    }
}

/// How far, in samples, the seams that a node forces reach into its neighbours: one of their cells.
fn seam_width(id: NodeId) -> u32 {
    (1 << id.level) / 2
}
