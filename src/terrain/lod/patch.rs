//! A patch: one square of the level-of-detail surface. `shaders/include/patch.glsl` is its other half.

use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};
use glam::{IVec2, UVec2};

use crate::constants;
use crate::terrain::grid;

/// The number of cells along a patch's side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PatchSize(u32);

impl PatchSize {
    /// Two cells a side.
    pub const SMALLEST: Self = Self(2);

    /// It must be even, to meet a coarser neighbour, and small enough for 16-bit indices.
    pub fn new(cells: u32) -> Result<Self> {
        ensure!(cells.is_power_of_two() && (2..=128).contains(&cells), "expected 2, 4, 8, 16, 32, 64 or 128");
        Ok(Self(cells))
    }

    /// Cells along a side.
    pub fn get(self) -> u32 {
        self.0
    }

    /// Cells across and down.
    pub fn cells(self) -> UVec2 {
        UVec2::splat(self.0)
    }
}

impl Default for PatchSize {
    fn default() -> Self {
        Self(8)
    }
}

/// An edge of a patch. Its value is its bit in [`Patch::stitch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Side {
    /// Its first row.
    North = constants::NORTH,
    /// Its first column.
    West = constants::WEST,
    /// Its last row.
    South = constants::SOUTH,
    /// Its last column.
    East = constants::EAST,
}

impl Side {
    /// All four.
    pub const ALL: [Self; 4] = [Self::North, Self::West, Self::South, Self::East];

    /// The step, in columns and rows, to the neighbour on this side.
    pub fn step(self) -> IVec2 {
        match self {
            Self::North => IVec2::NEG_Y,
            Self::West => IVec2::NEG_X,
            Self::South => IVec2::Y,
            Self::East => IVec2::X,
        }
    }

    pub(crate) fn opposite(self) -> Self {
        match self {
            Self::North => Self::South,
            Self::West => Self::East,
            Self::South => Self::North,
            Self::East => Self::West,
        }
    }
}

/// A square of cells, each `1 << level` samples wide. Shaders read it as one `uvec4`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Patch {
    /// Its north-west sample.
    pub origin: UVec2,
    /// 0 is full resolution.
    pub level: u32,
    /// The [`Side`]s on which the neighbour is one level coarser.
    pub stitch: u32,
}

impl Patch {
    /// The sample that a vertex stands on, in a map whose south-east sample is `last`.
    ///
    /// Against a coarser neighbour, each odd vertex slides along the edge onto an even one, so both patches draw the
    /// very same edge. Past the map's border, vertices stop at the border. Some triangles lose their area either way,
    /// and in return one index buffer serves every patch.
    pub fn sample(&self, vertex: UVec2, size: PatchSize, last: UVec2) -> UVec2 {
        let on = |side: Side, is_on_edge: bool| u32::from(is_on_edge && self.stitch & side as u32 != 0);
        let back = UVec2::new(on(Side::North, vertex.y == 0), on(Side::West, vertex.x == 0));
        let ahead = UVec2::new(on(Side::South, vertex.y == size.0), on(Side::East, vertex.x == size.0));
        let odd = vertex & 1;
        (self.origin + ((vertex + odd * ahead - odd * back) << self.level)).min(last)
    }

    /// Its triangles as they are drawn, in samples, including those with no area.
    pub fn triangles(self, size: PatchSize, last: UVec2) -> impl Iterator<Item = [UVec2; 3]> {
        grid::triangles(size.cells()).map(move |triangle| triangle.map(|vertex| self.sample(vertex, size, last)))
    }
}
