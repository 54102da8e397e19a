//! Each object and allocation up to the first picture is refused in turn.

use anyhow::Result;
use oreum::glam::{DVec2, UVec2};
use oreum::gpu::DeviceOptions;
use oreum::render::Renderer;
use oreum::render::paths::BUILT_IN;
use oreum::scene::{Quality, Scene, SceneOptions};

use crate::common::{is_long, terrains};
use crate::harness::{Picture, on_device, open_with};

/// Runs a step, and once more if it fails.
fn persist<T>(failures: &mut u32, mut step: impl FnMut() -> Result<T>) -> T {
    step().unwrap_or_else(|error| {
        assert!(format!("{error:#}").to_lowercase().contains("memory"), "{error:#}");
        *failures += 1;
        step().unwrap()
    })
}

#[test]
fn a_refused_allocation_leaks_nothing_and_a_second_try_draws_the_right_picture() {
    let all = [
        (Quality::Medium, "instanced"),
        (Quality::High, "threaded"),
        (Quality::Low, "gpu-cull"),
        (Quality::Low, "chunks"),
    ];
    for (quality, path) in all.into_iter().take(if is_long() { all.len() } else { 1 }) {
        let mut options = SceneOptions::default();
        (options.camera.size, options.light.sun) = (Some(UVec2::new(64, 36)), Some(DVec2::new(250.0, 8.0)));
        (options.drawing.quality, options.drawing.path, options.drawing.water) =
            (Some(quality), Some(path.into()), Some(490.0));
        options.ground.layers = vec![Default::default(); 2];
        let scene =
            Scene::new(terrains::hills(UVec2::splat(40), DVec2::splat(5.0), 3), &options, &mut Vec::new()).unwrap();
        let expected = on_device(|device| Picture::of(device, &scene).color);

        // Gives the number of creations.
        let draw = |fail_after: Option<usize>| {
            let (device, mut failures) = (open_with(DeviceOptions { fail_after, ..Default::default() }), 0);
            let mut renderer = persist(&mut failures, || Renderer::new(&device, &scene));
            let mut path = persist(&mut failures, || renderer.prepare(BUILT_IN, &scene.path));
            persist(&mut failures, || renderer.draw(&mut path, &scene.view));
            assert!(persist(&mut failures, || renderer.read_color()) == expected, "after {fail_after:?}");
            assert_eq!(failures, u32::from(fail_after.is_some()), "after {fail_after:?}");
            drop((renderer, path));
            let creations = device.creations();
            device.close().unwrap_or_else(|error| panic!("after {fail_after:?}: {error}"));
            creations
        };
        let creations = draw(None);
        assert!(creations > 100);
        for after in (0..creations).step_by(if is_long() { 1 } else { 7 }) {
            draw(Some(after));
        }
        println!("{path}: {creations} creations");
    }
}
