//! A host program's own device and command buffers. `docs/host.md` shows their use.

use std::sync::Arc;

use ash::vk;

use crate::gpu::device::adapter::Adapter;
use crate::gpu::device::features::Features;
use crate::gpu::device::instance::Instance;
use crate::gpu::device::{Device, DeviceOptions, requirements};
use crate::gpu::error::Result;

/// The Vulkan objects that a host program has made, and goes on owning.
pub struct HostDevice<'a> {
    /// The loader.
    pub entry: &'a ash::Entry,
    /// An instance of Vulkan 1.3 or later.
    pub instance: &'a ash::Instance,
    /// Whether it has `VK_EXT_debug_utils` enabled. If so, Oreum names its objects and passes for debuggers.
    pub has_debug_utils: bool,
    /// The device's `VkPhysicalDevice`.
    pub physical_device: vk::PhysicalDevice,
    /// A device with the features among the [`REQUIREMENTS`](crate::gpu::REQUIREMENTS) enabled.
    pub device: &'a ash::Device,
    /// The optional features that it has enabled too.
    pub features: Features,
    /// The queue's family, which has graphics and compute.
    pub queue_family: u32,
    /// The queue that the host submits its frames to. Oreum submits its uploads there.
    pub queue: vk::Queue,
}

impl Device {
    /// Uses a host program's device.
    ///
    /// # Safety
    /// Each handle must be as [`HostDevice`] describes it, and outlive the result and all that is made from that. No
    /// other thread may use the queue during a call into Oreum.
    pub unsafe fn from_raw(host: HostDevice) -> Result<Arc<Self>> {
        let (raw, entry, has_debug_utils) = (host.instance.clone(), host.entry.clone(), host.has_debug_utils);
        let instance =
            Instance { raw, entry, has_debug_utils, messenger: None, is_borrowed: true, log: Default::default() };
        let mut adapter = Adapter::describe(&Arc::new(instance), 0, host.physical_device, None)?;
        adapter.check_usable()?;
        (adapter.features, adapter.queue_family) = (host.features, host.queue_family);
        if !host.features.sampler_anisotropy {
            adapter.limits.max_anisotropy = 1;
        }
        if !host.features.full_draw_index_uint32 {
            adapter.limits.max_index = requirements::least("maxDrawIndexedIndexValue");
        }
        Self::around(adapter, host.device.clone(), host.queue, DeviceOptions::default())
    }
}

/// A host program's command buffer, lent for one call.
pub struct HostCommands(pub(in crate::gpu) vk::CommandBuffer);

impl HostCommands {
    /// Lends a command buffer.
    ///
    /// # Safety
    /// It must be a primary one that is recording, outside any render pass. The host must submit it, once, to the
    /// [queue](HostDevice::queue), before it calls or drops the renderer again. If the call that it is lent to fails,
    /// the host must not submit it. If it abandons a good one, it must call `Renderer::invalidate_pages`.
    pub unsafe fn new(commands: vk::CommandBuffer) -> Self {
        Self(commands)
    }
}
