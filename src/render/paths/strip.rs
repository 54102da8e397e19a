//! `strip`: the triangles of `list` as one strip, whose rows are joined by triangles with no area.
//!
//! Calls: one `vkCmdDrawIndexed`, with two indices for each cell.
//!
//! Bottleneck: as for `list`. It reads a third of the indices, which seldom matters beside the triangles themselves.

use super::shared::grid_mesh;
use super::{PathInfo, SurfaceKind, everywhere};
use crate::gpu::vk;
use crate::render::Geometry;
use crate::terrain::grid;

pub(crate) const PATH: PathInfo = PathInfo {
    name: "strip",
    summary: "The whole grid as one triangle strip, its rows joined by degenerate triangles",
    surface: SurfaceKind::Full,
    support: everywhere,
    create: |setup| {
        let cells = setup.terrain.last();
        grid_mesh::create(setup, GEOMETRY, grid::strip_index_count(cells), grid::strip_indices(cells))
    },
};

pub(super) static GEOMETRY: Geometry =
    Geometry { topology: vk::PrimitiveTopology::TRIANGLE_STRIP, ..grid_mesh::GEOMETRY };
