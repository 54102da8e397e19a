//! The harsh device: the least forgiving GPU that Oreum accepts, for tests on a software driver that forgives all.
//!
//! It offers the [`REQUIREMENTS`](crate::gpu::REQUIREMENTS) and no more, so a test that passes on it shows that the list
//! is complete. It also has the habits of real drivers: see [`DeviceOptions::harsh`](crate::gpu::DeviceOptions::harsh).

use ash::vk::{self, DescriptorType as Kind, FormatFeatureFlags as Can, ImageUsageFlags as Usage};

use crate::gpu::device::adapter::Adapter;
use crate::gpu::device::features::Features;
use crate::gpu::device::limits::Limits;
use crate::gpu::device::requirements::least;
use crate::gpu::device::workarounds::Workarounds;
use crate::gpu::error::{Error, Result};
use crate::gpu::resources::image::ImageDesc;

/// The video memory that it says is free.
pub(in crate::gpu) const FREE_BYTES: u64 = 64 << 20;

impl Adapter {
    pub(super) fn make_harsh(&mut self) {
        self.features = Features::default();
        self.workarounds = Workarounds { no_precise: true, no_old_swapchain: true, ..self.workarounds };
        self.limits = Limits {
            max_image_side: least("maxImageDimension2D"),
            max_image_layers: least("maxImageArrayLayers"),
            max_index: least("maxDrawIndexedIndexValue"),
            max_indirect_draws: self.limits.max_indirect_draws.min(65535),
            max_anisotropy: 1,
            sample_counts: 1 | 4,
            max_allocation_bytes: 1 << 30,
            descriptor_alignment: 256,
            copy_alignment: self.limits.copy_alignment.max(512),
            pitch_alignment: self.limits.pitch_alignment.max(256),
            // A ring that almost nothing fits in.
            staging_bytes: 12 << 10,
        };
    }
}

/// The bytes of an image's top level as NVK lays it out: in blocks that are 64 bytes wide and up to 256 rows high.
pub(in crate::gpu) fn padded_bytes(desc: &ImageDesc, texel_bytes: usize) -> u64 {
    let row = (u64::from(desc.size.x) * texel_bytes as u64).next_multiple_of(64);
    let rows = desc.size.y.next_multiple_of(desc.size.y.next_power_of_two().clamp(8, 256));
    row * u64::from(rows) * u64::from(desc.layers.unwrap_or(1))
}

/// Refuses a use of a format that Oreum does not require.
pub(in crate::gpu) fn check_format(format: vk::Format, uses: Can) -> Result<()> {
    let required = Can::from_raw(least(&format!("VK_FORMAT_{format:?}")));
    let refusal = || Error::Unsupported(format!("a harsh device has no {format:?} for {uses:?}"));
    required.contains(uses).then_some(()).ok_or_else(refusal)
}

/// Refuses an image whose format and usage Oreum does not require.
pub(in crate::gpu) fn check_image(desc: &ImageDesc) -> Result<()> {
    let uses = [
        (Usage::SAMPLED, Can::SAMPLED_IMAGE),
        (Usage::STORAGE, Can::STORAGE_IMAGE),
        (Usage::COLOR_ATTACHMENT, Can::COLOR_ATTACHMENT),
        (Usage::DEPTH_STENCIL_ATTACHMENT, Can::DEPTH_STENCIL_ATTACHMENT),
    ];
    let mut wanted = uses.into_iter().filter(|&(usage, _)| desc.usage.contains(usage));
    wanted.try_for_each(|(_, feature)| check_format(desc.format, feature))
}

/// Refuses a pipeline layout that is over the limits that Oreum requires.
pub(in crate::gpu) fn check_layout(sets: &[&[Kind]], push_bytes: usize) -> Result<()> {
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
    match used.into_iter().find(|&(limit, used)| used > least(limit) as usize) {
        Some((limit, used)) => Err(Error::Unsupported(format!("{used} is over a harsh device's {limit}"))),
        None => Ok(()),
    }
}
