//! `mesh`: a task shader culls meshlets of up to 8 by 8 cells, and a mesh shader makes their triangles from nothing.
//!
//! Calls: one `vkCmdDrawMeshTasksEXT`, with the patches in a storage buffer and no vertex input at all.
//!
//! Bottleneck: triangle set-up. Each vertex is shaded exactly once, and large patches are culled piece by piece.

use anyhow::{Context, Result};

use super::{DrawPath, Drawn, PathInfo, SurfaceKind, needs};
use crate::constants::{MAX_MESHLET_CELLS, MESHLETS_PER_TASK};
use crate::gpu::{Descriptor, MAX_WORKGROUPS, vk};
use crate::render::{Frame, Geometry, shaders};
use crate::terrain::{PatchSize, grid};

pub(crate) const PATH: PathInfo = PathInfo {
    name: "mesh",
    summary: "Task and mesh shaders, culling each meshlet of a patch",
    surface: SurfaceKind::Lod,
    support: |adapter| needs(&[("VK_EXT_mesh_shader", adapter.features.mesh_shader)]),
    create: |setup| Ok(Box::new(Mesh(setup.patch_size))),
};

pub(super) static GEOMETRY: Geometry = Geometry {
    own_set: &[vk::DescriptorType::STORAGE_BUFFER],
    push_constant_bytes: size_of::<[u32; 2]>(),
    ..Geometry::new("mesh", &[shaders::PATHS_MESH_TASK, shaders::PATHS_MESH_MESH])
};

struct Mesh(PatchSize);

impl DrawPath for Mesh {
    fn culls_patches(&self) -> bool {
        true
    }

    fn record(&mut self, frame: &mut Frame) -> Result<Drawn> {
        let (candidates, size) = (frame.patch_buffer.context("the patches are not on the GPU")?, self.0);
        let meshlets = candidates.count() as u32 * size.get().div_ceil(MAX_MESHLET_CELLS).pow(2);
        let triangles = frame.patches_in_sight as u64 * grid::triangle_count(size.cells());
        frame.terrain_pass(&GEOMETRY, |pass, pipeline| {
            pass.bind_descriptors(pipeline, 1, &[Descriptor::Storage(candidates.untyped())])?;
            let per_draw = MAX_WORKGROUPS * MESHLETS_PER_TASK;
            for first in (0..meshlets).step_by(per_draw as usize) {
                pass.push_constants(pipeline, &[first, meshlets]);
                pass.draw_mesh_tasks((meshlets - first).min(per_draw).div_ceil(MESHLETS_PER_TASK))?;
            }
            Ok(Drawn { triangles, draws: meshlets.div_ceil(per_draw) })
        })
    }
}
