//! Faults that are planted in the shaders, to see that what should notice them does.

use std::sync::Arc;

use oreum::check::oracles::differing_pixels;
use oreum::check::{self, Group, Status};
use oreum::glam::{DVec2, UVec2};
use oreum::gpu::Device;
use oreum::render::paths::BUILT_IN;
use oreum::render::shaders::SOURCES;
use oreum::scene::Scene;

use crate::common::terrains;
use crate::harness::{Picture, on_both_devices, on_device};

#[path = "../../src/render/glsl.rs"]
#[allow(dead_code, reason = "build.rs uses the rest")]
mod compiler;

/// From now on the device has a `shader` in whose sources, includes and all, `right` has become `wrong`.
fn plant(device: &Arc<Device>, shader: &str, right: &str, wrong: &str) {
    assert!(SOURCES.iter().any(|(_, text)| text.contains(right)), "no shader has {right}");
    let sources = SOURCES.iter().map(|(name, text)| (name.to_string(), text.replace(right, wrong))).collect();
    let name = format!("shaders/{shader}");
    device.set_shader_overrides([(name.clone(), compiler::compile(&sources, &name).unwrap().into())].into());
}

#[test]
fn each_planted_fault_fails_the_check_that_is_about_it() {
    let some_paths =
        Vec::from_iter(BUILT_IN.iter().copied().filter(|path| ["direct", "instanced"].contains(&path.name)));
    let faults = [
        (Group::Light, "terrain.frag", "vec3(-slope.x, 1.0", "vec3(slope.x, 1.0", "light/sun"),
        (Group::Light, "terrain.frag", "smoothstep(0.0, 1.0, light.r)", "1.0", "light/shadows"),
        (
            Group::Picks,
            "paths/instanced.vert",
            "height - frame.originHeight",
            "height + 1.0 - frame.originHeight",
            "picks/depth",
        ),
        (Group::Picks, "terrain.frag", "-1.414 * point.normal.z", "1.414 * point.normal.z", "picks/weights"),
        (
            Group::SurfaceCache,
            "cache/fill.comp",
            "max(surface.diffuse, 0.0)",
            "1.1 * surface.diffuse",
            "surface-cache/flying",
        ),
        (Group::Pictures, "cache/shade.frag", "1.03", "1.13", "pictures/medium"),
        (Group::Pictures, "terrain.frag", "0.55, 1.7)", "0.55, 0.8)", "pictures/high-cliff"),
        (Group::Streaming, "cache/fill.comp", "entry & 0xFFFF", "entry & 0xFFF7", "streaming/flying"),
        (Group::Paths, "paths/direct.vert", "part.stitch &", "0u &", "paths/low/direct"),
    ];
    for (group, shader, right, wrong, failing) in faults {
        let outcomes = on_device(|device| {
            plant(device, shader, right, wrong);
            check::run(device, &some_paths, group)
        });
        let has_failed = outcomes.iter().any(|outcome| outcome.name == failing && outcome.status == Status::Failed);
        assert!(has_failed, "{wrong} in {shader}: {outcomes:#?}");
    }
}

/// Without `precise`, two shaders may round one expression differently. Here the feedback pass is off by far more than
/// rounding. A plain device then reads pages that it never asked for, and a harsh one, which has no `precise`, does not.
#[test]
fn without_precise_no_pixel_misses_its_page_when_the_two_passes_round_differently() {
    let mut scene =
        Scene::new(terrains::hills(UVec2::splat(400), DVec2::splat(8.0), 7), &Default::default(), &mut Vec::new())
            .unwrap();
    scene.view.size = UVec2::new(640, 360);
    let faults = [
        ("pages.levelOfMetre + roughLog2", "pages.levelOfMetre - 0.3 + roughLog2"),
        ("place = eyeInWindow(level)", "place = 0.0075 + eyeInWindow(level)"),
        ("vec2(1.0 / 9.0)", "vec2(1.0 / 900.0)"),
    ];
    let [plain, harsh] = on_both_devices(|device| {
        faults.map(|(right, wrong)| {
            let wrong_pixels = |frame| {
                let mut scene = scene.clone();
                scene.view.camera = oreum::bench::Motion::Flyover.camera(scene.view.camera, &scene.terrain, frame);
                device.set_shader_overrides(Default::default());
                let expected = Picture::of(device, &scene).color;
                plant(device, "cache/feedback.frag", right, wrong);
                differing_pixels(&Picture::of(device, &scene).color, &expected, 40)
            };
            [100, 300, 500, 700].map(wrong_pixels).into_iter().sum::<usize>()
        })
    });
    println!("{plain:?} pixels are wrong with no search, and {harsh:?} with it");
    assert!(plain.iter().zip(harsh).all(|(plain, harsh)| *plain >= 5 && 10 * harsh < *plain));
}
