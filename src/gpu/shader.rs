//! Shader stages, as SPIR-V.

use std::sync::Arc;

use ash::vk;

use super::device::Device;
use super::error::Result;
use super::handle::Owned;

/// One compiled stage, whose entry point is `main`.
#[derive(Clone, Copy, Debug)]
pub struct Shader<'a> {
    /// Its source file, for debuggers.
    pub name: &'a str,
    /// The stage that it runs in.
    pub stage: vk::ShaderStageFlags,
    /// Its SPIR-V.
    pub words: &'a [u32],
}

impl Shader<'_> {
    pub(super) fn create_module(&self, device: &Arc<Device>) -> Result<Owned<vk::ShaderModule>> {
        let info = vk::ShaderModuleCreateInfo::default().code(self.words);
        // SAFETY: the words outlive the call.
        Owned::new(device, self.name, "vkCreateShaderModule", |raw| unsafe { raw.create_shader_module(&info, None) })
    }
}
