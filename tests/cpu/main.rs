//! Tests that need no Vulkan.

mod bad_input;
#[path = "../common/mod.rs"]
mod common;
mod compare;
mod formats;
mod generate;
mod ground;
mod level_of_detail;
mod scenes;
mod statistics;
