//! `render --trace`, against what the rest of the program counts for itself.

use oreum::glam::{DVec2, UVec2};
use oreum::gpu::{Buffer, DeviceOptions, Heap, Staging};
use oreum::render::Renderer;
use oreum::render::paths::BUILT_IN;
use oreum::scene::{PathChoice, Scene, SceneOptions};

use crate::common::program::Folder;
use crate::common::terrains;
use crate::harness::{Picture, on_device, open_with};

fn scene() -> Scene {
    let mut options = SceneOptions::default();
    options.camera.size = Some(UVec2::new(160, 90));
    Scene::new(terrains::hills(UVec2::new(300, 200), DVec2::splat(5.0), 3), &options, &mut Vec::new()).unwrap()
}

/// The sum of a number over the lines that start with one of `calls`.
fn sum(trace: &str, calls: &[&str], key: &str) -> u64 {
    let lines =
        trace.lines().map(str::trim).filter(|line| calls.iter().any(|call| line.split(' ').next() == Some(call)));
    lines.map(|line| line.split(' ').find_map(|word| word.strip_prefix(key)).unwrap().parse::<u64>().unwrap()).sum()
}

#[test]
fn a_trace_has_every_staged_byte_and_every_path_s_draws() {
    let (scene, device) = (scene(), open_with(DeviceOptions { trace: true, ..Default::default() }));
    let mut renderer = Renderer::new(&device, &scene).unwrap();
    let mut staged = 0;
    for info in BUILT_IN.iter().filter(|path| (path.support)(device.adapter()).is_ok()) {
        let mut path = renderer.prepare(BUILT_IN, &PathChoice { name: info.name.into(), ..scene.path }).unwrap();
        let frame = renderer.draw(&mut path, &scene.view).unwrap();
        let trace = device.take_trace().to_string();

        staged += sum(&trace, &["copy_buffer", "copy_buffer_to_image"], "bytes=");
        assert_eq!(staged, renderer.staged_bytes(), "{}", info.name);
        assert_eq!(sum(&trace, &["lock_discard", "push_constants"], "bytes="), frame.uploaded_bytes, "{}", info.name);
        let pass = trace.split_once("label \"terrain\"").unwrap().1.split_once("end_rendering").unwrap().0;
        assert_eq!(
            pass.lines().filter(|line| line.trim().starts_with("draw")).count(),
            frame.draws as usize,
            "{}",
            info.name
        );
        if ["list", "chunks", "direct", "threaded"].contains(&info.name) {
            assert_eq!(sum(pass, &["draw_indexed"], "indices="), 3 * frame.triangles, "{}", info.name);
        }
    }
    drop(renderer);
    device.close().unwrap();
}

#[test]
fn a_device_keeps_no_trace_unless_it_is_asked_to() {
    on_device(|device| {
        Picture::of(device, &scene());
        assert_eq!(device.take_trace().to_string(), "");
    });
}

#[test]
fn two_paths_traces_differ_only_in_what_the_paths_do() {
    let folder = Folder::new();
    folder.write_r32("hills.r32", &terrains::hills(UVec2::splat(200), DVec2::ONE, 1));
    let trace =
        |flags: &str| folder.run(&format!("render hills.r32 --size 160x90 --validate {flags}")).succeeds().stdout;
    let (direct, instanced) = (trace("--trace --path direct"), trace("--trace -o out.png"));
    assert_eq!(direct, trace("--trace --path direct"));
    assert!(trace("--trace=full --path direct").lines().count() > 2 * direct.lines().count());

    let own: Vec<_> =
        direct.lines().filter(|line| !instanced.contains(line) && !line.starts_with("create")).map(str::trim).collect();
    let calls: Vec<_> = own.iter().filter_map(|line| line.split(' ').next()).collect();
    assert_eq!(calls, ["bind_pipeline", "repeat", "push_constants", "draw_indexed"], "{own:?}");

    // Tracing changes no pixel.
    trace("-o plain.png");
    assert!(folder.read("out.png") == folder.read("plain.png"));
    folder.run("render --trace -o - --validate").fails(2, &["standard output"]);
}

#[test]
fn a_long_upload_never_waits_for_the_copies_that_it_has_just_submitted() {
    let device = open_with(DeviceOptions { trace: true, ..Default::default() });
    let (mut staging, count) = (Staging::new(&device).unwrap(), 3 * device.limits().staging_bytes as usize / 4);
    let buffer = Buffer::<u32>::vertices(&device, "three rings", count, Heap::Device).unwrap();
    staging.fill(&buffer, 0..count as u32).unwrap();
    let trace = device.take_trace().to_string();
    assert!(trace.contains("later_submissions=1") && !trace.contains("later_submissions=0"), "{trace}");
}
