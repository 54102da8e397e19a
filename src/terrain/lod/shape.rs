//! Where a quadtree's nodes lie. This follows from the map's size alone.

use glam::UVec2;

use super::patch::{Patch, PatchSize};
use super::quadtree::NodeId;
use crate::terrain::raster::region::Region;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct TreeShape {
    pub patch_size: PatchSize,
    /// The map's south-east sample.
    pub last: UVec2,
}

impl TreeShape {
    /// Up to the first that has one node.
    pub fn levels(self) -> u32 {
        self.nodes(0).max_element().next_power_of_two().ilog2() + 1
    }

    /// Nodes across and down a level.
    pub fn nodes(self, level: u32) -> UVec2 {
        ((self.last - 1) >> (self.patch_size.get().ilog2() + level)) + 1
    }

    /// A node's side, in samples.
    pub fn side(self, level: u32) -> u32 {
        self.patch_size.get() << level
    }

    pub fn contains(self, id: NodeId) -> bool {
        id.at.cmplt(self.nodes(id.level)).all()
    }

    pub fn patch(self, id: NodeId) -> Patch {
        Patch { origin: id.at * self.side(id.level), level: id.level, stitch: 0 }
    }

    /// A node's own samples.
    pub fn footprint(self, id: NodeId) -> Region {
        Region::of_square(id.at, self.side(id.level), self.last)
    }

    /// The samples that a node and its seams depend on.
    pub fn samples(self, id: NodeId) -> Region {
        self.footprint(id).grown(seam_width(id.level), self.last)
    }
}

/// How far, in samples, the seams that a node forces reach into its neighbours: one of their cells.
pub(crate) fn seam_width(level: u32) -> u32 {
    (1 << level) / 2
}
