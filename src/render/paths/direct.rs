//! `direct`: a draw call for each patch, as a Direct3D 9 engine would issue them.
//!
//! Calls: `vkCmdPushConstants` and `vkCmdDrawIndexed` for each patch.
//!
//! Bottleneck: the CPU's recording and the GPU's command processor, once patches are small and many.

use anyhow::Result;

use super::shared::patch_mesh::{self, PatchMesh};
use super::{DrawPath, Drawn, PathInfo, SurfaceKind, everywhere};
use crate::gpu::{Pipeline, Rendering};
use crate::render::{Frame, Geometry, shaders};
use crate::terrain::Patch;

pub(crate) const PATH: PathInfo = PathInfo {
    name: "direct",
    summary: "One draw for each patch, placed by push constants",
    surface: SurfaceKind::Lod,
    support: everywhere,
    create: |setup| Ok(Box::new(Direct(PatchMesh::new(setup)?))),
};

pub(crate) static GEOMETRY: Geometry = Geometry {
    vertex_bindings: &[patch_mesh::VERTEX_BINDING],
    push_constant_bytes: size_of::<Patch>(),
    ..Geometry::new("direct", &[shaders::PATHS_DIRECT_VERT])
};

struct Direct(PatchMesh);

impl DrawPath for Direct {
    fn record(&mut self, frame: &mut Frame) -> Result<Drawn> {
        let patches = frame.patches;
        frame.terrain_pass(&GEOMETRY, |pass, pipeline| {
            draw_each(pass, pipeline, &self.0, patches);
            Ok(Drawn { triangles: self.0.triangles(patches.len()), draws: patches.len() as u32 })
        })
    }
}

pub(crate) fn draw_each(pass: &mut Rendering, pipeline: &Pipeline, mesh: &PatchMesh, patches: &[Patch]) {
    mesh.bind(pass);
    for patch in patches {
        pass.push_constants(pipeline, patch);
        pass.draw_indexed(mesh.index_count(), 1);
    }
}
