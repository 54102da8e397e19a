//! Culling by the horizon, held against the same view without it.

use fastrand::Rng;
use oreum::glam::{DVec2, DVec3, UVec2};
use oreum::render::Renderer;
use oreum::render::paths::{BUILT_IN, SurfaceKind};
use oreum::scene::{Camera, Effect, Scene, Shading};
use oreum::terrain::{Heightmap, Noise, PatchSize};

use crate::common::terrains;
use crate::harness::{Picture, on_device};

fn flat_shaded(terrain: Heightmap) -> Scene {
    let mut scene = Scene::new(terrain, &Default::default(), &mut Vec::new()).unwrap();
    (scene.view.size, scene.view.drawing.shading) = (UVec2::new(240, 135), Shading::Flat);
    scene
}

fn with_and_without(renderer: &mut Renderer, scene: &Scene) -> [Picture; 2] {
    let mut path = renderer.prepare(BUILT_IN, &scene.path).unwrap();
    [true, false].map(|is_on| {
        let mut view = scene.view;
        view.drawing.effects = view.drawing.effects.switched(&[Effect::HorizonCulling], is_on);
        Picture::by(renderer, &mut path, &view)
    })
}

#[test]
fn it_leaves_out_many_triangles_and_changes_no_pixel() {
    on_device(|device| {
        let (mut kept, mut all) = (0, 0);
        for seed in 0..30 {
            let mut random = Rng::with_seed(seed);
            let rough = |at: UVec2| 120.0 * Noise::new(seed as u32).fractal(at.as_vec2() / 40.0, 5, 0.5);
            let mountains = Heightmap::from_fn(UVec2::new(250, 190), DVec2::new(3.0, 4.0), rough).unwrap();
            let mut scene = flat_shaded(if seed % 2 == 0 { mountains } else { terrains::random(&mut random, 260) });
            let mut renderer = Renderer::new(device, &scene).unwrap();
            scene.path.patch_size = PatchSize::new(2 << random.u32(0..3)).unwrap();
            for turn in 0..5 {
                // Also on a sample, where boxes touch the eye, and under the ground and off the map, which see through it.
                let place = DVec2::new(random.f64(), random.f64()) * scene.terrain.last().as_dvec2();
                let place = [place.round(), place, place, place, place * 1.5][turn];
                let above = [1.0, 0.2, 3.0, -2.0, 0.0][turn] * scene.terrain.cell().x;
                let ground = place * scene.terrain.cell();
                let eye = DVec3::new(
                    ground.x,
                    scene.terrain.surface(place.min(scene.terrain.last().as_dvec2())) + above,
                    ground.y,
                );
                let ahead = DVec3::new(random.f64() - 0.5, 0.4 * random.f64() - 0.25, random.f64() - 0.5);
                scene.view.camera = Camera { eye, target: eye + ahead, fov: 30.0 + 80.0 * random.f64() };
                let [culled, whole] = with_and_without(&mut renderer, &scene);
                assert!(culled.depth == whole.depth && culled.color == whole.color, "seed {seed}, turn {turn}");
                (kept, all) = (kept + culled.stats.triangles, all + whole.stats.triangles);
            }
        }
        assert!((kept as f64) < 0.85 * all as f64, "{kept} of {all}");
    });
}

#[test]
fn every_lod_path_leaves_out_the_land_behind_a_wall() {
    let hills = terrains::hills(UVec2::splat(200), DVec2::ONE, 1);
    let walled = |at: UVec2| hills.height(at) + if (20..60).contains(&at.x) { 150.0 } else { 0.0 };
    let mut scene = flat_shaded(Heightmap::from_fn(hills.size(), hills.cell(), walled).unwrap());
    scene.view.camera =
        Camera { eye: DVec3::new(1.0, 530.0, 100.0), target: DVec3::new(200.0, 500.0, 100.0), fov: 45.0 };
    scene.view.drawing.pixel_error = 0.0;
    on_device(|device| {
        let mut renderer = Renderer::new(device, &scene).unwrap();
        for path in
            BUILT_IN.iter().filter(|path| path.surface == SurfaceKind::Lod && (path.support)(device.adapter()).is_ok())
        {
            scene.path.name = path.name.into();
            let [culled, whole] = with_and_without(&mut renderer, &scene);
            assert!(
                culled.depth == whole.depth && 10 * culled.stats.triangles < whole.stats.triangles,
                "{}",
                path.name
            );
        }
    });
}
