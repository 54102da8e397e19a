//! The full-resolution surface's depth by rays on the CPU, for a terrain that no path can draw whole.

use anyhow::Result;
use glam::UVec2;

use crate::scene::{Scene, View};
use crate::terrain::{LargeGrid, Window, in_blocks};

/// Pixels that are close together read the same pages.
const BLOCK: UVec2 = UVec2::splat(32);

/// As [`Renderer::read_depth`](crate::render::Renderer::read_depth) gives it, without water or the block's sides.
pub fn depth(scene: &Scene, view: &View) -> Result<Vec<f32>> {
    let (frustum, depth) = (view.camera.frustum(view.size), LargeGrid::new(view.size, None)?);
    in_blocks(view.size, BLOCK, |pixels| {
        let cast = |pixel: UVec2| scene.cast_without_sides(&frustum.ray(pixel.as_dvec2() + 0.5));
        depth.write(&Window::from_fn(pixels, |pixel| cast(pixel).map_or(f32::INFINITY, |hit| hit.along as f32)))
    })?;
    scene.terrain.check()?;
    depth.into_values()
}
