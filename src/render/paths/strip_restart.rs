//! `strip-restart`: a strip for each row of cells, with an index of all ones between the rows.
//!
//! Calls: one `vkCmdDrawIndexed`, in a pipeline with `primitiveRestartEnable`.
//!
//! Bottleneck: as for `strip`. It saves four empty triangles a row, and makes the GPU look at every index.

use super::shared::grid_mesh;
use super::{PathInfo, SurfaceKind, everywhere, strip};
use crate::render::Geometry;
use crate::terrain::grid;

pub(crate) const PATH: PathInfo = PathInfo {
    name: "strip-restart",
    summary: "The whole grid as a strip for each row, with primitive restart between them",
    surface: SurfaceKind::Full,
    support: everywhere,
    create: |setup| {
        let cells = setup.terrain.last();
        let indices = (0..cells.y).flat_map(|row| grid::row_strip_indices(cells, row).chain([u32::MAX]));
        grid_mesh::create(setup, GEOMETRY, (2 * u64::from(cells.x + 1) + 1) * u64::from(cells.y), indices)
    },
};

pub(super) static GEOMETRY: Geometry = Geometry { primitive_restart: true, ..strip::GEOMETRY };
