//! A window: its surface and its swapchain.

pub mod surface;
pub mod swapchain;
