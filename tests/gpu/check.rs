//! `oreum check`, and what it shows of Oreum's use of a device. `faults.rs` plants faults in its shaders.

use anyhow::Result;
use oreum::check::{self, Group, Status};
use oreum::glam::UVec2;
use oreum::gpu::{DeviceOptions, Image, ImageDesc, Staging, vk};
use oreum::render::paths::{self, BUILT_IN, DrawPath, Drawn, PathInfo, Setup};
use oreum::render::{Frame, Renderer};
use oreum::scene::{Quality, Scene};

use crate::common::program::{Folder, Run};
use crate::harness::{on_device, open, open_with};

#[test]
fn the_command_passes_here_and_names_the_device_every_path_and_the_frame_times() {
    let report = Folder::new().run("check --json --validate").json();
    let outcomes = report.as_array().unwrap();
    let detail = |name: &str| outcomes.iter().find(|it| it["name"] == name).expect(name)["detail"].as_str().unwrap();
    assert!(outcomes.iter().all(|outcome| outcome["status"] == "ok" || outcome["status"] == "unsupported"));
    assert!(detail("device").contains("Vulkan 1.") && detail("frames/high").contains("ms a frame"));
    for (path, quality) in
        BUILT_IN.iter().flat_map(|path| ["low", "medium", "high"].map(|quality| (path.name, quality)))
    {
        assert!(
            ["px from the heights", "lacks"]
                .iter()
                .any(|text| detail(&format!("paths/{quality}/{path}")).contains(text))
        );
    }
}

#[test]
fn with_no_driver_the_report_says_so_and_the_status_is_1() {
    let folder = Folder::new();
    let run = Run::of(folder.command("check --json").env("VK_DRIVER_FILES", folder.path("none.json")));
    let report: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    assert!(run.status == Some(1) && report[0]["name"] == "device" && report[0]["status"] == "failed", "{report}");
}

/// There tiles are packed, shaders have no `precise`, and some timestamps are lost.
#[test]
fn it_passes_on_a_harsh_device() {
    let device = open(true);
    for group in [Group::Light, Group::Picks, Group::Pictures, Group::SurfaceCache, Group::Streaming, Group::Edits] {
        let outcomes = check::run(&device, BUILT_IN, group);
        assert!(outcomes.iter().all(|outcome| outcome.status != Status::Failed), "{outcomes:#?}");
    }
    device.close().unwrap();
}

#[test]
fn a_path_that_ignores_edits_fails() {
    struct Deaf(Box<dyn DrawPath>);
    impl DrawPath for Deaf {
        fn record(&mut self, frame: &mut Frame) -> Result<Drawn> {
            self.0.record(frame)
        }
    }
    let create = |setup: &mut Setup| -> Result<Box<dyn DrawPath>> {
        Ok(Box::new(Deaf((paths::find(BUILT_IN, "list")?.create)(setup)?)))
    };
    let list = *paths::find(BUILT_IN, "list").unwrap();
    let outcomes =
        on_device(|device| check::run(device, &[list, PathInfo { name: "deaf", create, ..list }], Group::Edits));
    assert_eq!(Vec::from_iter(outcomes.iter().map(|outcome| outcome.status)), [Status::Ok, Status::Failed]);
}

#[test]
fn no_frame_uses_a_format_or_a_layout_that_the_requirements_leave_out() {
    let device = open_with(DeviceOptions { trace: true, ..Default::default() });
    let is_marked = || device.take_trace().to_string().contains("not_required");
    assert!(check::run(&device, BUILT_IN, Group::Edits).len() == BUILT_IN.len() && !is_marked());
    let mut scene = Scene::load(&Default::default(), &mut Vec::new()).unwrap();
    scene.suit(Quality::High, 1);
    scene.view.size = UVec2::splat(32);
    let mut renderer = Renderer::new(&device, &scene).unwrap();
    let mut path = renderer.prepare(BUILT_IN, &scene.path).unwrap();
    renderer.draw(&mut path, &scene.view).unwrap();
    renderer.draw_with(&mut path, &scene.view, |_| Ok(())).unwrap();
    assert!(!is_marked());

    let other = ImageDesc::texture("other", vk::Format::R8_UNORM, UVec2::ONE);
    Image::new(&mut Staging::new(&device).unwrap(), &other).unwrap();
    assert!(is_marked());
    drop((renderer, path));
    device.close().unwrap();
}

/// `docs/devices.md` gives the reason why each piece of advice in the list is not followed.
#[test]
fn the_validation_layer_has_no_advice_for_amd_or_nvidia_but_what_is_declined() {
    const DECLINED: [&str; 5] = [
        "Depth32Format",
        "SetPriority",
        "PageableDeviceLocalMemory",
        "TransitionUndefinedToReadOnly",
        "specialuse-extension",
    ];
    let folder = Folder::new();
    for quality in ["medium", "high"] {
        let mut command = folder.command(&format!("render -o a.png --size 64x64 --validate --quality {quality}"));
        // Old layers read the first of these, and new ones the others.
        let enables = "VK_VALIDATION_FEATURE_ENABLE_BEST_PRACTICES_EXT:VALIDATION_CHECK_ENABLE_VENDOR_SPECIFIC_AMD:VALIDATION_CHECK_ENABLE_VENDOR_SPECIFIC_NVIDIA";
        command.env("VK_LAYER_ENABLES", enables).env("VK_KHRONOS_VALIDATION_REPORT_FLAGS", "warn,perf,error");
        command.envs(
            ["", "_AMD", "_NVIDIA"]
                .map(|vendor| (format!("VK_KHRONOS_VALIDATION_VALIDATE_BEST_PRACTICES{vendor}"), "true")),
        );
        let errors = Run::of(&mut command).stderr;
        let advice = errors.lines().filter(|line| line.starts_with("validation: ") && line.contains("BestPractices"));
        let new = Vec::from_iter(advice.filter(|line| !DECLINED.iter().any(|name| line.contains(name))));
        assert!(errors.contains("Depth32Format") && new.is_empty(), "{new:#?}");
    }
}
