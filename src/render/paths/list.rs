//! `list`: the whole grid as one indexed triangle list, as a first terrain tutorial draws it.
//!
//! Calls: one `vkCmdDrawIndexed`, with six indices for each cell.
//!
//! Bottleneck: vertices and triangle set-up. Nothing is culled, and most triangles are smaller than a pixel.

use anyhow::Result;

use super::grid_mesh::{self, GridMesh};
use super::{DrawPath, Drawn, PathInfo, SurfaceKind, everywhere};
use crate::gpu::vk;
use crate::render::{Frame, Geometry, shaders};
use crate::terrain::grid;

pub(super) const PATH: PathInfo = PathInfo {
    name: "list",
    summary: "The whole grid as one indexed triangle list",
    surface: SurfaceKind::Full,
    support: everywhere,
    create: |setup| {
        let cells = setup.terrain.last();
        Ok(Box::new(List(GridMesh::new(setup, 3 * grid::triangle_count(cells), grid::list_indices(cells))?)))
    },
};

static GEOMETRY: Geometry = Geometry {
    name: "list",
    shaders: &[shaders::PATHS_GRID_VERT],
    vertex_bindings: &[grid_mesh::VERTEX_BINDING],
    topology: vk::PrimitiveTopology::TRIANGLE_LIST,
};

struct List(GridMesh);

impl DrawPath for List {
    fn record(&mut self, frame: &mut Frame) -> Result<Drawn> {
        frame.terrain_pass(&GEOMETRY, |pass| {
            self.0.bind(pass);
            pass.draw_indexed(self.0.index_count, 1);
            Ok(())
        })?;
        Ok(Drawn { triangles: self.0.triangles, draws: 1 })
    }
}
