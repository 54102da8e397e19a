//! What graphics and compute pipelines share: stages, specialization constants, a layout, and the commands that bind them.

use std::cell::Cell;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use crate::gpu::commands::recorder::Recorder;
use crate::gpu::device::Device;
use crate::gpu::error::{Error, Result};
use crate::gpu::pipelines::descriptors::DescriptorSet;
use crate::gpu::pipelines::graphics::DepthTest;
use crate::gpu::pipelines::shader::Shader;
use crate::gpu::resources::handle::Owned;

/// What ash returns for a batch of pipelines. Here each batch has one.
type Batch = std::result::Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;

thread_local! {
    static COMPILED_HERE: Cell<usize> = const { Cell::new(0) };
}

/// A `VkPipeline` with its `VkPipelineLayout`, from [`Self::graphics`] or [`Self::compute`].
pub struct Pipeline {
    pub(in crate::gpu) handle: Owned<vk::Pipeline>,
    pub(super) layout: Owned<vk::PipelineLayout>,
    pub(super) sets: Vec<vk::DescriptorSetLayout>,
    pub(super) push_bytes: usize,
    /// The topology and depth test of a graphics pipeline. `None` for a compute pipeline.
    pub(in crate::gpu) graphics: Option<(vk::PrimitiveTopology, DepthTest)>,
}

impl Pipeline {
    /// Its `VkPipeline` and `VkPipelineLayout`, for Vulkan calls of your own.
    pub fn raw(&self) -> (vk::Pipeline, vk::PipelineLayout) {
        (self.handle.raw, self.layout.raw)
    }

    /// How many pipelines the calling thread has compiled. A compile can take a second, so on a window's thread this
    /// should stop growing after the first frame.
    pub fn compiled_on_this_thread() -> usize {
        COMPILED_HERE.get()
    }

    /// Makes the stages and the layout, and hands them to `create`, which is the Vulkan function `call`. All bindings
    /// and push constants are visible to every stage, and the constants' ids count up from 0.
    pub(super) fn new(
        device: &Arc<Device>,
        (name, call): (&str, &'static str),
        shaders: &[Shader],
        (kinds, push_bytes): (&[&[vk::DescriptorType]], usize),
        constants: &[u32],
        create: impl FnOnce(&[vk::PipelineShaderStageCreateInfo], vk::PipelineLayout) -> Batch,
    ) -> Result<Self> {
        device.trace_unlisted_layout(kinds, push_bytes);
        let sets = kinds.iter().map(|kinds| device.set_layout(kinds)).collect::<Result<Vec<_>>>()?;
        let range = vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::ALL).size(push_bytes as u32);
        let range = (push_bytes > 0).then_some(range);
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(range.as_slice());
        // SAFETY: the set layouts are alive.
        let layout = Owned::new(device, name, "vkCreatePipelineLayout", |raw| unsafe {
            raw.create_pipeline_layout(&info, None)
        })?;

        let place = |id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 };
        let places = Vec::from_iter((0..constants.len() as u32).map(place));
        let constants = vk::SpecializationInfo::default().map_entries(&places).data(bytemuck::cast_slice(constants));
        let modules = shaders.iter().map(|shader| shader.create_module(device, kinds, push_bytes));
        let modules = modules.collect::<Result<Vec<_>>>()?;
        let stage = vk::PipelineShaderStageCreateInfo::default().name(c"main").specialization_info(&constants);
        let stages = shaders.iter().zip(&modules).map(|(shader, module)| stage.stage(shader.stage).module(module.raw));

        let create =
            |_: &_| create(&Vec::from_iter(stages), layout.raw).map(|made| made[0]).map_err(|(_, error)| error);
        let handle = Owned::new(device, name, call, create)?;
        device.log_statistics(name, handle.raw, shaders)?;
        COMPILED_HERE.set(COMPILED_HERE.get() + 1);
        Ok(Self { handle, layout, sets, push_bytes, graphics: None })
    }

    fn bind_point(&self) -> vk::PipelineBindPoint {
        if self.graphics.is_some() { vk::PipelineBindPoint::GRAPHICS } else { vk::PipelineBindPoint::COMPUTE }
    }
}

impl Recorder {
    /// `vkCmdBindPipeline`.
    pub(in crate::gpu) fn bind_pipeline(&mut self, pipeline: &Pipeline) {
        let (device, commands) = self.command("bind_pipeline", |line| match pipeline.graphics {
            Some((topology, depth)) => line.object(pipeline.handle.raw).word(format!("{topology:?} depth={depth:?}")),
            None => line.object(pipeline.handle.raw),
        });
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_bind_pipeline(commands, pipeline.bind_point(), pipeline.handle.raw) };
    }

    /// `vkCmdBindDescriptorSets`, for one set.
    pub(in crate::gpu) fn bind_set(&mut self, pipeline: &Pipeline, number: u32, set: DescriptorSet) -> Result<()> {
        assert!(self.may_use(set.only_in), "a descriptor set was kept beyond its recording");
        if pipeline.sets.get(number as usize) != Some(&set.layout) {
            return Err(Error::Misuse(format!("these descriptors do not fit set {number} of the pipeline's layout")));
        }
        let (point, layout) = (pipeline.bind_point(), pipeline.layout.raw);
        let (device, commands) = self.command("bind_descriptor_sets", |line| line.number("set", number));
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_bind_descriptor_sets(commands, point, layout, number, &[set.raw], &[]) };
        Ok(())
    }

    /// `vkCmdPushConstants`, for a pipeline's next dispatches or draws.
    #[doc(alias = "vkCmdPushConstants")]
    pub fn push_constants<T: Pod>(&mut self, pipeline: &Pipeline, value: &T) {
        let bytes = bytemuck::bytes_of(value);
        assert!(bytes.len() <= pipeline.push_bytes, "the pipeline has no room for these push constants");
        self.pushed_bytes += bytes.len() as u64;
        let (device, commands) = self.command("push_constants", |line| line.elements::<T>(1));
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_push_constants(commands, pipeline.layout.raw, vk::ShaderStageFlags::ALL, 0, bytes) };
    }
}
