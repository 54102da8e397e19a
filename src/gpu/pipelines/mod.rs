//! Shaders, pipelines, and the descriptors that feed them.

pub mod cache;
pub mod compute;
pub mod descriptors;
pub mod graphics;
#[cfg(feature = "watch-shaders")]
pub mod overrides;
pub mod pipeline;
#[cfg(any(test, feature = "watch-shaders"))]
pub mod reflection;
pub mod shader;
pub mod statistics;
