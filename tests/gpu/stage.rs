//! Simple scenes whose pictures have closed forms.

use image::{DynamicImage, GrayImage, Luma, Rgb, RgbImage};
pub use oreum::check::scenes::white_sun as sun;
use oreum::glam::{DVec2, DVec3, UVec2, Vec3};
use oreum::render::Renderer;
use oreum::scene::{Camera, Cover, DrapedImage, Effect, Ground, Layer, Light, Material, Scene, Splat};
use oreum::terrain::Heightmap;

use crate::harness::{Picture, on_device};

pub const WHITE: [u8; 3] = [255; 3];
pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];

pub fn plain(color: [u8; 3]) -> RgbImage {
    RgbImage::from_pixel(1, 1, Rgb(color))
}

pub fn layer(albedo: RgbImage, cover: Cover) -> Layer {
    Layer::new(Material::from_albedo("test", albedo), 32.0, cover)
}

pub fn drape(scene: &mut Scene, image: impl Into<DynamicImage>) {
    scene.ground.image = Some(DrapedImage::spanning(image.into().into_rgba8(), scene.terrain.size()).into());
}

pub fn material(scene: &mut Scene, layer: usize) -> &mut Material {
    std::sync::Arc::make_mut(&mut scene.ground.layers[layer].material)
}

/// A white map of 128 by 64 m, seen from far overhead at one pixel a metre, in ambient light only.
pub fn overhead(height: impl Fn(DVec2) -> f64) -> Scene {
    let cell = DVec2::new(2.0, 4.0);
    let terrain = Heightmap::from_fn(UVec2::new(65, 17), cell, |at| height(at.as_dvec2() * cell) as f32).unwrap();
    let mut scene = Scene::new(terrain, &Default::default(), &mut Vec::new()).unwrap();
    let (target, altitude) = (DVec3::new(64.0, 0.0, 32.0), 10_000.0_f64);
    scene.view.camera =
        Camera { eye: target + DVec3::Y * altitude, target, fov: 2.0 * (32.0 / altitude).atan().to_degrees() };
    (scene.view.size, scene.view.drawing.pixel_error) = (UVec2::new(128, 64), 0.0);
    scene.view.light = Light { sun_color: Some(Vec3::ZERO), ambient: Some(Vec3::ONE), ..sun(0.0, 90.0) };
    only(&mut scene, &[Effect::NormalMaps, Effect::Specular]);
    scene.ground = Ground { layers: vec![layer(plain(WHITE), Cover::Base)], ..Ground::default() };
    scene
}

pub fn only(scene: &mut Scene, effects: &[Effect]) {
    scene.view.drawing.effects = effects.iter().copied().collect();
}

pub fn flat() -> Scene {
    overhead(|_| 0.0)
}

pub fn draw(scene: &Scene) -> Picture {
    on_device(|device| Picture::of(device, scene))
}

pub fn under_suns<const N: usize>(mut scene: Scene, suns: [Light; N]) -> [Picture; N] {
    on_device(|device| {
        let mut renderer = Renderer::new(device, &scene).unwrap();
        suns.map(|light| {
            scene.view.light = light;
            Picture::with(&mut renderer, &scene)
        })
    })
}

pub fn splat(scene: &mut Scene, channels: &[Option<GrayImage>]) {
    let covers: Vec<_> = scene.ground.layers.iter().map(|layer| layer.cover).collect();
    scene.ground.splat = Some(Splat::new(channels, &covers, scene.terrain.size()));
}

pub fn grey(value: u8) -> Option<GrayImage> {
    Some(GrayImage::from_pixel(1, 1, Luma([value])))
}
