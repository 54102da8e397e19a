//! The window on a harsh device, whose swapchain takes no copy, so that a shader must present, and is always suboptimal.

use anyhow::{Result, ensure};
use oreum::edit::Document;
use oreum::glam::UVec2;
use oreum::render::paths::BUILT_IN;
use oreum::scene::{Quality, SceneOptions};
use oreum::viewer::{Remote, WindowOptions};

use super::desktop::{Desktop, is_alike, wait_for};
use super::{ROLE, window_options};
use crate::common::program::Run;

pub fn program() -> Result<()> {
    let (mut flags, mut options) = (SceneOptions::default(), WindowOptions { panel: false, ..window_options(0) });
    (flags.terrain.grid, flags.camera.size) = (Some(UVec2::splat(8)), Some(UVec2::new(96, 64)));
    flags.drawing.quality = Some(Quality::Low);
    (options.vulkan.behaviour.harsh, options.vulkan.behaviour.trace) = (true, true);
    let mut swapchains = 0;
    let steer = |remote: &mut Remote| {
        let trace = remote.device().take_trace().to_string();
        ensure!(!trace.contains("queue_present") || trace.contains("bind_pipeline \"present\""), "{trace}");
        swapchains += trace.matches("create_swapchain").count();
        ensure!(
            remote.frames() == 0 || swapchains == 2,
            "a suboptimal swapchain must be replaced once, not {swapchains} made"
        );
        Ok(())
    };
    oreum::viewer::run(|| Document::open(None, &flags, &mut Vec::new()), BUILT_IN, &options, steer).map(drop)
}

pub fn shows_the_same() {
    let desktop = Desktop::new();
    Run::of(&mut desktop.command("render --grid 8x8 --size 96x64 --quality low -o expected.png")).succeeds();
    let expected = image::open(desktop.folder.path("expected.png")).unwrap().into_rgb8();
    let window = desktop.open(desktop.command_of(&std::env::current_exe().unwrap(), "").env(ROLE, "harsh"));
    wait_for("the picture to reach the screen", || is_alike(&desktop.screen(96, 64), &expected).then_some(()));
    window.wait_until_idle();
    window.quit();
}
