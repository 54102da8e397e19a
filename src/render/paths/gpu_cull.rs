//! `gpu-cull`: the CPU chooses the levels of detail, and a compute shader decides which patches are drawn.
//!
//! Calls: `vkCmdFillBuffer` to zero a count, `vkCmdDispatch` to append a draw for each patch in sight, and one
//! `vkCmdDrawIndexedIndirectCount`, with barriers between them.
//!
//! Bottleneck: as for `indirect`, plus the stall at the barriers. A quadtree culls so cheaply that here it cannot pay.
//! A GPU also appends the draws out of their near-to-far order, so the early depth test saves fewer pixels.

use anyhow::Result;
use glam::UVec3;

use super::candidates::{self, Candidate, MAX_CANDIDATES};
use super::patch_mesh::{self, PatchMesh};
use super::{DrawPath, Drawn, PathInfo, Setup, SurfaceKind, needs};
use crate::gpu::vk::DescriptorType as Kind;
use crate::gpu::{Buffer, ComputePipeline, Descriptor, IndexedDraw, Staging, Use};
use crate::render::{Frame, Geometry, shaders};

pub(super) const PATH: PathInfo = PathInfo {
    name: "gpu-cull",
    summary: "A compute pass culls and compacts the patches, then one indirect-count draw",
    surface: SurfaceKind::Lod,
    support: |adapter| {
        let has = adapter.features;
        needs(&[
            ("drawIndirectCount", has.draw_indirect_count),
            ("multiDrawIndirect", has.multi_draw_indirect),
            ("drawIndirectFirstInstance", has.draw_indirect_first_instance),
        ])
    },
    create,
};

/// `local_size_x` in the shader.
const WORKGROUP_SIZE: u32 = 64;

static GEOMETRY: Geometry = Geometry {
    vertex_bindings: &[patch_mesh::VERTEX_BINDING, patch_mesh::instance_binding::<Candidate>()],
    ..Geometry::new("gpu-cull", &[shaders::PATHS_INSTANCED_VERT])
};

struct GpuCull {
    mesh: PatchMesh,
    cull: ComputePipeline,
    draws: Buffer<IndexedDraw>,
    count: Buffer<u32>,
}

fn create(setup: &mut Setup) -> Result<Box<dyn DrawPath>> {
    let mesh = PatchMesh::new(setup)?;
    let finest_patches = setup.terrain.last().map(|cells| cells.div_ceil(setup.patch_size.get())).element_product();
    let bindings = [Kind::UNIFORM_BUFFER, Kind::STORAGE_BUFFER, Kind::STORAGE_BUFFER, Kind::STORAGE_BUFFER];
    Ok(Box::new(GpuCull {
        cull: ComputePipeline::new(setup.device(), &shaders::PATHS_GPU_CULL_COMP, &[&bindings], &[mesh.index_count()])?,
        draws: setup.indirect_buffer("culled draws", MAX_CANDIDATES.min(finest_patches as usize))?,
        count: setup.indirect_buffer("count of culled draws", 1)?,
        mesh,
    }))
}

impl DrawPath for GpuCull {
    fn culls_patches(&self) -> bool {
        true
    }

    fn record(&mut self, frame: &mut Frame) -> Result<Drawn> {
        let candidates = candidates::write(frame)?;
        let (draws, count) = (self.draws.range(0..candidates.count())?, self.count.slice());
        let [input, output, counter] =
            [candidates.untyped(), draws.untyped(), count.untyped()].map(Descriptor::Storage);
        let descriptors = [frame.uniforms(), input, output, counter];
        frame.recorder.labelled(c"cull", |recorder| {
            // The previous frame may still be reading both buffers.
            recorder.buffer_barrier(&count, Use::Indirect, Use::CopyTarget);
            recorder.clear_buffer(&count);
            recorder.buffer_barrier(&count, Use::CopyTarget, Use::ComputeWrite);
            recorder.buffer_barrier(&self.draws.slice(), Use::Indirect, Use::ComputeWrite);
            recorder.dispatch(
                &self.cull,
                &[&descriptors],
                UVec3::new((candidates.count() as u32).div_ceil(WORKGROUP_SIZE), 1, 1),
            )?;
            recorder.buffer_barrier(&count, Use::ComputeWrite, Use::Indirect);
            recorder.buffer_barrier(&self.draws.slice(), Use::ComputeWrite, Use::Indirect);
            recorder.end_span("cull");
            anyhow::Ok(())
        })?;

        let triangles = self.mesh.triangles(frame.patches_in_sight);
        frame.terrain_pass(&GEOMETRY, |pass, _| {
            self.mesh.bind(pass);
            pass.bind_vertex_buffer(1, candidates);
            pass.draw_indexed_indirect_count(draws, count)?;
            Ok(Drawn { triangles, draws: 1 })
        })
    }

    fn read_triangle_count(&self, staging: &mut Staging) -> Result<Option<u64>> {
        Ok(Some(self.mesh.triangles(staging.lock_read_only(&self.count, 0..1)?[0] as usize)))
    }
}
