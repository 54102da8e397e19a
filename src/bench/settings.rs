//! What a benchmark's times depend on, as its report keeps it.

use std::collections::BTreeMap;

use glam::UVec2;
use serde_json::json;

use super::BenchOptions;
use crate::formats::Voids;
use crate::options::Choice;
use crate::scene::{Layer, Scene, View};

/// All that a later run must share for its times to be comparable.
pub(super) fn settings(scene: &Scene, options: &BenchOptions) -> BTreeMap<String, serde_json::Value> {
    let (View { camera, size, light, water, drawing, .. }, terrain) = (scene.view, &scene.terrain);

    // These texts are part of the result's format, since `compare` holds them against those of saved results.
    let layer = |layer: &Layer| format!("{} {} Tiled({:?})", layer.material.name, layer.material.size(), layer.tiling);
    let texture = scene.ground.image.iter().map(|image| format!("texture {}", UVec2::from(image.pixels.dimensions())));
    let is_all_filled = scene.voids == Voids::Auto && terrain.void_counts().holes == terrain.void_counts().total();
    let voids = if is_all_filled { Voids::Fill } else { scene.voids };
    let settings = [
        ("samples", json!(format!("{}x{}", terrain.size().x, terrain.size().y))),
        ("heights-checksum", json!(format!("{:08x}", terrain.checksum()))),
        ("cell-size", json!(terrain.cell().to_array())),
        ("voids", json!(voids.name())),
        ("layers", json!(scene.ground.layers.iter().map(layer).chain(texture).collect::<Vec<_>>())),
        ("splat", json!(scene.ground.splat.is_some())),
        ("size", json!(format!("{}x{}", size.x, size.y))),
        ("eye", json!(camera.eye.to_array())),
        ("target", json!(camera.target.to_array())),
        ("fov", json!(camera.fov)),
        ("camera", json!(options.motion.name())),
        ("sun", json!([light.azimuth, light.elevation])),
        (
            "light",
            json!([
                json!(light.sun_color.map(|color| color.to_array())),
                json!(light.ambient.map(|color| color.x)),
                json!(light.exposure)
            ]),
        ),
        ("shading", json!(drawing.shading.name())),
        ("effects", json!(Vec::from_iter(drawing.effects.iter().map(Choice::name)))),
        ("msaa", json!(drawing.msaa)),
        ("anisotropy", json!(drawing.anisotropy)),
        ("water", json!(water)),
        ("wireframe", json!(drawing.wireframe)),
        ("pixel-error", json!(drawing.pixel_error)),
        ("patch-size", json!(scene.path.patch_size.get())),
        ("vertex-memory", json!(scene.path.vertex_memory.name())),
    ];
    let budget =
        terrain.stream().map(|_| ("memory-budget", scene.memory_budget.map_or(json!("usual"), |it| json!(it))));
    settings.into_iter().chain(budget).map(|(key, value)| (key.to_owned(), value)).collect()
}
