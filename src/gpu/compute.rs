//! Compute pipelines and their dispatch.

use std::sync::Arc;

use ash::vk;
use glam::UVec3;

use super::descriptors::Descriptor;
use super::device::Device;
use super::error::{During, Error, Result};
use super::handle::Owned;
use super::layout::{Constants, Layout};
use super::recorder::Recorder;
use super::shader::Shader;

/// The most workgroups that every device takes along one axis.
pub const MAX_WORKGROUPS: u32 = 65535;

/// A compute shader with its layout, which has one descriptor set.
pub struct ComputePipeline {
    handle: Owned<vk::Pipeline>,
    layout: Layout,
}

impl ComputePipeline {
    /// `bindings` gives the kind of each binding, and `constants` the specialization constants, by `constant_id`.
    pub fn new(
        device: &Arc<Device>,
        shader: &Shader,
        bindings: &[vk::DescriptorType],
        constants: &[u32],
    ) -> Result<Self> {
        let layout = Layout::new(device, shader.name, &[bindings], 0)?;
        let (module, constants) = (shader.create_module(device)?, Constants::new(constants));
        let constants = constants.info();
        let stage = vk::PipelineShaderStageCreateInfo::default().name(c"main").specialization_info(&constants);
        let info = vk::ComputePipelineCreateInfo::default()
            .stage(stage.stage(shader.stage).module(module.raw))
            .layout(layout.handle.raw);
        // SAFETY: all that `info` points to outlives the call.
        let pipelines = unsafe { device.raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) };
        let raw = pipelines.map_err(|(_, result)| result).during("vkCreateComputePipelines")?[0];
        Ok(Self { handle: Owned::new(device, raw, shader.name), layout })
    }
}

impl Recorder {
    /// Binds a pipeline and a set whose binding *i* is `descriptors[i]`, and runs so many workgroups.
    pub fn dispatch(&mut self, pipeline: &ComputePipeline, descriptors: &[Descriptor], groups: UVec3) -> Result<()> {
        if groups.max_element() > MAX_WORKGROUPS {
            return Err(Error::Unsupported(format!(
                "a dispatch of {groups} workgroups is over the limit of {MAX_WORKGROUPS}"
            )));
        }
        let point = vk::PipelineBindPoint::COMPUTE;
        self.bind_set(point, &pipeline.layout, 0, descriptors)?;
        // SAFETY: see `Recorder`.
        unsafe {
            self.device.raw.cmd_bind_pipeline(self.commands, point, pipeline.handle.raw);
            self.device.raw.cmd_dispatch(self.commands, groups.x, groups.y, groups.z);
        }
        Ok(())
    }
}
