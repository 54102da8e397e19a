//! `instanced`: every selected patch is an instance of one small mesh. This is the default path.
//!
//! Calls: one `vkCmdDrawIndexed`, after the CPU has written 16 bytes for each patch.
//!
//! Bottleneck: pixels, unless the pixel error is small. The CPU's work is the selection, not the recording.

use anyhow::Result;

use super::shared::patch_mesh::{self, PatchMesh};
use super::{DrawPath, Drawn, PathInfo, SurfaceKind, everywhere};
use crate::render::{Frame, Geometry, shaders};
use crate::terrain::Patch;

pub(crate) const PATH: PathInfo = PathInfo {
    name: "instanced",
    summary: "Quadtree patches, culled and sorted, as instances of one mesh in one draw",
    surface: SurfaceKind::Lod,
    support: everywhere,
    create: |setup| Ok(Box::new(Instanced(PatchMesh::new(setup)?))),
};

pub(crate) static GEOMETRY: Geometry = Geometry {
    vertex_bindings: &[patch_mesh::VERTEX_BINDING, patch_mesh::instance_binding::<Patch>()],
    ..Geometry::new("instanced", &[shaders::PATHS_INSTANCED_VERT])
};

struct Instanced(PatchMesh);

impl DrawPath for Instanced {
    fn record(&mut self, frame: &mut Frame) -> Result<Drawn> {
        let count = frame.patches.len();
        if count == 0 {
            return Ok(Drawn::default());
        }
        let instances = frame.recorder.write_discard(frame.patches)?;
        frame.terrain_pass(&GEOMETRY, |pass, _| {
            self.0.bind(pass);
            pass.bind_vertex_buffer(1, instances);
            pass.draw_indexed(self.0.index_count(), count as u32);
            Ok(Drawn { triangles: self.0.triangles(count), draws: 1 })
        })
    }
}
