//! `gpu-cull`: the CPU chooses the levels of detail, and a compute shader decides which patches are drawn.
//!
//! Calls: `vkCmdFillBuffer` to zero a count, `vkCmdDispatch` to append a draw for each patch in sight, and one
//! `vkCmdDrawIndexedIndirectCount`, with barriers between them.
//!
//! Bottleneck: as for `indirect`, plus the stall at the barriers. A quadtree culls so cheaply that here it cannot pay.
//! A GPU also appends the draws out of their near-to-far order, so the early depth test saves fewer pixels.

use anyhow::{Context, Result};
use glam::UVec3;

use super::shared::patch_mesh::{self, PatchMesh};
use super::{DrawPath, Drawn, PathInfo, Setup, SurfaceKind, needs};
use crate::constants::{CANDIDATES_BINDING, COUNT_BINDING, CULL_GROUP_SIZE, DRAWS_BINDING, by_index};
use crate::gpu::vk::DescriptorType as Kind;
use crate::gpu::{Barrier, Buffer, Descriptor, IndexedDraw, Staging, Use};
use crate::render::passes::select::{Candidate, MAX_CANDIDATES};
use crate::render::pipelines::{Compute, Recipe};
use crate::render::{Frame, Geometry, shaders};

pub(crate) const PATH: PathInfo = PathInfo {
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

pub(super) static GEOMETRY: Geometry = Geometry {
    vertex_bindings: &[patch_mesh::VERTEX_BINDING, patch_mesh::instance_binding::<Candidate>()],
    ..Geometry::new("gpu-cull", &[shaders::PATHS_INSTANCED_VERT])
};

pub(super) const CULL: Compute = Compute {
    shader: shaders::PATHS_GPU_CULL_COMP,
    own_set: &[Kind::STORAGE_BUFFER; 3],
    push_constant_bytes: size_of::<u32>(),
};

struct GpuCull {
    mesh: PatchMesh,
    draws: Buffer<IndexedDraw>,
    count: Buffer<u32>,
}

fn create(setup: &mut Setup) -> Result<Box<dyn DrawPath>> {
    let mesh = PatchMesh::new(setup)?;
    let finest_patches = setup.terrain.last().map(|cells| cells.div_ceil(setup.patch_size.get())).element_product();
    Ok(Box::new(GpuCull {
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
        let candidates = frame.patch_buffer.context("the patches are not on the GPU")?;
        let (draws, count) = (self.draws.range(0..candidates.count())?, self.count.slice());
        let own_set = frame.recorder.write_descriptors(&by_index([
            (CANDIDATES_BINDING, Descriptor::Storage(candidates.untyped())),
            (DRAWS_BINDING, Descriptor::Storage(draws.untyped())),
            (COUNT_BINDING, Descriptor::Storage(count.untyped())),
        ]))?;
        let cull = frame.path_pipelines.get(Recipe::Compute(CULL, None))?;
        let groups = UVec3::new((candidates.count() as u32).div_ceil(CULL_GROUP_SIZE), 1, 1);
        frame.recorder.labelled(c"cull", |recorder| {
            // The previous frame may still be reading both buffers.
            recorder.buffer_barrier(&count, Use::Indirect, Use::CopyTarget);
            recorder.clear_buffer(&count);
            recorder.barriers(&[
                Barrier::buffer(count, Use::CopyTarget, Use::ComputeWrite),
                Barrier::buffer(self.draws.slice(), Use::Indirect, Use::ComputeWrite),
            ]);
            recorder.push_constants(&cull, &self.mesh.index_count());
            recorder.dispatch(&cull, &[frame.shared_set, own_set], groups)?;
            recorder.barriers(&[Barrier::memory(Use::ComputeWrite, Use::Indirect)]);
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
