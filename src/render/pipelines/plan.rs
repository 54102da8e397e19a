//! Which pipelines a frame needs. Knowing that before the frame is recorded, they can be compiled side by side, ahead
//! of time, or with no frame at all.

use std::sync::Arc;

use anyhow::Result;

use super::variant::{Contents, Variant};
use super::{Pipelines, Recipe};
use crate::gpu::Device;
use crate::render::Renderer;
use crate::render::frame::camera::FrameCamera;
use crate::render::frame::targets::TargetFormats;
use crate::render::gpu_terrain::tile_layout::TileLayout;
use crate::render::passes::surface_cache::{programs, window::PageWindow};
use crate::render::passes::{sides, sky, terrain, water};
use crate::render::paths::{self, PathInfo};
use crate::scene::Scene;

/// The pipelines that serve every path, the slowest to compile first. Objects and their resolve pass are not foreseen.
pub(crate) fn shared(variant: Variant) -> impl Iterator<Item = Recipe> {
    let others = [water::recipe(variant), sides::recipe(variant), Some(sky::recipe(variant))];
    programs::recipes(variant).into_iter().flatten().chain(others.into_iter().flatten())
}

/// Queues the pipelines of a variant: the shared ones, and one for each geometry that the path has drawn so far.
pub(crate) fn start(variant: Variant, for_all: &mut Pipelines, for_path: &mut Pipelines) -> Result<()> {
    for geometry in for_path.geometries() {
        for_path.start(terrain::recipe(&geometry, variant))?;
    }
    shared(variant).try_for_each(|recipe| for_all.start(recipe))
}

/// Compiles the pipelines of a scene's view on its path, for [`Device::take_shader_statistics`] or to fill a
/// [pipeline cache](Device::keep_pipelines_in).
///
/// For a [built-in](paths::is_built_in) path it takes no memory and submits nothing, so a device that
/// [only compiles](crate::gpu::DeviceOptions::compiles_only) will do. Any other path shows its pipelines only by drawing a frame.
pub fn compile_pipelines(device: &Arc<Device>, scene: &Scene, paths: &[PathInfo]) -> Result<()> {
    let (info, view) = (paths::find(paths, &scene.path.name)?, &scene.view);
    let Some((geometry, compute)) = paths::pipelines_of(info.name) else {
        let mut renderer = Renderer::new(device, scene)?;
        let mut path = renderer.prepare(paths, &scene.path)?;
        return renderer.draw(&mut path, view).map(drop);
    };
    info.check_support(device, &scene.terrain)?;
    let formats = TargetFormats::offscreen(device, view.drawing.msaa)?;
    let is_cached = PageWindow::for_view(&scene.terrain, view, &FrameCamera::of(&scene.terrain, view)).is_some();
    let contents = Contents::of(scene, TileLayout::choose(device, scene)?);
    let variant = Variant::new(device, contents, &scene.terrain, view, formats, scene.path.patch_size, is_cached);

    let own =
        [terrain::recipe(geometry, variant)].into_iter().chain(compute.iter().map(|&it| Recipe::Compute(it, None)));
    let mut lists = [Vec::from_iter(own), Vec::from_iter(shared(variant))].map(|list| (Pipelines::new(device), list));
    for (pipelines, recipes) in &mut lists {
        recipes.iter().try_for_each(|&recipe| pipelines.start(recipe))?;
    }
    for (pipelines, recipes) in &mut lists {
        recipes.iter().try_for_each(|&recipe| pipelines.get(recipe).map(drop))?;
    }
    Ok(())
}
