//! Tests that draw. Each runs under synchronization validation, and fails on any message, on a leak, and if there is
//! no driver. `OREUM_TEST_DEVICE` chooses the device, as `--device` does.

mod allocation;
mod backend;
mod bench;
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod editing;
mod examples;
#[path = "../../examples/common/glsl.rs"]
mod glsl;
mod golden;
mod ground;
mod harness;
mod horizon;
mod host;
mod light;
mod paths;
mod picking;
mod pixels;
mod stage;
mod starved;
mod streaming;
mod surface_cache;
mod trace;
#[cfg(target_os = "linux")]
mod window;
