//! `strip`: the triangles of `list` as one strip, whose rows are joined by triangles with no area.
//!
//! Calls: one `vkCmdDrawIndexed`, with two indices for each cell.
//!
//! Bottleneck: as for `list`. It reads a third of the indices, which seldom matters beside the triangles themselves.

use anyhow::Result;

use super::grid_mesh::{self, GridMesh};
use super::{DrawPath, Drawn, PathInfo, SurfaceKind, everywhere};
use crate::gpu::vk;
use crate::render::{Frame, Geometry, shaders};
use crate::terrain::grid;

pub(super) const PATH: PathInfo = PathInfo {
    name: "strip",
    summary: "The whole grid as one triangle strip, its rows joined by degenerate triangles",
    surface: SurfaceKind::Full,
    support: everywhere,
    create: |setup| {
        let cells = setup.terrain.last();
        Ok(Box::new(Strip(GridMesh::new(setup, grid::strip_index_count(cells), grid::strip_indices(cells))?)))
    },
};

static GEOMETRY: Geometry = Geometry {
    name: "strip",
    shaders: &[shaders::PATHS_GRID_VERT],
    vertex_bindings: &[grid_mesh::VERTEX_BINDING],
    topology: vk::PrimitiveTopology::TRIANGLE_STRIP,
};

struct Strip(GridMesh);

impl DrawPath for Strip {
    fn record(&mut self, frame: &mut Frame) -> Result<Drawn> {
        frame.terrain_pass(&GEOMETRY, |pass| {
            self.0.bind(pass);
            pass.draw_indexed(self.0.index_count, 1);
            Ok(())
        })?;
        Ok(Drawn { triangles: self.0.triangles, draws: 1 })
    }
}
