//! `indirect`: a draw for each patch, as with `direct`, but written into a buffer instead of recorded.
//!
//! Calls: one `vkCmdDrawIndexedIndirect`. Each draw finds its patch through `firstInstance`.
//!
//! Bottleneck: the GPU's command processor, once patches are small and many. The CPU only writes 36 bytes for each.

use anyhow::Result;

use super::instanced::GEOMETRY;
use super::shared::patch_mesh::PatchMesh;
use super::{DrawPath, Drawn, PathInfo, SurfaceKind, needs};
use crate::gpu::IndexedDraw;
use crate::render::Frame;

pub(crate) const PATH: PathInfo = PathInfo {
    name: "indirect",
    summary: "One multi-draw indirect, with a draw for each patch that the CPU writes",
    surface: SurfaceKind::Lod,
    support: |adapter| {
        let has = adapter.features;
        needs(&[
            ("multiDrawIndirect", has.multi_draw_indirect),
            ("drawIndirectFirstInstance", has.draw_indirect_first_instance),
        ])
    },
    create: |setup| Ok(Box::new(Indirect(PatchMesh::new(setup)?))),
};

struct Indirect(PatchMesh);

impl DrawPath for Indirect {
    fn record(&mut self, frame: &mut Frame) -> Result<Drawn> {
        let (count, index_count) = (frame.patches.len(), self.0.index_count());
        if count == 0 {
            return Ok(Drawn::default());
        }
        let instances = frame.recorder.write_discard(frame.patches)?;
        let mut draws = frame.recorder.lock_discard(count)?;
        for (first_instance, draw) in (0..).zip(draws.iter_mut()) {
            *draw = IndexedDraw { index_count, instance_count: 1, first_index: 0, vertex_offset: 0, first_instance };
        }
        let draws = draws.unlock();
        frame.terrain_pass(&GEOMETRY, |pass, _| {
            self.0.bind(pass);
            pass.bind_vertex_buffer(1, instances);
            Ok(Drawn { triangles: self.0.triangles(count), draws: pass.draw_indexed_indirect(draws) })
        })
    }
}
