//! Shader stages, as SPIR-V.

use std::sync::Arc;

use ash::vk;

use crate::gpu::device::Device;
use crate::gpu::error::Result;
use crate::gpu::resources::handle::Owned;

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
    /// For a pipeline with these descriptor sets, and so many bytes of push constants.
    #[cfg_attr(not(feature = "watch-shaders"), expect(unused_variables))]
    pub(in crate::gpu) fn create_module(
        &self,
        device: &Arc<Device>,
        sets: &[&[vk::DescriptorType]],
        push_bytes: usize,
    ) -> Result<Owned<vk::ShaderModule>> {
        let words = self.words;
        #[cfg(feature = "watch-shaders")]
        let replacement = device.shader_override(self.name, sets, push_bytes);
        #[cfg(feature = "watch-shaders")]
        let words = replacement.as_deref().unwrap_or(words);

        let imprecise = device.adapter().workarounds.no_precise.then(|| without_precise(words));
        let info = vk::ShaderModuleCreateInfo::default().code(imprecise.as_deref().unwrap_or(words));
        // SAFETY: the words are valid SPIR-V. That is asked of the caller, and not checked; see the module `gpu`.
        Owned::new(device, self.name, "vkCreateShaderModule", |raw| unsafe { raw.create_shader_module(&info, None) })
    }
}

/// SPIR-V without its `NoContraction` decorations, which is what GLSL's `precise` becomes.
pub(crate) fn without_precise(words: &[u32]) -> Vec<u32> {
    const HEADER_WORDS: usize = 5;
    /// An instruction's first word has its length in the high half, and its opcode in the low half.
    const OP_DECORATE: u32 = 3 << 16 | 71;
    const NO_CONTRACTION: u32 = 42;
    let (header, mut rest) = words.split_at(HEADER_WORDS.min(words.len()));
    let mut kept = header.to_vec();
    while let Some(first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at((*first as usize >> 16).clamp(1, rest.len()));
        if !matches!(instruction, [OP_DECORATE, _, NO_CONTRACTION]) {
            kept.extend_from_slice(instruction);
        }
    }
    kept
}
