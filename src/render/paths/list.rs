//! `list`: the whole grid as one indexed triangle list, as a first terrain tutorial draws it.
//!
//! Calls: one `vkCmdDrawIndexed`, with six indices for each cell.
//!
//! Bottleneck: vertices and triangle set-up. Nothing is culled, and most triangles are smaller than a pixel.

use super::shared::grid_mesh::{self, GEOMETRY};
use super::{PathInfo, SurfaceKind, everywhere};
use crate::terrain::grid;

pub(crate) const PATH: PathInfo = PathInfo {
    name: "list",
    summary: "The whole grid as one indexed triangle list",
    surface: SurfaceKind::Full,
    support: everywhere,
    create: |setup| {
        let cells = setup.terrain.last();
        grid_mesh::create(setup, GEOMETRY, 3 * grid::triangle_count(cells), grid::list_indices(cells))
    },
};
