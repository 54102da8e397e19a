//! Pipelines: those that `oreum shaders` compiles, and frames that do not wait for the compiler.

use std::sync::Arc;

use oreum::glam::{DVec2, DVec3, UVec2};
use oreum::gpu::{Device, DeviceOptions, Pipeline};
use oreum::render::paths::{self, BUILT_IN, PathInfo};
use oreum::render::{PreparedPath, Renderer, compile_pipelines};
use oreum::scene::{Change, Paint, Quality, Scene, SceneOptions};

use crate::common::terrains;
use crate::harness::{Picture, on_device, open_with};

fn scene() -> Scene {
    let mut options = SceneOptions::default();
    (options.camera.size, options.drawing.water) = (Some(UVec2::new(96, 54)), Some(490.0));
    Scene::new(terrains::hills(UVec2::splat(60), DVec2::splat(5.0), 3), &options, &mut Vec::new()).unwrap()
}

fn compiled(device: &Arc<Device>) -> Vec<(String, Vec<String>)> {
    let mut all = Vec::from_iter(device.take_shader_statistics().into_iter().map(|it| (it.pipeline, it.shaders)));
    all.sort();
    all
}

#[test]
fn a_device_that_only_compiles_makes_the_pipelines_that_a_frame_does_on_every_path() {
    let [drawing, compiling] = [false, true]
        .map(|compiles_only| open_with(DeviceOptions { shader_statistics: true, compiles_only, ..Default::default() }));
    let mut scene = scene();
    assert!(Renderer::new(&compiling, &scene).err().unwrap().to_string().contains("only to compile"));
    for (turn, info) in BUILT_IN.iter().filter(|info| (info.support)(drawing.adapter()).is_ok()).enumerate() {
        scene.suit([Quality::Low, Quality::High][turn % 2], 1);
        scene.path.name = info.name.into();
        // Reading the depth of a multisampled frame would draw another, without.
        scene.view.drawing.msaa = 1;
        Picture::of(&drawing, &scene);
        compile_pipelines(&compiling, &scene, BUILT_IN).unwrap();
        let expected = compiled(&drawing);
        assert!(expected.len() >= 8 && compiled(&compiling) == expected, "{}", info.name);
    }
    scene.path.name = "own".into();
    compile_pipelines(&drawing, &scene, &[PathInfo { name: "own", ..*paths::find(BUILT_IN, "direct").unwrap() }])
        .unwrap();
    assert!(compiled(&drawing).iter().any(|(pipeline, _)| pipeline == "direct"));
    [drawing, compiling].into_iter().for_each(|device| device.close().unwrap());
}

fn wait_for_compiler(renderer: &Renderer, path: &PreparedPath) {
    while renderer.is_compiling(path) {
        std::thread::yield_now();
    }
}

#[test]
fn a_frame_that_lacks_its_pipelines_leaves_the_last_picture_and_compiles_on_other_threads() {
    let mut scene = scene();
    on_device(|device| {
        let (mut renderer, mut postponed) = (Renderer::new(device, &scene).unwrap(), 0);
        let mut last = Picture::with(&mut renderer, &scene).color;
        for (turn, info) in BUILT_IN.iter().filter(|info| (info.support)(device.adapter()).is_ok()).enumerate() {
            // Each quality has other targets.
            scene.suit([Quality::High, Quality::Low][turn % 2], 1);
            scene.path.name = info.name.into();
            let mut path = renderer.prepare(BUILT_IN, &scene.path).unwrap();
            while renderer.try_draw(&mut path, &scene.view).unwrap().is_none() {
                assert!(renderer.read_color().unwrap() == last, "{}", info.name);
                wait_for_compiler(&renderer, &path);
                postponed += 1;
            }
            last = renderer.read_color().unwrap();
            assert!(last == Picture::of(device, &scene).color, "{}", info.name);
        }
        assert!(postponed > 0 && Pipeline::compiled_on_this_thread() == 0);
    });
}

#[test]
fn a_dive_and_the_first_paint_find_their_pipelines_compiled_ahead() {
    for quality in [Quality::Medium, Quality::High] {
        let (mut scene, device) = (scene(), open_with(DeviceOptions { shader_statistics: true, ..Default::default() }));
        scene.suit(quality, 1);
        let mut renderer = Renderer::new(&device, &scene).unwrap();
        let mut path = renderer.prepare(BUILT_IN, &scene.path).unwrap();
        renderer.draw(&mut path, &scene.view).unwrap();
        renderer.compile_ahead(&mut path, true).unwrap();
        wait_for_compiler(&renderer, &path);
        device.take_shader_statistics();

        let mut dived = scene.view;
        dived.camera.eye = DVec3::new(150.0, 480.0, 150.0);
        assert!(dived.eye_depth(&scene.terrain) > 0.0 && renderer.try_draw(&mut path, &dived).unwrap().is_some());
        scene.paint = Some(Paint::clear(scene.terrain.size(), scene.ground.layers.len()));
        renderer.follow(&scene, Change { paint: Some(scene.terrain.region()), ..Default::default() }).unwrap();
        assert!(renderer.try_draw(&mut path, &scene.view).unwrap().is_some());
        assert_eq!(device.take_shader_statistics(), []);
        drop((renderer, path));
        device.close().unwrap();
    }
}
