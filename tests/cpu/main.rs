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
mod level_of_detail;
mod picking;
mod reopening;
mod saving;
mod scenes;
mod statistics;
mod streamed;
