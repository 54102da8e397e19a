//! The full-resolution surface's depth by rays on the CPU, for a terrain that no path can draw whole.

use anyhow::Result;
use glam::UVec2;

use crate::formats::Voids;
use crate::scene::{Scene, View};
use crate::terrain::large::{Sheet, in_blocks};
use crate::terrain::{Hit, Window};

/// Pixels that are close together read the same pages.
const BLOCK: UVec2 = UVec2::splat(32);

/// As [`Renderer::read_depth`](crate::render::Renderer::read_depth) gives it, without water or the block's sides.
pub(super) fn depth(scene: &Scene, view: &View) -> Result<Vec<f32>> {
    let (frustum, depth) = (view.camera.frustum(view.size), Sheet::new(view.size, None)?);
    let is_drawn = |hit: &Hit| {
        !hit.is_from_below && (scene.voids == Voids::Fill || !scene.terrain.is_void(scene.nearest_sample(hit.position)))
    };
    in_blocks(view.size, BLOCK, |pixels| {
        let cast = |pixel: UVec2| frustum.ray(pixel.as_dvec2() + 0.5).cast(&scene.terrain, is_drawn);
        depth.write(&Window::from_fn(pixels, |pixel| cast(pixel).map_or(f32::INFINITY, |hit| hit.along as f32)))
    })?;
    scene.check()?;
    depth.into_values()
}
