//! The terrains and scenes that the checks draw. They are made on the spot, so every machine has the same.

use std::sync::Arc;

use anyhow::Result;
use glam::{DVec2, DVec3, UVec2, Vec3};
use image::{Rgb, RgbImage};

use crate::bench::proof::picture::Picture;
use crate::gpu::Device;
use crate::render::paths::BUILT_IN;
use crate::render::{PreparedPath, Renderer};
use crate::scene::{Camera, Cover, Effect, Ground, Layer, Light, Material, Scene, SceneOptions, View};
use crate::terrain::{Heightmap, Noise};

/// Odd on both sides, so that blocks of pixels hang over the edge.
const PICTURE: UVec2 = UVec2::new(401, 225);

/// Seeded hills around a height of 500 m.
pub fn hills(size: UVec2, cell: DVec2, seed: u32) -> Result<Heightmap> {
    let height = |at: UVec2| 500.0 + 20.0 * cell.x as f32 * Noise::new(seed).fractal(at.as_vec2() / 60.0, 5, 0.45);
    Heightmap::from_fn(size, cell, height)
}

/// Hills with the built-in layers, lakes and long shadows. With a budget in MiB that is too small, they are streamed.
pub(super) fn landscape(samples: UVec2, budget: Option<u32>) -> Result<Scene> {
    let mut options = SceneOptions::default();
    (options.camera.size, options.light.sun) = (Some(PICTURE), Some(DVec2::new(250.0, 14.0)));
    (options.drawing.water, options.stream.memory_budget) =
        (Some(440.0), budget.and_then(|budget| budget.try_into().ok()));
    Scene::new(hills(samples, DVec2::new(8.0, 9.0), 7)?, &options, &mut Vec::new())
}

/// White ground from far overhead, with a pixel on each sample, in white ambient light and with only these effects.
/// The cells must be square.
pub fn map_view(terrain: Heightmap, effects: &[Effect]) -> Result<Scene> {
    let mut scene = Scene::new(terrain, &Default::default(), &mut Vec::new())?;
    let (size, extent, altitude) = (scene.terrain.size(), scene.terrain.extent(), 1e6);
    let target = DVec3::new(extent.x / 2.0, scene.terrain.span().low.into(), extent.y / 2.0);
    let fov = 2.0 * (f64::from(size.y) * scene.terrain.cell().y / 2.0 / altitude).atan().to_degrees();
    (scene.view.camera, scene.view.size) = (Camera { eye: target + DVec3::Y * altitude, target, fov }, size);
    scene.ground = plain_ground([255; 3]);
    scene.view.light = Light { sun_color: Some(Vec3::ZERO), ambient: Some(Vec3::ONE), ..white_sun(0.0, 90.0) };
    scene.view.drawing.effects = effects.iter().copied().collect();
    Ok(scene)
}

/// One layer of one sRGB colour.
pub(super) fn plain_ground(color: [u8; 3]) -> Ground {
    let material = Material::from_albedo("plain", RgbImage::from_pixel(1, 1, Rgb(color)));
    Ground { layers: vec![Layer::new(material, 32.0, Cover::Base)], ..Ground::default() }
}

/// A sun that shows a surface's own colour, and no other light.
pub fn white_sun(azimuth: f64, elevation: f64) -> Light {
    Light { azimuth, elevation, sun_color: Some(Vec3::ONE), ambient: Some(Vec3::ZERO), exposure: 0.0 }
}

/// A scene on the device, with its own path.
pub(super) struct Stage {
    pub renderer: Renderer,
    pub path: PreparedPath,
}

impl Stage {
    pub fn new(device: &Arc<Device>, scene: &Scene) -> Result<Self> {
        let mut renderer = Renderer::new(device, scene)?;
        Ok(Self { path: renderer.prepare(BUILT_IN, &scene.path)?, renderer })
    }

    pub fn color(&mut self, view: &View) -> Result<RgbImage> {
        self.renderer.draw(&mut self.path, view)?;
        self.renderer.read_color()
    }

    pub fn picture(&mut self, view: &View) -> Result<Picture> {
        Picture::draw(&mut self.renderer, &mut self.path, view)
    }
}
