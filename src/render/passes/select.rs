//! The selection stage: level of detail, frustum culling and horizon culling. It walks the quadtree on the CPU.
//!
//! It yields a list of patches or, for a path that culls on the GPU, a buffer of them with their boxes.

use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};
use glam::{Vec3A, Vec3Swizzles};

use crate::gpu::{BufferSlice, Recorder};
use crate::render::frame::camera::FrameCamera;
use crate::render::gpu_terrain::GpuTerrain;
use crate::scene::{Effect, View};
use crate::terrain::{Culling, Heightmap, Patch, Quadtree, Selection, grid};

/// As many as fit the 128 MiB that every device takes in a storage buffer.
pub const MAX_CANDIDATES: usize = (128 << 20) / size_of::<Candidate>();

/// A patch that the GPU may cull: `Candidate` in `shaders/include/culling.glsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Candidate {
    /// The patch.
    pub part: Patch,
    /// The least corner of its box, relative to the eye.
    pub low: Vec3A,
    /// The greatest corner of its box.
    pub high: Vec3A,
}

/// Chooses the patches of a view. If the GPU is to cull, those outside the frustum stay in.
pub fn choose(
    selection: &mut Selection,
    tree: &Quadtree,
    terrain: &GpuTerrain,
    view: &View,
    camera: &FrameCamera,
    gpu_culls: bool,
) {
    let by_horizon = view.drawing.applies(Effect::HorizonCulling)
        && !terrain.contents().cuts_voids
        && is_in_the_open(terrain.store.terrain(), camera);
    selection.choose_culled(
        tree,
        &camera.culling,
        view.drawing.pixel_error,
        Culling { by_frustum: !gpu_culls, by_horizon },
    );
}

/// Hands the patches to the GPU.
pub fn write_buffer(
    recorder: &mut Recorder,
    patches: &[Patch],
    tree: &Quadtree,
    camera: &FrameCamera,
) -> Result<BufferSlice<'static, Candidate>> {
    let (count, eye) = (patches.len(), camera.frustum.eye);
    ensure!(count <= MAX_CANDIDATES, "{count} patches are too many to cull on the GPU; give a larger --patch-size");
    let mut candidates = recorder.lock_discard(count)?;
    for (candidate, &part) in candidates.iter_mut().zip(patches) {
        let bounds = tree.patch_bounds(&part);
        *candidate = Candidate { part, low: (bounds.min - eye).as_vec3a(), high: (bounds.max - eye).as_vec3a() };
    }
    Ok(candidates.unlock())
}

/// Whether the eye is over the map, and so far above its ground that the near plane cuts no hole in it.
fn is_in_the_open(terrain: &Heightmap, camera: &FrameCamera) -> bool {
    let (eye, reach) = (camera.culling.eye, camera.near() * camera.culling.corner_distance());
    let corners = grid::CORNERS.map(|corner| eye + reach * (2.0 * corner.as_dvec2() - 1.0).extend(-1.0).xzy());
    corners.into_iter().all(|corner| terrain.ground_under(corner).is_some_and(|ground| corner.y > ground))
}
