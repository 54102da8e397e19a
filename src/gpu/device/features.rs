//! The optional features, which are enabled wherever a device has them.

use ash::{ext, vk};

use crate::gpu::device::instance::{Instance, offers};

/// Each field is the Vulkan feature of that name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features {
    /// Wireframe.
    pub fill_mode_non_solid: bool,
    /// Indices above 2²⁴ − 1.
    pub full_draw_index_uint32: bool,
    /// More than one draw in an indirect call.
    pub multi_draw_indirect: bool,
    /// Indirect draws that start at any instance.
    pub draw_indirect_first_instance: bool,
    /// A number of draws that the GPU decides.
    pub draw_indirect_count: bool,
    /// The two tessellation stages.
    pub tessellation_shader: bool,
    /// Anisotropic filtering.
    pub sampler_anisotropy: bool,
    /// `VK_EXT_mesh_shader`, with task shaders.
    pub mesh_shader: bool,
}

impl Features {
    /// The device must have Vulkan 1.3.
    pub(in crate::gpu) fn of(
        instance: &Instance,
        device: vk::PhysicalDevice,
        extensions: &[vk::ExtensionProperties],
    ) -> Self {
        let mut vulkan_1_2 = vk::PhysicalDeviceVulkan12Features::default();
        let mut mesh = vk::PhysicalDeviceMeshShaderFeaturesEXT::default();
        let mut chain = vk::PhysicalDeviceFeatures2::default().push_next(&mut vulkan_1_2);
        if offers(extensions, ext::mesh_shader::NAME) {
            chain = chain.push_next(&mut mesh);
        }
        // SAFETY: the device knows every structure in the chain.
        unsafe { instance.raw.get_physical_device_features2(device, &mut chain) };
        let core = chain.features;
        Self {
            fill_mode_non_solid: core.fill_mode_non_solid == vk::TRUE,
            full_draw_index_uint32: core.full_draw_index_uint32 == vk::TRUE,
            multi_draw_indirect: core.multi_draw_indirect == vk::TRUE,
            draw_indirect_first_instance: core.draw_indirect_first_instance == vk::TRUE,
            draw_indirect_count: vulkan_1_2.draw_indirect_count == vk::TRUE,
            tessellation_shader: core.tessellation_shader == vk::TRUE,
            sampler_anisotropy: core.sampler_anisotropy == vk::TRUE,
            mesh_shader: mesh.mesh_shader == vk::TRUE && mesh.task_shader == vk::TRUE,
        }
    }

    /// The features that belong to Vulkan 1.0.
    pub(in crate::gpu) fn core(&self) -> vk::PhysicalDeviceFeatures {
        vk::PhysicalDeviceFeatures::default()
            .fill_mode_non_solid(self.fill_mode_non_solid)
            .full_draw_index_uint32(self.full_draw_index_uint32)
            .multi_draw_indirect(self.multi_draw_indirect)
            .draw_indirect_first_instance(self.draw_indirect_first_instance)
            .tessellation_shader(self.tessellation_shader)
            .sampler_anisotropy(self.sampler_anisotropy)
    }
}
