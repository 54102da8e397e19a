//! The list of tests, and of the roles that they start this program in.

mod compiling;
#[path = "../../gpu/window/desktop.rs"]
#[allow(dead_code, reason = "the other window tests use the rest")]
mod desktop;
mod harsh;
mod lost_device;
mod soak;
mod starved;

use std::num::NonZeroU32;
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use oreum::gpu::{OpenOptions, vk};
use oreum::viewer::WindowOptions;

pub fn main() -> ExitCode {
    match std::env::var(ROLE).as_deref() {
        Ok("compiling") => return exit_code(compiling::program()),
        Ok("stalled") => return exit_code(compiling::stalled_program()),
        Ok("harsh") => return exit_code(harsh::program()),
        Ok("lost_device") => return lost_device::program(),
        Ok("soak") => return exit_code(soak::program()),
        Ok("starved") => return exit_code(starved::program()),
        _ => {}
    }
    let tests: [(&str, fn()); 6] = [
        (
            "after_the_first_frame_the_windows_thread_neither_compiles_nor_waits_for_a_compile",
            compiling::happens_on_other_threads,
        ),
        ("a_swapchain_that_takes_no_copy_shows_the_same", harsh::shows_the_same),
        ("a_lost_device_leaves_a_recovery_copy", lost_device::leaves_a_recovery_copy),
        ("the_window_survives_a_soak_on_x11", soak::on_x11),
        ("the_window_survives_a_soak_on_wayland", soak::on_wayland),
        ("the_window_fails_cleanly_at_any_allocation", starved::fails_cleanly_at_any_allocation),
    ];
    let trial = |(name, test): (&str, fn())| {
        Trial::test(name, move || {
            test();
            Ok(())
        })
    };
    libtest_mimic::run(&Arguments::from_args(), tests.map(trial).into()).exit_code()
}

const ROLE: &str = "OREUM_TEST_ROLE";

fn exit_code(outcome: anyhow::Result<()>) -> ExitCode {
    outcome.inspect_err(|error| eprintln!("{error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// Under validation, on the one driver that can present to these servers.
fn window_options(frames: u32) -> WindowOptions {
    WindowOptions {
        vulkan: OpenOptions { device: Some("llvmpipe".into()), validate: true, ..Default::default() },
        present_mode: vk::PresentModeKHR::FIFO,
        fullscreen: false,
        panel: true,
        frames: NonZeroU32::new(frames),
        watch: false,
        shaders: None,
        pipeline_cache: None,
    }
}
