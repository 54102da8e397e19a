//! Shader overrides, for hot reloading: SPIR-V that replaces a shader in the pipelines that are made from now on.
//!
//! Layouts are written in Rust, and stay as they were built. A shader that reaches outside its layout may crash the
//! driver, so each override is checked against the layout first.

use std::collections::HashMap;
use std::sync::Arc;

use ash::vk;

use crate::gpu::device::Device;
use crate::gpu::error::Error;
use crate::gpu::pipelines::reflection::check_layout;

/// SPIR-V, by the name of the [`Shader`](crate::gpu::Shader) that it replaces.
pub type Spirv = HashMap<String, Arc<[u32]>>;

#[derive(Default)]
pub(in crate::gpu) struct ShaderOverrides {
    wanted: Spirv,
    /// The last override of each shader that a pipeline has accepted.
    accepted: Spirv,
    refusal: Option<String>,
}

impl Device {
    /// Has the pipelines that are made from now on take this SPIR-V, by the name of the shader that it replaces.
    pub fn set_shader_overrides(&self, spirv: Spirv) {
        let mut overrides = self.overrides.lock();
        (overrides.wanted, overrides.refusal) = (spirv, None);
    }

    /// Fails, once, if a pipeline has got an earlier shader because the override does not fit.
    pub(crate) fn take_refusal(&self) -> Result<(), Error> {
        self.overrides.lock().refusal.take().map_or(Ok(()), |reason| Err(Error::Misuse(reason)))
    }

    pub(in crate::gpu) fn shader_override(
        &self,
        name: &str,
        sets: &[&[vk::DescriptorType]],
        push_bytes: usize,
    ) -> Option<Arc<[u32]>> {
        const CURE: &str = "its pipeline's layout is in Rust, so change that too and build again";
        let mut overrides = self.overrides.lock();
        let words = overrides.wanted.get(name)?.clone();
        match check_layout(&words, sets, push_bytes) {
            Ok(()) => _ = overrides.accepted.insert(name.to_owned(), words),
            Err(reason) => overrides.refusal = Some(format!("{name} {reason}; {CURE}")),
        }
        overrides.accepted.get(name).cloned()
    }
}
