//! Ownership of Vulkan handles. Dropping one queues it; the device destroys it when the GPU has finished with it.

use std::sync::Arc;

use ash::prelude::VkResult;
use ash::vk::{self, Handle};
use gpu_allocator::vulkan::Allocation;

use crate::gpu::device::Device;
use crate::gpu::error::Result;

/// A named handle that is destroyed, in due course, after it is dropped.
pub(in crate::gpu) struct Owned<H: Handle + Copy> {
    pub(in crate::gpu) raw: H,
    pub(in crate::gpu) device: Arc<Device>,
}

impl<H: Handle + Copy> Owned<H> {
    /// Makes an object with `create`, which is the Vulkan function `call`, and names it.
    pub(in crate::gpu) fn new(
        device: &Arc<Device>,
        name: &str,
        call: &'static str,
        create: impl FnOnce(&ash::Device) -> VkResult<H>,
    ) -> Result<Self> {
        let raw = device.create(call, create)?;
        device.set_name(raw, name);
        Ok(Self { raw, device: device.clone() })
    }
}

impl<H: Handle + Copy> Drop for Owned<H> {
    fn drop(&mut self) {
        self.device.deletion.lock().retire(Garbage::Object(H::TYPE, self.raw.as_raw()));
    }
}

/// Something in the deletion queue.
pub(in crate::gpu) enum Garbage {
    Object(vk::ObjectType, u64),
    Memory(Allocation),
}

impl Garbage {
    /// # Safety
    /// It must belong to `device`, and nothing may use it now or later.
    pub(in crate::gpu) unsafe fn destroy(self, device: &Device) {
        use vk::ObjectType as Type;
        match self {
            Self::Memory(allocation) => {
                device.allocator.lock().free(allocation).expect("the allocation came from this allocator");
            }
            // SAFETY: the caller's promise; `kind` is the type that the handle was made with.
            Self::Object(kind, raw) => unsafe {
                let device = &device.raw;
                match kind {
                    Type::BUFFER => device.destroy_buffer(Handle::from_raw(raw), None),
                    Type::COMMAND_POOL => device.destroy_command_pool(Handle::from_raw(raw), None),
                    Type::DESCRIPTOR_POOL => device.destroy_descriptor_pool(Handle::from_raw(raw), None),
                    Type::IMAGE => device.destroy_image(Handle::from_raw(raw), None),
                    Type::IMAGE_VIEW => device.destroy_image_view(Handle::from_raw(raw), None),
                    Type::PIPELINE => device.destroy_pipeline(Handle::from_raw(raw), None),
                    Type::PIPELINE_LAYOUT => device.destroy_pipeline_layout(Handle::from_raw(raw), None),
                    Type::QUERY_POOL => device.destroy_query_pool(Handle::from_raw(raw), None),
                    Type::SAMPLER => device.destroy_sampler(Handle::from_raw(raw), None),
                    Type::SEMAPHORE => device.destroy_semaphore(Handle::from_raw(raw), None),
                    Type::SHADER_MODULE => device.destroy_shader_module(Handle::from_raw(raw), None),
                    _ => unreachable!("{kind:?} has no destructor in this table"),
                }
            },
        }
    }
}
