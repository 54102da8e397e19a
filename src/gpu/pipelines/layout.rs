//! What every kind of pipeline has: a layout of descriptor sets and push constants, and specialization constants.

use std::sync::Arc;

use ash::prelude::VkResult;
use ash::vk;
use bytemuck::Pod;

use crate::gpu::commands::recorder::Recorder;
use crate::gpu::device::Device;
use crate::gpu::error::{Error, Result};
use crate::gpu::pipelines::descriptors::DescriptorSet;
use crate::gpu::resources::handle::Owned;

/// A `VkPipelineLayout`. Everything in it is visible to every stage.
pub(in crate::gpu) struct Layout {
    pub(in crate::gpu) handle: Owned<vk::PipelineLayout>,
    sets: Vec<vk::DescriptorSetLayout>,
    push_bytes: usize,
}

impl Layout {
    pub(in crate::gpu) fn new(
        device: &Arc<Device>,
        name: &str,
        sets: &[&[vk::DescriptorType]],
        push_bytes: usize,
    ) -> Result<Self> {
        let sets = sets.iter().map(|kinds| device.set_layout(kinds)).collect::<Result<Vec<_>>>()?;
        let range =
            vk::PushConstantRange { stage_flags: vk::ShaderStageFlags::ALL, offset: 0, size: push_bytes as u32 };
        let range = (push_bytes > 0).then_some(range);
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(range.as_slice());
        // SAFETY: the set layouts are alive.
        let create = |raw: &ash::Device| unsafe { raw.create_pipeline_layout(&info, None) };
        Ok(Self { handle: Owned::new(device, name, "vkCreatePipelineLayout", create)?, sets, push_bytes })
    }
}

impl Recorder {
    /// `vkCmdBindDescriptorSets`, for one set.
    pub(in crate::gpu) fn bind_set(
        &mut self,
        point: vk::PipelineBindPoint,
        layout: &Layout,
        number: u32,
        set: DescriptorSet,
    ) -> Result<()> {
        assert!(self.may_use(set.only_in), "a descriptor set was kept beyond its recording");
        if layout.sets.get(number as usize) != Some(&set.layout) {
            return Err(Error::Misuse(format!("these descriptors do not fit set {number} of the pipeline's layout")));
        }
        let (device, commands) = self.command("bind_descriptor_sets", |line| line.number("set", number));
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_bind_descriptor_sets(commands, point, layout.handle.raw, number, &[set.raw], &[]) };
        Ok(())
    }

    /// `vkCmdPushConstants`, for a graphics or a compute pipeline.
    pub(in crate::gpu) fn push<T: Pod>(&mut self, layout: &Layout, value: &T) {
        let bytes = bytemuck::bytes_of(value);
        assert!(bytes.len() <= layout.push_bytes, "the pipeline has no room for these push constants");
        self.pushed_bytes += bytes.len() as u64;
        let (device, commands) = self.command("push_constants", |line| line.elements::<T>(1));
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_push_constants(commands, layout.handle.raw, vk::ShaderStageFlags::ALL, 0, bytes) };
    }
}

/// Specialization constants of 32 bits, whose ids count up from 0.
pub(in crate::gpu) struct Constants<'a> {
    values: &'a [u32],
    places: Vec<vk::SpecializationMapEntry>,
}

impl<'a> Constants<'a> {
    pub(in crate::gpu) fn new(values: &'a [u32]) -> Self {
        let place = |id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 };
        Self { values, places: (0..values.len() as u32).map(place).collect() }
    }

    pub(in crate::gpu) fn info(&self) -> vk::SpecializationInfo<'_> {
        vk::SpecializationInfo::default().map_entries(&self.places).data(bytemuck::cast_slice(self.values))
    }
}

/// Pipelines are created in batches, and here each batch has one.
pub(in crate::gpu) fn only_one(
    batch: std::result::Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
) -> VkResult<vk::Pipeline> {
    batch.map(|pipelines| pipelines[0]).map_err(|(_, error)| error)
}
