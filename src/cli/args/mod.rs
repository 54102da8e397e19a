//! The flags that several commands share.

pub mod scene;
pub mod vulkan;
