//! The surface cache, held against direct splatting, and against itself with another past.

use std::sync::Arc;

use fastrand::Rng;
use image::RgbImage;
use oreum::bench::Motion;
use oreum::check::oracles::blurred_difference as difference;
use oreum::glam::{DVec2, DVec3, UVec2, Vec3};
use oreum::gpu::Device;
use oreum::render::paths::BUILT_IN;
use oreum::render::{PageCounts, PreparedPath, Renderer};
use oreum::scene::{Camera, Cover, Effect, Scene, SceneOptions, View};
use oreum::terrain::Heightmap;

use crate::common::terrains;
use crate::harness::{Picture, on_both_devices, on_device};
use crate::stage::{grey, layer, material, only, overhead, plain, sun};

const SIZE: UVec2 = UVec2::new(255, 143);

struct Stage {
    renderer: Renderer,
    path: PreparedPath,
}

impl Stage {
    fn new(device: &Arc<Device>, scene: &Scene) -> Self {
        let mut renderer = Renderer::new(device, scene).unwrap();
        Self { path: renderer.prepare(BUILT_IN, &scene.path).unwrap(), renderer }
    }

    fn draw(&mut self, view: &View, is_cached: bool) -> (RgbImage, Option<PageCounts>) {
        let mut view = *view;
        view.drawing.effects = view.drawing.effects.switched(&[Effect::SurfaceCache], is_cached);
        let Picture { color, stats, .. } = Picture::by(&mut self.renderer, &mut self.path, &view);
        (color, self.renderer.read_page_counts(&stats).unwrap())
    }

    fn cached(&mut self, view: &View) -> (RgbImage, PageCounts) {
        let (color, counts) = self.draw(view, true);
        (color, counts.unwrap())
    }
}

fn scene_on(terrain: Heightmap, water: Option<f64>) -> Scene {
    let mut options = SceneOptions::default();
    (options.camera.size, options.drawing.water) = (Some(SIZE), water);
    Scene::new(terrain, &options, &mut Vec::new()).unwrap()
}

fn waves() -> RgbImage {
    RgbImage::from_fn(64, 64, |x, y| {
        let wave = |at: u32| (150.0 + 90.0 * (f64::from(at) * std::f64::consts::TAU / 64.0).sin()) as u8;
        [wave(x), wave(y), wave(x + 2 * y)].into()
    })
}

#[test]
fn it_looks_as_direct_splatting_does_from_orbit_and_from_the_ground() {
    on_both_devices(|device| {
        for (cell, water) in [(DVec2::splat(8.0), Some(480.0)), (DVec2::new(3.0, 13.0), None)] {
            let scene = scene_on(terrains::hills(UVec2::new(530, 300), cell, 7), water);
            let mut stage = Stage::new(device, &scene);
            let corner = scene.terrain.position(scene.terrain.last() - 3);
            let standing =
                Camera { eye: corner + 2.0 * DVec3::Y, target: corner - DVec3::new(9.0, 0.0, 5.0), fov: 70.0 };
            let flying = Motion::Flyover.camera(scene.view.camera, &scene.terrain, 200);
            for camera in [scene.view.camera, flying, standing] {
                let view = View { camera, ..scene.view };
                let ((cached, counts), (direct, none)) = (stage.cached(&view), stage.draw(&view, false));
                assert!(none.is_none() && (20..counts.capacity).contains(&counts.wanted), "{counts:?}");
                let (mean, _) = difference(&cached, &direct, 2.0);
                assert!(cached != direct && mean < 1.5, "{mean} from {camera:?}");
            }
        }
    });
}

/// Smooth colours on smooth ground leave a filter nothing to differ by, so a seam between pages or levels shows.
#[test]
fn no_pixel_of_smooth_ground_differs_from_direct_splatting() {
    let rolling = |at: UVec2| 60.0 * ((at.x as f32 / 70.0).sin() + (at.y as f32 / 45.0).cos());
    let mut scene = scene_on(Heightmap::from_fn(UVec2::new(700, 600), DVec2::new(4.0, 5.0), rolling).unwrap(), None);
    scene.ground.layers = vec![layer(waves(), Cover::Base)];
    (scene.view.size, scene.view.drawing.pixel_error, scene.view.light.elevation) = (UVec2::new(480, 300), 0.2, 50.0);
    // Over the corner of four tiles, at a slant, so that the picture spans several levels.
    let target = scene.terrain.position(UVec2::splat(256));
    for height in [3.0, 70.0, 700.0] {
        scene.ground.layers[0].tiling = 1.5 * height;
        scene.view.camera = Camera { eye: target + height * DVec3::new(-0.3, 1.0, -0.4), target, fov: 50.0 };
        on_device(|device| {
            let mut stage = Stage::new(device, &scene);
            let ((cached, counts), (direct, _)) = (stage.cached(&scene.view), stage.draw(&scene.view, false));
            let most = cached.iter().zip(direct.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap();
            assert!(most <= 3 && counts.wanted > 100, "{most} from {height} m, with {counts:?}");
        });
    }
}

#[test]
fn a_tiled_and_a_draped_image_lie_where_they_do_without_it_also_far_from_the_corner() {
    let mut scene = overhead(|_| 0.0);
    scene.terrain = Heightmap::from_fn(UVec2::new(20_000, 40), DVec2::new(25.0, 30.0), |_| 0.0).unwrap().into();
    only(&mut scene, &[]);
    for (tiling, target, height) in [
        (Some(1.7), DVec3::new(499_000.3, 0.0, 1000.2), 2.0),
        (Some(333.0), DVec3::new(499_000.3, 0.0, 600.0), 400.0),
        (None, DVec3::new(400_000.0, 0.0, 600.0), 1000.0),
    ] {
        scene.ground.layers = vec![layer(waves(), Cover::Base)];
        match tiling {
            Some(metres) => scene.ground.layers[0].tiling = metres,
            None => crate::stage::drape(&mut scene, waves()),
        }
        scene.view.camera = Camera { eye: target + height * DVec3::Y, target, fov: 45.0 };
        on_device(|device| {
            let mut stage = Stage::new(device, &scene);
            let ((cached, _), (direct, _)) = (stage.cached(&scene.view), stage.draw(&scene.view, false));
            let (_, most) = difference(&cached, &direct, 0.5);
            assert!(
                most <= 5 && direct.iter().max().unwrap() - direct.iter().min().unwrap() > 150,
                "{tiling:?}: {most}"
            );
        });
    }
}

#[test]
fn ground_underfoot_is_as_sharp_as_without_it_however_large_the_cells() {
    let mut random = Rng::with_seed(2);
    let grain = RgbImage::from_fn(256, 256, |_, _| [random.u8(..); 3].into());
    let contrast = |picture: &RgbImage| picture.windows(4).map(|run| f64::from(run[0].abs_diff(run[3]))).sum::<f64>();
    for cell in [0.5, 30.0, 5000.0] {
        let mut scene = scene_on(Heightmap::from_fn(UVec2::splat(64), DVec2::splat(cell), |_| 0.0).unwrap(), None);
        scene.ground.layers = vec![layer(grain.clone(), Cover::Base)];
        scene.ground.layers[0].tiling = 3.0;
        let eye = DVec3::new(10.0 * cell, 1.7, 10.0 * cell);
        scene.view.camera = Camera { eye, target: eye + DVec3::new(4.0, -1.7, 4.0), fov: 45.0 };
        on_device(|device| {
            let mut stage = Stage::new(device, &scene);
            let share = contrast(&stage.cached(&scene.view).0) / contrast(&stage.draw(&scene.view, false).0);
            assert!((0.8..1.3).contains(&share), "{share} with cells of {cell} m");
        });
    }
}

#[test]
fn bumps_and_highlights_come_out_of_it_as_they_went_in() {
    let mut scene = overhead(|at| 0.2 * at.x);
    scene.view.light = sun(100.0, 60.0);
    for (normal, roughness, specular) in
        [([128, 128, 255], 150, 255), ([190, 100, 230], 100, 128), ([60, 170, 220], 230, 30)]
    {
        let maps = material(&mut scene, 0);
        (maps.albedo, maps.normal) = (plain([120, 90, 60]), Some(plain(normal)));
        (maps.roughness, maps.specular) = (grey(roughness), grey(specular));
        on_device(|device| {
            let mut stage = Stage::new(device, &scene);
            let (_, most) = difference(&stage.cached(&scene.view).0, &stage.draw(&scene.view, false).0, 0.1);
            assert!(most <= 2, "{most} with {normal:?}");
        });
    }
}

#[test]
fn a_page_does_not_outlive_the_streamed_tile_that_it_was_made_from() {
    let mut options = SceneOptions::default();
    (options.camera.size, options.stream.memory_budget) = (Some(UVec2::new(640, 360)), 4.try_into().ok());
    let scene =
        Scene::new(terrains::hills(UVec2::splat(1025), DVec2::splat(4.0), 6), &options, &mut Vec::new()).unwrap();
    on_device(|device| {
        let mut stage = Stage::new(device, &scene);
        for frame in [0, 300, 30, 600, 330, 60, 0] {
            let view = View { camera: Motion::Flyover.camera(scene.view.camera, &scene.terrain, frame), ..scene.view };
            let (seen, _) = stage.cached(&view);
            stage.renderer.invalidate_pages();
            assert!(seen == stage.cached(&view).0, "frame {frame}");
        }
    });
}

#[test]
fn a_picture_does_not_depend_on_the_frames_before_it() {
    let scene = scene_on(terrains::hills(UVec2::new(400, 300), DVec2::new(6.0, 9.0), 2), Some(470.0));
    on_both_devices(|device| {
        let (mut random, mut view) = (Rng::with_seed(8), scene.view);
        let [mut travelled, mut fresh] = [(); 2].map(|()| Stage::new(device, &scene));
        let mut reused = 0;
        for step in 0..40 {
            view.camera = Motion::Flyover.camera(view.camera, &scene.terrain, 9 * step);
            match random.u32(0..12) {
                0 => view.light.azimuth += 40.0,
                1 => view.water = Some(460.0 + 30.0 * random.f64()),
                2 => view.size = SIZE + random.u32(0..200),
                3 => view.camera.fov = 20.0 + 90.0 * random.f64(),
                4 => view.drawing.effects = view.drawing.effects.switched(&[Effect::Specular], random.bool()),
                _ => {}
            }
            fresh.renderer.invalidate_pages();
            let ((seen, counts), (expected, anew)) = (travelled.cached(&view), fresh.cached(&view));
            assert!(seen == expected && counts.wanted == anew.wanted && anew.filled == anew.wanted, "step {step}");
            reused += u32::from(2 * counts.filled < counts.wanted);
        }
        assert!(reused > 20, "{reused}");
    });
}

#[test]
fn only_what_has_changed_is_filled_again() {
    let mut scene = scene_on(terrains::hills(UVec2::splat(300), DVec2::splat(6.0), 2), None);
    on_device(|device| {
        let mut stage = Stage::new(device, &scene);
        let (first, _) = stage.cached(&scene.view);
        let turned = View { camera: Motion::Flyover.camera(scene.view.camera, &scene.terrain, 0), ..scene.view };
        assert!(stage.cached(&turned).1.filled > 0);
        assert_eq!(stage.cached(&scene.view).1.filled, 0);

        scene.ground.layers.iter_mut().for_each(|layer| layer.tiling = 700.0);
        stage.renderer.set_tiling(&scene.ground);
        let (retiled, counts) = stage.cached(&scene.view);
        assert!(retiled != first && counts.filled == counts.wanted);
        assert!(retiled == Stage::new(device, &scene).cached(&scene.view).0);
    });
}

#[test]
fn a_view_that_the_cache_cannot_hold_is_shaded_directly() {
    // From the side, a thicket of spikes shows a few pixels of very many pages.
    let mut random = Rng::with_seed(1);
    let spikes = (0..600 * 600).map(|_| if random.u32(0..60) == 0 { 400.0 } else { 0.0 }).collect();
    let mut scene = scene_on(Heightmap::new(UVec2::splat(600), DVec2::ONE, spikes).unwrap(), None);
    scene.ground.layers = vec![layer(waves(), Cover::Base)];
    scene.ground.layers[0].tiling = 300.0;
    scene.view.light.ambient = Some(Vec3::ONE);
    scene.view.size = UVec2::new(1000, 16);
    let looking =
        |eye: DVec3, fov| View { camera: Camera { eye, target: DVec3::new(300.0, 300.0, 300.0), fov }, ..scene.view };
    on_device(|device| {
        let mut stage = Stage::new(device, &scene);
        let crowded = looking(DVec3::new(-100.0, 380.0, -90.0), 1.0);
        let ((overflowing, counts), (direct, _)) = (stage.cached(&crowded), stage.draw(&crowded, false));
        assert!(counts.wanted > counts.capacity, "{counts:?}");
        let (mean, _) = difference(&overflowing, &direct, 2.0);
        assert!(mean < 1.5 && overflowing == stage.cached(&crowded).0, "{mean}");

        // Through a telescope the table would be too large.
        let narrow = looking(DVec3::new(-100.0, 380.0, -90.0), 0.01);
        assert!(stage.draw(&narrow, true) == stage.draw(&narrow, false));
    });
}
