//! Patches with their boxes, for the paths that cull on the GPU. `shaders/include/culling.glsl` is the other half.

use anyhow::{Context, Result, ensure};
use bytemuck::{Pod, Zeroable};
use glam::Vec3A;

use crate::gpu::BufferSlice;
use crate::render::Frame;
use crate::terrain::Patch;

/// As many as fit the 128 MiB that every device takes in a storage buffer.
pub(super) const MAX_CANDIDATES: usize = (128 << 20) / size_of::<Candidate>();

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(in crate::render) struct Candidate {
    pub part: Patch,
    /// Relative to the eye.
    pub low: Vec3A,
    pub high: Vec3A,
}

/// Writes all of a frame's patches, whether in sight or not.
pub(super) fn write(frame: &mut Frame) -> Result<BufferSlice<'static, Candidate>> {
    let quadtree = frame.quadtree.context("only the level-of-detail surface has patches")?;
    let (count, eye) = (frame.patches.len(), frame.frustum.eye);
    ensure!(count <= MAX_CANDIDATES, "{count} patches are too many to cull on the GPU; give a larger --patch-size");
    let mut candidates = frame.recorder.lock_discard(count)?;
    for (candidate, &part) in candidates.iter_mut().zip(frame.patches) {
        let bounds = quadtree.patch_bounds(&part);
        *candidate = Candidate { part, low: (bounds.min - eye).as_vec3a(), high: (bounds.max - eye).as_vec3a() };
    }
    Ok(candidates.unlock())
}
