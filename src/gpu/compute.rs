//! Compute pipelines and their dispatch.

use std::sync::Arc;

use ash::vk;
use glam::UVec3;

use super::buffer::BufferSlice;
use super::descriptors::Descriptor;
use super::device::Device;
use super::error::{Error, Result};
use super::handle::Owned;
use super::layout::{Constants, Layout, only_one};
use super::recorder::Recorder;
use super::shader::Shader;

/// The most workgroups that every device takes along one axis.
pub const MAX_WORKGROUPS: u32 = 65535;

/// A compute shader with its layout.
pub struct ComputePipeline {
    handle: Owned<vk::Pipeline>,
    layout: Layout,
}

impl ComputePipeline {
    /// `sets` gives the kind of each binding of each descriptor set, and `constants` the specialization constants, by `constant_id`.
    pub fn new(
        device: &Arc<Device>,
        shader: &Shader,
        sets: &[&[vk::DescriptorType]],
        constants: &[u32],
    ) -> Result<Self> {
        let layout = Layout::new(device, shader.name, sets, 0)?;
        let (module, constants) = (shader.create_module(&layout)?, Constants::new(constants));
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
    /// Binds a pipeline and its sets, so that binding *i* of set *s* is `sets[s][i]`, and runs so many workgroups.
    pub fn dispatch(&mut self, pipeline: &ComputePipeline, sets: &[&[Descriptor]], groups: UVec3) -> Result<()> {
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

    /// The same, for as many workgroups as the GPU finds in a buffer.
    pub fn dispatch_indirect(
        &mut self,
        pipeline: &ComputePipeline,
        sets: &[&[Descriptor]],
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

    fn bind_compute(&mut self, pipeline: &ComputePipeline, sets: &[&[Descriptor]]) -> Result<()> {
        let point = vk::PipelineBindPoint::COMPUTE;
        let (device, commands) = self.command("bind_pipeline", |line| line.object(pipeline.handle.raw));
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_bind_pipeline(commands, point, pipeline.handle.raw) };
        (0..).zip(sets).try_for_each(|(set, descriptors)| self.bind_set(point, &pipeline.layout, set, descriptors))
    }
}
