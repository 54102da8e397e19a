//! Marks in a trace, as `not_required`, each use of a device that the [`REQUIREMENTS`](crate::gpu::REQUIREMENTS) do not
//! cover. Oreum's own frames have no such line, and that is how a test knows that the list is complete.

use ash::vk::{self, DescriptorType as Kind, FormatFeatureFlags as Can, ImageUsageFlags as Usage};

use crate::gpu::device::Device;
use crate::gpu::device::requirements::least;
use crate::gpu::resources::image::ImageDesc;

impl Device {
    pub(in crate::gpu) fn trace_unlisted_format(&self, format: vk::Format, uses: Can) {
        if self.tracer.is_some() && !Can::from_raw(least(&format!("VK_FORMAT_{format:?}"))).contains(uses) {
            self.trace("not_required", |line| line.word(format_args!("{format:?} {uses:?}")));
        }
    }

    pub(in crate::gpu) fn trace_unlisted_image(&self, desc: &ImageDesc) {
        let uses = [
            (Usage::SAMPLED, Can::SAMPLED_IMAGE),
            (Usage::STORAGE, Can::STORAGE_IMAGE),
            (Usage::COLOR_ATTACHMENT, Can::COLOR_ATTACHMENT),
            (Usage::DEPTH_STENCIL_ATTACHMENT, Can::DEPTH_STENCIL_ATTACHMENT),
        ];
        for (_, feature) in uses.into_iter().filter(|&(usage, _)| desc.usage.contains(usage)) {
            self.trace_unlisted_format(desc.format, feature);
        }
    }

    pub(in crate::gpu) fn trace_unlisted_layout(&self, sets: &[&[Kind]], push_bytes: usize) {
        let count = |kind: Kind| sets.iter().copied().flatten().filter(|&&other| other == kind).count();
        let used = [
            ("maxBoundDescriptorSets", sets.len()),
            ("maxPushConstantsSize", push_bytes),
            ("maxPerStageDescriptorSamplers", count(Kind::COMBINED_IMAGE_SAMPLER)),
            ("maxPerStageDescriptorSampledImages", count(Kind::COMBINED_IMAGE_SAMPLER)),
            ("maxPerStageDescriptorStorageImages", count(Kind::STORAGE_IMAGE)),
            ("maxPerStageDescriptorUniformBuffers", count(Kind::UNIFORM_BUFFER)),
            ("maxPerStageDescriptorStorageBuffers", count(Kind::STORAGE_BUFFER)),
        ];
        for (limit, used) in
            used.into_iter().filter(|&(limit, used)| self.tracer.is_some() && used > least(limit) as usize)
        {
            self.trace("not_required", |line| line.word(format_args!("{limit} {used}")));
        }
    }
}
