//! Tests that draw. Each runs under synchronization validation, and fails on any message, on a leak, and if there is
//! no driver. `OREUM_TEST_DEVICE` chooses the device, as `--device` does.

mod allocation;
mod backend;
mod bench;
mod check;
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod editing;
mod examples;
#[cfg(feature = "watch-shaders")]
mod faults;
#[path = "../../examples/common/glsl.rs"]
mod glsl;
mod golden;
mod ground;
mod harness;
mod horizon;
mod host;
mod light;
#[cfg(target_os = "linux")]
mod null_device;
mod paths;
mod picking;
mod pipelines;
mod pixels;
mod stage;
mod starved;
mod streaming;
mod surface_cache;
mod tile_memory;
mod trace;
#[cfg(target_os = "linux")]
mod window;
