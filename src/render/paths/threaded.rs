//! `threaded`: the draws of `direct`, divided among all cores.
//!
//! Calls: each thread records a secondary command buffer from a pool of its own, and one `vkCmdExecuteCommands` runs them.
//!
//! Bottleneck: as for `direct` on the GPU. On the CPU, waking the threads costs more than it saves until draws are many.

use anyhow::Result;

use super::direct::{GEOMETRY, draw_each};
use super::shared::patch_mesh::PatchMesh;
use super::{DrawPath, Drawn, PathInfo, SurfaceKind, everywhere};
use crate::render::Frame;

pub(crate) const PATH: PathInfo = PathInfo {
    name: "threaded",
    summary: "One draw for each patch, recorded into secondary command buffers on all cores",
    surface: SurfaceKind::Lod,
    support: everywhere,
    create: |setup| Ok(Box::new(Threaded(PatchMesh::new(setup)?))),
};

struct Threaded(PatchMesh);

impl DrawPath for Threaded {
    fn record(&mut self, frame: &mut Frame) -> Result<Drawn> {
        let (patches, parts) = (frame.patches, rayon::current_num_threads());
        frame.terrain_pass_in_parallel(&GEOMETRY, parts, |part, pass, pipeline| {
            // Runs of patches, not every nth, so that they still arrive from front to back.
            let run = &patches[patches.len() * part / parts..patches.len() * (part + 1) / parts];
            draw_each(pass, pipeline, &self.0, run);
            Ok(())
        })?;
        Ok(Drawn { triangles: self.0.triangles(patches.len()), draws: patches.len() as u32 })
    }
}
