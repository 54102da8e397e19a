//! Shader stages, as SPIR-V.

use ash::vk;

use super::error::Result;
use super::handle::Owned;
use super::layout::Layout;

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
    /// For a pipeline with this layout.
    pub(super) fn create_module(&self, layout: &Layout) -> Result<Owned<vk::ShaderModule>> {
        let (device, words) = (&layout.handle.device, self.words);
        #[cfg(feature = "watch-shaders")]
        let stand_in = device.stand_in(self.name, layout);
        #[cfg(feature = "watch-shaders")]
        let words = stand_in.as_deref().unwrap_or(words);

        let info = vk::ShaderModuleCreateInfo::default().code(words);
        // SAFETY: the words are valid SPIR-V. That is asked of the caller, and not checked; see the module `gpu`.
        Owned::new(device, self.name, "vkCreateShaderModule", |raw| unsafe { raw.create_shader_module(&info, None) })
    }
}
