//! The SPIR-V that `build.rs` compiles from `shaders/`.

use crate::gpu::Shader;
use crate::gpu::vk::ShaderStageFlags as Stage;

include!(concat!(env!("OUT_DIR"), "/shaders.rs"));
