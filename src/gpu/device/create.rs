//! `vkCreateDevice`: one queue, the required features, and the optional ones that the adapter has.

use std::ffi::CStr;

use ash::{ext, khr, vk};

use crate::gpu::device::DeviceOptions;
use crate::gpu::device::adapter::Adapter;
use crate::gpu::device::requirements::{self, FeatureStructs};
use crate::gpu::error::{During, Result};

pub(super) fn device(adapter: &Adapter, options: DeviceOptions) -> Result<ash::Device> {
    let queues =
        [vk::DeviceQueueCreateInfo::default().queue_family_index(adapter.queue_family).queue_priorities(&[1.0])];
    let mut features = FeatureStructs { core: adapter.features.core(), ..Default::default() };
    features.vulkan_1_2.draw_indirect_count = adapter.features.draw_indirect_count.into();
    requirements::enable(&mut features);
    let mut info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_features(&features.core)
        .push_next(&mut features.vulkan_1_2)
        .push_next(&mut features.vulkan_1_3);

    let mut extensions = adapter.extensions.clone();
    let mut mesh = vk::PhysicalDeviceMeshShaderFeaturesEXT::default().task_shader(true).mesh_shader(true);
    if adapter.features.mesh_shader {
        extensions.push(ext::mesh_shader::NAME);
        info = info.push_next(&mut mesh);
    }
    let mut statistics =
        vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR::default().pipeline_executable_info(true);
    if options.shader_statistics && adapter.has_shader_statistics {
        extensions.push(khr::pipeline_executable_properties::NAME);
        info = info.push_next(&mut statistics);
    }
    let extensions = Vec::from_iter(extensions.into_iter().map(CStr::as_ptr));
    // SAFETY: the adapter offers these extensions and features, and the `Device` keeps its instance alive.
    unsafe { adapter.instance.raw.create_device(adapter.raw, &info.enabled_extension_names(&extensions), None) }
        .during("vkCreateDevice")
}
