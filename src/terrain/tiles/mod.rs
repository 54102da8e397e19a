//! The tile pyramid that the GPU reads, and the store that keeps it up to date.

pub mod change_log;
pub mod computed;
pub mod loader;
pub mod pinned;
pub mod pool;
pub mod pyramid;
pub mod shadows;
pub mod source;
pub mod store;
pub mod streamer;
pub mod texels;
