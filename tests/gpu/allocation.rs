//! A steady frame takes nothing from the heap. The driver's own allocations are not Rust's, and are not counted.

use oreum::bench::Motion;
use oreum::glam::{DVec2, UVec2};
use oreum::render::Renderer;
use oreum::render::paths::BUILT_IN;
use oreum::scene::{PathChoice, Scene, SceneOptions, View};

use crate::common::terrains;
use crate::harness::on_device;

#[test]
fn no_frame_of_a_second_lap_allocates() {
    let mut options = SceneOptions::default();
    (options.camera.size, options.drawing.water) = (Some(UVec2::new(96, 54)), Some(490.0));
    let scene =
        Scene::new(terrains::hills(UVec2::new(300, 200), DVec2::splat(5.0), 3), &options, &mut Vec::new()).unwrap();
    let views = [Motion::Still, Motion::Orbit, Motion::Flyover].map(|motion| {
        [100, 800].map(|frame| View { camera: motion.camera(scene.view.camera, &scene.terrain, frame), ..scene.view })
    });
    on_device(|device| {
        let mut renderer = Renderer::new(device, &scene).unwrap();
        renderer.time_passes();
        // Waking other threads does allocate.
        for info in BUILT_IN.iter().filter(|path| (path.support)(device.adapter()).is_ok() && path.name != "threaded") {
            let mut path = renderer.prepare(BUILT_IN, &PathChoice { name: info.name.into(), ..scene.path }).unwrap();
            let mut lap = || {
                let draw = || views.as_flattened().iter().for_each(|view| _ = renderer.draw(&mut path, view).unwrap());
                allocation_counter::measure(draw).count_total
            };
            let laps = [lap(), lap()];
            assert!(laps[0] > 0 && laps[1] == 0, "{}: {laps:?}", info.name);
        }
    });
}
