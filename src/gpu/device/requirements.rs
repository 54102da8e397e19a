//! All that Oreum requires of a device, in one table.
//!
//! An adapter that lacks any of it is unusable, a new device enables its features, a trace marks any use that goes
//! beyond it, and `oreum devices --requirements` prints it for the manual.

use ash::vk::{self, Format as F, FormatFeatureFlags as Can};

use crate::gpu::device::instance::Instance;

/// One thing that a device must offer. What a device offers for it is a number: see each variant.
#[derive(Clone, Copy)]
pub enum Requirement {
    /// A Vulkan version. The offer is the device's `apiVersion`.
    Version(u32),
    /// A feature, by its name in the specification. The offer is 1 or 0.
    Feature(&'static str, fn(&mut FeatureStructs) -> &mut vk::Bool32),
    /// A limit, by its name in the specification, and its least value. The offer is the device's value: for an array
    /// the least element, and for sample counts the greatest count.
    Limit(&'static str, u64, fn(&vk::PhysicalDeviceLimits) -> u32),
    /// A format's uses, with optimal tiling or in a vertex buffer. The offer is the bits of the device's uses.
    Format(vk::Format, vk::FormatFeatureFlags),
}

/// The structs that hold the required features, to query them and to enable them.
#[derive(Default)]
pub struct FeatureStructs {
    pub(super) core: vk::PhysicalDeviceFeatures,
    pub(super) vulkan_1_2: vk::PhysicalDeviceVulkan12Features<'static>,
    pub(super) vulkan_1_3: vk::PhysicalDeviceVulkan13Features<'static>,
}

const fn uses(first: Can, second: Can) -> Can {
    Can::from_raw(first.as_raw() | second.as_raw())
}

const FILTERED: Can = uses(Can::SAMPLED_IMAGE, Can::SAMPLED_IMAGE_FILTER_LINEAR);

/// Besides these, Oreum takes for granted what Vulkan 1.3 guarantees, such as copies of any format that can be sampled.
/// Everything else is optional: see [`Features`](crate::gpu::Features).
pub const REQUIREMENTS: &[Requirement] = {
    use Requirement::{Feature, Format, Limit, Version};
    &[
        Version(vk::API_VERSION_1_3),
        Feature("dynamicRendering", |has| &mut has.vulkan_1_3.dynamic_rendering),
        Feature("synchronization2", |has| &mut has.vulkan_1_3.synchronization2),
        Feature("timelineSemaphore", |has| &mut has.vulkan_1_2.timeline_semaphore),
        // The SPIR-V that shaderc writes for Vulkan 1.3 uses these two.
        Feature("maintenance4", |has| &mut has.vulkan_1_3.maintenance4),
        Feature("shaderDemoteToHelperInvocation", |has| &mut has.vulkan_1_3.shader_demote_to_helper_invocation),
        // The surface cache's feedback pass writes its page table from a fragment shader.
        Feature("fragmentStoresAndAtomics", |has| &mut has.core.fragment_stores_and_atomics),
        Limit("maxImageDimension2D", 4096, |has| has.max_image_dimension2_d),
        Limit("maxImageArrayLayers", 256, |has| has.max_image_array_layers),
        Limit("framebufferColorSampleCounts", 4, |has| greatest(has.framebuffer_color_sample_counts)),
        Limit("framebufferDepthSampleCounts", 4, |has| greatest(has.framebuffer_depth_sample_counts)),
        Limit("sampledImageColorSampleCounts", 4, |has| greatest(has.sampled_image_color_sample_counts)),
        Limit("maxDrawIndexedIndexValue", (1 << 24) - 1, |has| has.max_draw_indexed_index_value),
        Limit("maxUniformBufferRange", 16 << 10, |has| has.max_uniform_buffer_range),
        Limit("maxStorageBufferRange", 128 << 20, |has| has.max_storage_buffer_range),
        Limit("maxPushConstantsSize", 128, |has| has.max_push_constants_size),
        Limit("maxBoundDescriptorSets", 2, |has| has.max_bound_descriptor_sets),
        Limit("maxPerStageDescriptorSamplers", 14, |has| has.max_per_stage_descriptor_samplers),
        Limit("maxPerStageDescriptorSampledImages", 14, |has| has.max_per_stage_descriptor_sampled_images),
        Limit("maxPerStageDescriptorStorageImages", 2, |has| has.max_per_stage_descriptor_storage_images),
        Limit("maxPerStageDescriptorUniformBuffers", 3, |has| has.max_per_stage_descriptor_uniform_buffers),
        Limit("maxPerStageDescriptorStorageBuffers", 4, |has| has.max_per_stage_descriptor_storage_buffers),
        Limit("maxComputeWorkGroupInvocations", 128, |has| has.max_compute_work_group_invocations),
        Limit("maxComputeWorkGroupCount", 65535, |has| has.max_compute_work_group_count.into_iter().fold(!0, u32::min)),
        Format(F::D32_SFLOAT, uses(Can::SAMPLED_IMAGE, Can::DEPTH_STENCIL_ATTACHMENT)),
        Format(F::B8G8R8A8_SRGB, uses(Can::SAMPLED_IMAGE, Can::COLOR_ATTACHMENT)),
        Format(F::R16G16B16A16_SFLOAT, uses(FILTERED, Can::COLOR_ATTACHMENT)),
        Format(F::R8G8B8A8_SRGB, FILTERED),
        Format(F::R8G8B8A8_UNORM, uses(FILTERED, uses(Can::STORAGE_IMAGE, Can::VERTEX_BUFFER))),
        Format(F::R16G16_SFLOAT, FILTERED),
        Format(F::R32_SFLOAT, uses(Can::SAMPLED_IMAGE, Can::VERTEX_BUFFER)),
        Format(F::R32_UINT, uses(Can::SAMPLED_IMAGE, Can::VERTEX_BUFFER)),
        Format(F::R8G8B8A8_UINT, Can::VERTEX_BUFFER),
        Format(F::R16G16_UINT, Can::VERTEX_BUFFER),
        Format(F::R32G32_UINT, Can::VERTEX_BUFFER),
        Format(F::R32G32_SFLOAT, Can::VERTEX_BUFFER),
        Format(F::R32G32B32A32_UINT, Can::VERTEX_BUFFER),
    ]
};

/// Each sample count is its own bit.
fn greatest(counts: vk::SampleCountFlags) -> u32 {
    1 << (counts.as_raw() | 1).ilog2()
}

impl Requirement {
    /// Its name in the specification.
    pub fn name(&self) -> String {
        match self {
            Self::Version(_) => "apiVersion".into(),
            Self::Feature(name, _) | Self::Limit(name, ..) => (*name).into(),
            Self::Format(format, _) => format!("VK_FORMAT_{format:?}"),
        }
    }

    /// The least offer that meets it.
    pub fn least(&self) -> u64 {
        match *self {
            Self::Version(version) => version.into(),
            Self::Feature(..) => 1,
            Self::Limit(_, least, _) => least,
            Self::Format(_, uses) => uses.as_raw().into(),
        }
    }

    /// Why an offer does not meet it, as a phrase about the device.
    pub fn shortfall(&self, offer: u64) -> Option<String> {
        let (name, least) = (self.name(), self.least());
        match self {
            Self::Format(..) => Some(Can::from_raw((least & !offer) as u32))
                .filter(|missing| !missing.is_empty())
                .map(|missing| format!("its {name} lacks {missing:?}")),
            _ if offer >= least => None,
            Self::Feature(..) => Some(format!("it lacks {name}")),
            Self::Version(_) => {
                Some(format!("it has Vulkan {}, and Oreum needs {}", self.show(offer), self.show(least)))
            }
            Self::Limit(..) => Some(format!("its {name} is {offer}, and Oreum needs {least}")),
        }
    }

    /// An offer, for a table.
    pub fn show(&self, offer: u64) -> String {
        match self {
            Self::Version(_) => {
                format!("{}.{}", vk::api_version_major(offer as u32), vk::api_version_minor(offer as u32))
            }
            Self::Limit(..) => offer.to_string(),
            _ => if self.shortfall(offer).is_none() { "yes" } else { "no" }.into(),
        }
    }
}

/// The first of the [`REQUIREMENTS`] that a device's offers do not meet, as a phrase about the device.
pub fn first_shortfall(offers: &[u64]) -> Option<String> {
    REQUIREMENTS.iter().zip(offers).find_map(|(requirement, &offer)| requirement.shortfall(offer))
}

/// What a device offers for each of the [`REQUIREMENTS`].
pub(super) fn offers_of(
    instance: &Instance,
    device: vk::PhysicalDevice,
    properties: &vk::PhysicalDeviceProperties,
) -> Vec<u64> {
    let mut features = FeatureStructs::default();
    if properties.api_version >= vk::API_VERSION_1_3 {
        let FeatureStructs { core, vulkan_1_2, vulkan_1_3 } = &mut features;
        let mut chain = vk::PhysicalDeviceFeatures2::default().push_next(vulkan_1_2).push_next(vulkan_1_3);
        // SAFETY: the device has Vulkan 1.3, which knows every structure in the chain.
        unsafe { instance.raw.get_physical_device_features2(device, &mut chain) };
        *core = chain.features;
    }
    let offer = |requirement: &Requirement| match *requirement {
        Requirement::Version(_) => properties.api_version,
        Requirement::Feature(_, field) => *field(&mut features),
        Requirement::Limit(_, _, field) => field(&properties.limits),
        Requirement::Format(format, _) => {
            // SAFETY: a Vulkan 1.0 query on a device that this instance listed.
            let has = unsafe { instance.raw.get_physical_device_format_properties(device, format) };
            (has.optimal_tiling_features | has.buffer_features & Can::VERTEX_BUFFER).as_raw()
        }
    };
    REQUIREMENTS.iter().map(offer).map(u64::from).collect()
}

/// Switches on every required feature.
pub(super) fn enable(features: &mut FeatureStructs) {
    for requirement in REQUIREMENTS {
        if let Requirement::Feature(_, field) = requirement {
            *field(features) = vk::TRUE;
        }
    }
}

/// The least offer of the requirement with this name, or 0 if there is none.
pub(super) fn least(name: &str) -> u32 {
    REQUIREMENTS.iter().find(|requirement| requirement.name() == name).map_or(0, |found| found.least() as u32)
}
