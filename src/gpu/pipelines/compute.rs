//! Compute pipelines and their dispatch.

use std::sync::Arc;

use ash::vk;
use glam::UVec3;

use crate::gpu::commands::recorder::Recorder;
use crate::gpu::device::Device;
use crate::gpu::error::{Error, Result};
use crate::gpu::pipelines::descriptors::DescriptorSet;
use crate::gpu::pipelines::pipeline::Pipeline;
use crate::gpu::pipelines::shader::Shader;
use crate::gpu::resources::buffer::BufferSlice;

/// The most workgroups that every device takes along one axis.
pub const MAX_WORKGROUPS: u32 = 65535;

impl Pipeline {
    /// Compiles a compute pipeline. `sets` gives the kind of each binding of each descriptor set, and `constants` the
    /// specialization constants, by `constant_id`.
    pub fn compute(
        device: &Arc<Device>,
        shader: &Shader,
        sets: &[&[vk::DescriptorType]],
        push_constant_bytes: usize,
        constants: &[u32],
    ) -> Result<Self> {
        let call = (shader.name, "vkCreateComputePipelines");
        Self::new(device, call, &[*shader], (sets, push_constant_bytes), constants, |stages, layout| {
            let info = [vk::ComputePipelineCreateInfo::default()
                .flags(device.pipeline_flags())
                .stage(stages[0])
                .layout(layout)];
            // SAFETY: the module and the layout are alive. That they agree is asked of the caller; see the module `gpu`.
            unsafe { device.raw.create_compute_pipelines(device.raw_pipeline_cache(), &info, None) }
        })
    }
}

impl Recorder {
    /// `vkCmdDispatch`: binds a pipeline and its descriptor sets, from set 0 on, and runs so many workgroups.
    #[doc(alias = "vkCmdDispatch")]
    pub fn dispatch(&mut self, pipeline: &Pipeline, sets: &[DescriptorSet], groups: UVec3) -> Result<()> {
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
        pipeline: &Pipeline,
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

    fn bind_compute(&mut self, pipeline: &Pipeline, sets: &[DescriptorSet]) -> Result<()> {
        if pipeline.graphics.is_some() {
            return Err(Error::Misuse("a graphics pipeline cannot be dispatched".into()));
        }
        self.bind_pipeline(pipeline);
        (0..).zip(sets).try_for_each(|(number, &set)| self.bind_set(pipeline, number, set))
    }
}
