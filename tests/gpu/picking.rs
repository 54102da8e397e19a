//! Picks against the picture: its depth, and its weights.

use fastrand::Rng;
use oreum::check::oracles::{depth_against_picks, weights_against_picks};
use oreum::glam::{DVec2, DVec3, UVec2};
use oreum::render::Renderer;
use oreum::render::paths::BUILT_IN;
use oreum::scene::{Camera, Scene, Shading};
use oreum::terrain::{Heightmap, grid};

use crate::common::program::Folder;
use crate::common::strokes::{self, Stroke};
use crate::common::terrains;
use crate::harness::{Picture, on_device};

#[test]
fn picks_agree_with_the_depth_through_cut_voids_and_from_underground() {
    let folder = Folder::new();
    strokes::write_mixed_scene(&folder, UVec2::new(70, 50));
    let (mut scene, mut random) = (strokes::open(&folder, "mixed.toml").scene, Rng::with_seed(1));
    (scene.view.drawing.shading, scene.view.drawing.pixel_error) = (Shading::Flat, 0.0);
    on_device(|device| {
        let (mut renderer, mut hits) = (Renderer::new(device, &scene).unwrap(), 0);
        for turn in 0..16 {
            let picture = Picture::with(&mut renderer, &scene);
            let (found, count) = depth_against_picks(&scene, &picture.depth);
            hits += found;
            assert!(count < 24, "{count} pixels differ from {:?}", scene.view.camera);
            scene.view.camera = terrains::camera(&mut random, &scene.terrain);
            scene.view.camera.eye.y -= if turn % 4 == 0 { 60.0 } else { 0.0 };
        }
        assert!(hits > 50_000, "{hits}");
    });
}

#[test]
fn the_blocks_side_hides_the_ground_behind_it() {
    let folder = Folder::new();
    folder.write(
        "a.toml",
        "version = 1\nterrain.heights = [[9, 9], [0, 0], [5, 5]]\ncamera = { eye = [0.5, 3, 9], target = [0.5, 3, 0] }",
    );
    let mut scene = strokes::open(&folder, "a.toml").scene;
    let middle = scene.view.size / 2;
    let side = on_device(|device| Picture::of(device, &scene)).depth_at(middle.x, middle.y);
    assert!((side - 7.0).abs() < 1e-3 && scene.pick(middle).is_none());
    scene.view.drawing.shading = Shading::Flat;
    assert!(scene.pick(middle).is_some_and(|hit| hit.position.z < 1.0));
}

#[test]
fn the_weights_of_a_pick_are_those_that_the_shader_draws() {
    let folder = Folder::new();
    strokes::write_mixed_scene(&folder, UVec2::new(90, 70));
    for name in ["survey.asc", "mixed.toml"] {
        let (mut document, mut random) = (strokes::open(&folder, name), Rng::with_seed(2));
        (0..7).for_each(|turn| Stroke::random(&mut random, &document, turn).apply(&mut document));
        let (mut scene, target) = (document.scene, DVec3::new(450.0, 500.0, 330.0));
        // Near enough for the finest level of every map.
        scene.view.camera = Camera { eye: target + DVec3::Y * 3000.0, target, fov: 4.0 };
        (scene.view.size, scene.view.drawing.shading, scene.view.drawing.pixel_error) =
            (UVec2::splat(600), Shading::Weights, 0.0);
        let picture = on_device(|device| Picture::of(device, &scene));
        let colors = weights_against_picks(&scene, &picture.color, 30).unwrap();
        let worst = colors.iter().map(|(expected, drawn)| (expected - drawn).abs().max_element()).fold(0.0, f32::max);
        let spread = colors.iter().map(|(expected, _)| expected.distance(colors[0].0)).fold(0.0, f32::max);
        assert!(colors.len() > 300 && worst < 0.05 && spread > 0.7, "{name}: {worst} {spread}");
    }
}

#[test]
fn frozen_culling_shows_from_afar_only_what_the_first_camera_saw() {
    let folder = Folder::new();
    strokes::write_survey(&folder, UVec2::new(300, 270));
    let mut scene = strokes::open(&folder, "survey.asc").scene;
    let (afar, target) = (scene.view.camera, scene.terrain.position(UVec2::new(200, 200)));
    let near = Camera { eye: target + DVec3::new(0.0, 300.0, 100.0), target, fov: 45.0 };
    scene.view.drawing.shading = Shading::Flat;
    on_device(|device| {
        let mut renderer = Renderer::new(device, &scene).unwrap();
        let whole = Picture::with(&mut renderer, &scene).coverage();
        let culling = BUILT_IN.iter().filter(|path| ["instanced", "gpu-cull", "mesh", "chunks"].contains(&path.name));
        for path in culling.filter(|path| (path.support)(device.adapter()).is_ok()) {
            scene.path.name = path.name.into();
            let [seen, frozen] = [(near, None), (afar, Some(near))].map(|cameras| {
                (scene.view.camera, scene.view.frozen) = cameras;
                Picture::with(&mut renderer, &scene)
            });
            let pixel = afar.frustum(scene.view.size).project(target).unwrap().as_uvec2();
            assert!(frozen.stats.triangles == seen.stats.triangles && frozen.depth_at(pixel.x, pixel.y).is_finite());
            assert!(frozen.coverage() < 0.5 * whole, "{}", path.name);
        }
    });
}

#[test]
fn ground_and_water_are_drawn_however_close_to_the_eye_they_are() {
    let cell = DVec2::splat(30.0);
    let slope = Heightmap::from_fn(UVec2::splat(9), cell, |at| 0.5 * 30.0 * at.x as f32).unwrap();
    let mut scene = Scene::new(slope, &Default::default(), &mut Vec::new()).unwrap();
    scene.view.size = UVec2::new(48, 32);
    let ground = DVec3::new(100.0, 50.0, 110.0);
    on_device(|device| {
        let mut renderer = Renderer::new(device, &scene).unwrap();
        for (gap, direction) in
            [0.2, 0.04, 0.01, 0.001].into_iter().flat_map(|gap| [(gap, DVec3::NEG_Y), (gap, DVec3::X)])
        {
            let eye = ground + DVec3::Y * gap;
            scene.view.camera = Camera { eye, target: eye + direction, fov: 45.0 };
            let picture = Picture::with(&mut renderer, &scene);
            for at in grid::points(scene.view.size) {
                let (picked, drawn) = (scene.pick(at).unwrap().along as f32, picture.depth_at(at.x, at.y));
                assert!((drawn / picked - 1.0).abs() < 0.05, "{gap} m over the ground, {at}: {drawn}, not {picked}");
            }
        }
        scene.view.water = Some(80.0);
        let eye = ground.with_y(f64::from(scene.view.water_level(&scene.terrain).unwrap()) + 0.01);
        scene.view.camera = Camera { eye, target: ground, fov: 45.0 };
        assert!((Picture::with(&mut renderer, &scene).depth_at(24, 16) - 0.01).abs() < 1e-3);
    });
}
