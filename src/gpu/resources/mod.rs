//! Buffers, images, their memory, and their deferred deletion.

pub mod buffer;
pub mod deletion;
pub mod handle;
pub mod image;
mod image_support;
pub mod memory;
pub mod sampler;
