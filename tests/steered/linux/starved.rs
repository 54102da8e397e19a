//! The window's start-up, with one of its objects or allocations refused. `tests/gpu/starved.rs` does that offscreen.

use anyhow::Result;
use oreum::edit::Document;
use oreum::glam::UVec2;
use oreum::render::paths::BUILT_IN;
use oreum::scene::SceneOptions;

use super::desktop::Desktop;
use super::{ROLE, window_options};
use crate::common::is_long;
use crate::common::program::Run;

const FAIL_AFTER: &str = "OREUM_TEST_FAIL_AFTER";
/// The objects that come before the renderer's: those of the swapchain and the panel.
const OWN_OBJECTS: usize = 9;

pub fn program() -> Result<()> {
    let (mut flags, mut options) = (SceneOptions::default(), window_options(1));
    (flags.terrain.grid, flags.camera.size) = (Some(UVec2::splat(8)), Some(UVec2::new(96, 64)));
    options.vulkan.behaviour.fail_after = Some(std::env::var(FAIL_AFTER)?.parse()?);
    oreum::viewer::run(|| Document::open(None, &flags, &mut Vec::new()), BUILT_IN, &options, |_| Ok(())).map(drop)
}

pub fn fails_cleanly_at_any_allocation() {
    let desktop = Desktop::new();
    let fails = |after: &usize| {
        let mut command = desktop.command_of(&std::env::current_exe().unwrap(), "");
        let run = Run::of(command.env(ROLE, "starved").env(FAIL_AFTER, after.to_string()));
        // A leak is a validation message too, as the device is destroyed.
        let lines: Vec<_> = run.stderr.lines().collect();
        match (run.status, &lines[..]) {
            (Some(0), []) => false,
            (Some(1), [error]) if error.to_lowercase().contains("memory") => true,
            _ => panic!("after {after}: {:?}, {}", run.status, run.stderr),
        }
    };
    let tried = (0..).filter(|after| is_long() || *after < OWN_OBJECTS || after % 23 == 0);
    let failures = tried.take_while(fails).count();
    println!("{failures} start-ups failed cleanly");
    assert!(failures > OWN_OBJECTS + 3);
}
