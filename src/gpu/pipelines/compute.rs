//! Compute pipelines and their dispatch.

use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;
use glam::UVec3;

use crate::gpu::commands::recorder::Recorder;
use crate::gpu::device::Device;
use crate::gpu::error::{Error, Result};
use crate::gpu::pipelines::descriptors::DescriptorSet;
use crate::gpu::pipelines::layout::{Constants, Layout, only_one};
use crate::gpu::pipelines::shader::Shader;
use crate::gpu::resources::buffer::BufferSlice;
use crate::gpu::resources::handle::Owned;

/// The most workgroups that every device takes along one axis.
pub const MAX_WORKGROUPS: u32 = 65535;

/// A compute shader with its layout.
pub struct ComputePipeline {
    handle: Owned<vk::Pipeline>,
    layout: Layout,
}

impl ComputePipeline {
    /// `sets` gives the kind of each binding of each descriptor set, and `constants` the
    /// specialization constants, by `constant_id`.
    pub fn new(
        device: &Arc<Device>,
        shader: &Shader,
        sets: &[&[vk::DescriptorType]],
        push_constant_bytes: usize,
        constants: &[u32],
    ) -> Result<Self> {
        let layout = Layout::new(device, shader.name, sets, push_constant_bytes)?;
        let (module, constants) = (shader.create_module(device, sets, push_constant_bytes)?, Constants::new(constants));
        let constants = constants.info();
        let stage = vk::PipelineShaderStageCreateInfo::default().name(c"main").specialization_info(&constants);
        let info = vk::ComputePipelineCreateInfo::default()
            .stage(stage.stage(shader.stage).module(module.raw))
            .layout(layout.handle.raw);
        let handle = Owned::new(device, shader.name, "vkCreateComputePipelines", |raw| {
            // SAFETY: the module and the layout are alive. That they agree is asked of the caller; see the module `gpu`.
            only_one(unsafe { raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) })
        })?;
        Ok(Self { handle, layout })
    }
}

impl Recorder {
    /// `vkCmdPushConstants`, for the next dispatches of a compute pipeline.
    #[doc(alias = "vkCmdPushConstants")]
    pub fn push_constants<T: Pod>(&mut self, pipeline: &ComputePipeline, value: &T) {
        self.push(&pipeline.layout, value);
    }

    /// `vkCmdDispatch`: binds a pipeline and its descriptor sets, from set 0 on, and runs so many workgroups.
    #[doc(alias = "vkCmdDispatch")]
    pub fn dispatch(&mut self, pipeline: &ComputePipeline, sets: &[DescriptorSet], groups: UVec3) -> Result<()> {
        if groups.max_element() > MAX_WORKGROUPS {
            return Err(Error::Unsupported(format!(
                "a dispatch of {groups} workgroups is over the limit of {MAX_WORKGROUPS}"
            )));
        }
        self.bind_compute(pipeline, sets)?;
        let (device, commands) = self.command("dispatch", |line| {
            line.object(pipeline.handle.raw).number("x", groups.x).number("y", groups.y).number("z", groups.z)
        });
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_dispatch(commands, groups.x, groups.y, groups.z) };
        Ok(())
    }

    /// `vkCmdDispatchIndirect`: binds a pipeline and its sets, and runs as many workgroups as the GPU finds in a buffer.
    #[doc(alias = "vkCmdDispatchIndirect")]
    pub fn dispatch_indirect(
        &mut self,
        pipeline: &ComputePipeline,
        sets: &[DescriptorSet],
        groups: BufferSlice<UVec3>,
    ) -> Result<()> {
        self.bind_compute(pipeline, sets)?;
        let buffer = self.buffer_of(&groups);
        let (device, commands) =
            self.command("dispatch_indirect", |line| line.object(pipeline.handle.raw).object(buffer));
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_dispatch_indirect(commands, buffer, groups.offset) };
        Ok(())
    }

    fn bind_compute(&mut self, pipeline: &ComputePipeline, sets: &[DescriptorSet]) -> Result<()> {
        let point = vk::PipelineBindPoint::COMPUTE;
        let (device, commands) = self.command("bind_pipeline", |line| line.object(pipeline.handle.raw));
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_bind_pipeline(commands, point, pipeline.handle.raw) };
        (0..).zip(sets).try_for_each(|(number, &set)| self.bind_set(point, &pipeline.layout, number, set))
    }
}
