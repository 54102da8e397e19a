//! The window's start-up, with one of its objects or allocations refused. `tests/gpu/starved.rs` does that offscreen.

use anyhow::{Result, ensure};
use oreum::edit::Document;
use oreum::glam::UVec2;
use oreum::render::paths::BUILT_IN;
use oreum::scene::SceneOptions;
use oreum::viewer::Remote;

use super::desktop::Desktop;
use super::{ROLE, window_options};
use crate::common::is_long;
use crate::common::program::Run;

const FAIL_AFTER: &str = "OREUM_TEST_FAIL_AFTER";
/// The objects that come before the renderer's: those of the swapchain and the panel.
const OWN_OBJECTS: usize = 14;
/// egui draws nothing in its first frame, so the panel's pipeline and buffers come later.
const FRAMES: u32 = 3;

pub fn program() -> Result<()> {
    let (mut flags, mut options) = (SceneOptions::default(), window_options(u32::MAX));
    (flags.terrain.grid, flags.camera.size) = (Some(UVec2::splat(8)), Some(UVec2::new(96, 64)));
    let fail_after = std::env::var(FAIL_AFTER)?.parse()?;
    options.vulkan.behaviour.fail_after = Some(fail_after);
    let steer = |remote: &mut Remote| {
        ensure!(remote.device().creations() <= fail_after, "a refusal went unnoticed");
        if remote.frames() >= FRAMES {
            remote.close();
        }
        Ok(())
    };
    oreum::viewer::run(|| Document::open(None, &flags, &mut Vec::new()), BUILT_IN, &options, steer).map(drop)
}

pub fn fails_cleanly_at_any_allocation() {
    let desktop = Desktop::new();
    let fails = |after: &usize| {
        let mut command = desktop.command_of(&std::env::current_exe().unwrap(), "");
        let run = Run::of(command.env(ROLE, "starved").env(FAIL_AFTER, after.to_string()));
        // A leak or a validation message would come after "and then".
        let lines: Vec<_> = run.stderr.lines().collect();
        match (run.status, &lines[..]) {
            (Some(0), []) => false,
            (Some(1), [error]) if error.to_lowercase().contains("memory") && !error.contains("and then") => true,
            _ => panic!("after {after}: {:?}, {}", run.status, run.stderr),
        }
    };
    let tried = (0..).filter(|after| is_long() || *after < OWN_OBJECTS || after % 13 == 0);
    let failures = tried.take_while(fails).count();
    println!("{failures} start-ups failed cleanly");
    assert!(failures > OWN_OBJECTS + 3);
}
