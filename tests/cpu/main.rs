//! Tests that need no Vulkan.

mod bad_input;
mod cache;
#[path = "../common/mod.rs"]
mod common;
mod compare;
mod docs;
mod editing;
mod export;
mod formats;
mod generate;
mod ground;
mod imagery;
mod keeping;
mod level_of_detail;
#[cfg(target_os = "linux")]
mod limits;
mod modules;
mod picking;
mod recovery;
mod reopening;
mod requirements;
mod round_trip;
#[cfg(target_os = "linux")]
mod save_model;
mod saving;
mod scenes;
mod statistics;
mod streamed;
