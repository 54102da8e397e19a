//! What any Vulkan program has: an instance, a device, a command pool and images. Nothing here knows of Oreum.

use anyhow::{Context, Result};
use ash::vk;

use crate::SIZE;

pub struct Vulkan {
    pub entry: ash::Entry,
    pub instance: ash::Instance,
    pub physical_device: vk::PhysicalDevice,
    pub device: ash::Device,
    pub queue_family: u32,
    pub queue: vk::Queue,
    pool: vk::CommandPool,
}

pub struct Attachment {
    pub image: vk::Image,
    pub view: vk::ImageView,
    pub format: vk::Format,
    pub usage: vk::ImageUsageFlags,
    memory: vk::DeviceMemory,
}

const EXTENT: vk::Extent3D = vk::Extent3D { width: SIZE.x, height: SIZE.y, depth: 1 };

impl Vulkan {
    /// The validation layer prints its messages to standard output.
    pub unsafe fn new() -> Result<Self> {
        let entry = ash::Entry::load()?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
        let extensions = [ash::ext::validation_features::NAME.as_ptr(), ash::ext::debug_utils::NAME.as_ptr()];
        let mut checks = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        let info = vk::InstanceCreateInfo::default()
            .application_info(&application)
            .enabled_layer_names(&layers)
            .enabled_extension_names(&extensions)
            .push_next(&mut checks);
        let instance =
            entry.create_instance(&info, None).context("this example needs a driver and the validation layer")?;

        let physical_device = *instance.enumerate_physical_devices()?.first().context("there is no device")?;
        let draws = |family: &vk::QueueFamilyProperties| {
            family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
        };
        let families = instance.get_physical_device_queue_family_properties(physical_device);
        let queue_family = families.iter().position(draws).context("no queue has graphics and compute")? as u32;
        let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(queue_family).queue_priorities(&[1.0])];

        // The six features that Oreum needs.
        let core = vk::PhysicalDeviceFeatures::default().fragment_stores_and_atomics(true);
        let mut vulkan_1_2 = vk::PhysicalDeviceVulkan12Features::default().timeline_semaphore(true);
        let mut vulkan_1_3 = vk::PhysicalDeviceVulkan13Features::default()
            .dynamic_rendering(true)
            .synchronization2(true)
            .maintenance4(true)
            .shader_demote_to_helper_invocation(true);
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_features(&core);
        let device = instance.create_device(
            physical_device,
            &info.push_next(&mut vulkan_1_2).push_next(&mut vulkan_1_3),
            None,
        )?;
        let pool =
            device.create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(queue_family), None)?;
        let queue = device.get_device_queue(queue_family, 0);
        Ok(Self { entry, instance, physical_device, device, queue_family, queue, pool })
    }

    pub unsafe fn attachment(&self, format: vk::Format, usage: vk::ImageUsageFlags) -> Result<Attachment> {
        let info = vk::ImageCreateInfo::default().image_type(vk::ImageType::TYPE_2D).format(format).extent(EXTENT);
        let info = info.mip_levels(1).array_layers(1).samples(vk::SampleCountFlags::TYPE_1).usage(usage);
        let image = self.device.create_image(&info, None)?;
        let memory =
            self.allocate(self.device.get_image_memory_requirements(image), vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
        self.device.bind_image_memory(image, memory, 0)?;
        let is_color = usage.contains(vk::ImageUsageFlags::COLOR_ATTACHMENT);
        let all = whole(if is_color { vk::ImageAspectFlags::COLOR } else { vk::ImageAspectFlags::DEPTH });
        let info = vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D).format(format);
        Ok(Attachment {
            image,
            view: self.device.create_image_view(&info.subresource_range(all), None)?,
            format,
            usage,
            memory,
        })
    }

    /// A new command buffer each time, so that none is reused while it runs. A real host would keep a few, with fences.
    pub unsafe fn begin(&self) -> Result<vk::CommandBuffer> {
        let info = vk::CommandBufferAllocateInfo::default().command_pool(self.pool).command_buffer_count(1);
        let commands = self.device.allocate_command_buffers(&info)?[0];
        self.device.begin_command_buffer(commands, &Default::default())?;
        Ok(commands)
    }

    pub unsafe fn submit(&self, commands: vk::CommandBuffer) -> Result<()> {
        self.device.end_command_buffer(commands)?;
        let commands = [vk::CommandBufferSubmitInfo::default().command_buffer(commands)];
        Ok(self.device.queue_submit2(
            self.queue,
            &[vk::SubmitInfo2::default().command_buffer_infos(&commands)],
            vk::Fence::null(),
        )?)
    }

    /// Copies a colour attachment to the CPU, and leaves the queue idle.
    pub unsafe fn read(&self, image: vk::Image) -> Result<Vec<u8>> {
        use vk::{
            AccessFlags2 as Access, ImageLayout as Layout, MemoryPropertyFlags as Memory, PipelineStageFlags2 as Stage,
        };
        let (device, bytes) = (&self.device, 4 * u64::from(SIZE.element_product()));
        let buffer = device.create_buffer(
            &vk::BufferCreateInfo::default().size(bytes).usage(vk::BufferUsageFlags::TRANSFER_DST),
            None,
        )?;
        let memory =
            self.allocate(device.get_buffer_memory_requirements(buffer), Memory::HOST_VISIBLE | Memory::HOST_COHERENT)?;
        device.bind_buffer_memory(buffer, memory, 0)?;

        let to_source = vk::ImageMemoryBarrier2::default()
            .src_stage_mask(Stage::COLOR_ATTACHMENT_OUTPUT)
            .src_access_mask(Access::COLOR_ATTACHMENT_WRITE)
            .dst_stage_mask(Stage::ALL_TRANSFER)
            .dst_access_mask(Access::TRANSFER_READ)
            .old_layout(Layout::COLOR_ATTACHMENT_OPTIMAL)
            .new_layout(Layout::TRANSFER_SRC_OPTIMAL)
            .image(image)
            .subresource_range(whole(vk::ImageAspectFlags::COLOR));
        let to_host = vk::MemoryBarrier2::default()
            .src_stage_mask(Stage::ALL_TRANSFER)
            .src_access_mask(Access::TRANSFER_WRITE)
            .dst_stage_mask(Stage::HOST)
            .dst_access_mask(Access::HOST_READ);
        let layer = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
        let region = vk::BufferImageCopy::default().image_subresource(layer).image_extent(EXTENT);
        let commands = self.begin()?;
        device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&[to_source]));
        device.cmd_copy_image_to_buffer(commands, image, Layout::TRANSFER_SRC_OPTIMAL, buffer, &[region]);
        device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().memory_barriers(&[to_host]));
        self.submit(commands)?;
        device.queue_wait_idle(self.queue)?;

        let mapped = device.map_memory(memory, 0, bytes, Default::default())?;
        let pixels = std::slice::from_raw_parts(mapped.cast::<u8>(), bytes as usize).to_vec();
        device.destroy_buffer(buffer, None);
        device.free_memory(memory, None);
        Ok(pixels)
    }

    pub unsafe fn destroy(self) {
        self.device.destroy_command_pool(self.pool, None);
        self.device.destroy_device(None);
        self.instance.destroy_instance(None);
    }

    unsafe fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory> {
        let types = self.instance.get_physical_device_memory_properties(self.physical_device).memory_types;
        let fits = |&index: &u32| {
            needs.memory_type_bits >> index & 1 == 1 && types[index as usize].property_flags.contains(flags)
        };
        let index = (0..32).find(fits).context("no memory type fits")?;
        Ok(self.device.allocate_memory(
            &vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index),
            None,
        )?)
    }
}

impl Attachment {
    pub unsafe fn destroy(self, device: &ash::Device) {
        device.destroy_image_view(self.view, None);
        device.destroy_image(self.image, None);
        device.free_memory(self.memory, None);
    }
}

fn whole(aspect: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1)
}
