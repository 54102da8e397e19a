//! Device memory, sub-allocated by gpu-allocator.

use std::sync::Arc;

use ash::vk;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc};
use gpu_allocator::{AllocationSizes, MemoryLocation};

use crate::gpu::device::adapter::Adapter;
use crate::gpu::device::{Device, harsh};
use crate::gpu::error::{Error, Result};
use crate::gpu::resources::handle::Garbage;

/// Where a buffer or an image lives. On an integrated or software device, all are the same memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Heap {
    /// Video memory, which only the GPU reads and writes.
    #[default]
    Device,
    /// System memory that the CPU writes, as for staging. A discrete GPU reads it across the bus every time.
    Host,
    /// Video memory that the CPU can map and write, where there is any.
    Mapped,
    /// Cached system memory, which a copy writes and the CPU reads.
    Readback,
}

/// An allocation. Mapped ones are always coherent, so nothing is ever flushed or invalidated.
pub(in crate::gpu) struct Memory {
    pub(in crate::gpu) allocation: Allocation,
    device: Arc<Device>,
}

impl Memory {
    /// `linear` is true for buffers and false for images, which some GPUs must keep apart. An allocation that is
    /// `dedicated_to` an image has a `VkDeviceMemory` of its own.
    pub(in crate::gpu) fn new(
        device: &Arc<Device>,
        name: &str,
        mut requirements: vk::MemoryRequirements,
        heap: Heap,
        linear: bool,
        dedicated_to: Option<vk::Image>,
    ) -> Result<Self> {
        let out_of_memory = |reason| Error::OutOfMemory { name: name.to_owned(), bytes: requirements.size, reason };
        let limit = device.limits().max_allocation_bytes;
        if requirements.size > limit {
            return Err(out_of_memory(format!("this device allocates at most {} MiB at once", limit >> 20)));
        }
        if device.is_told_to_fail() {
            return Err(out_of_memory("the device was told to fail".into()));
        }
        if heap != Heap::Device {
            // Mapped bytes are handed out as slices of the caller's types.
            requirements.alignment = requirements.alignment.max(64);
        }
        if heap == Heap::Host {
            let adapter = device.adapter();
            // SAFETY: a query on a live instance.
            let types = unsafe { adapter.instance.raw.get_physical_device_memory_properties(adapter.raw) };
            requirements.memory_type_bits = prefer_system_memory(&types, requirements.memory_type_bits);
        }
        let location = match heap {
            Heap::Device => MemoryLocation::GpuOnly,
            Heap::Host | Heap::Mapped => MemoryLocation::CpuToGpu,
            Heap::Readback => MemoryLocation::GpuToCpu,
        };
        let allocation_scheme =
            dedicated_to.map_or(AllocationScheme::GpuAllocatorManaged, AllocationScheme::DedicatedImage);
        let desc = AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        let allocation = device.allocator.lock().allocate(&desc).map_err(|error| out_of_memory(error.to_string()))?;
        let mut memory = Self { allocation, device: device.clone() };
        if let Some(bytes) = memory.allocation.mapped_slice_mut().filter(|_| device.harsh) {
            bytes.fill(POISON);
        }
        Ok(memory)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.device.deletion.lock().retire(Garbage::Memory(std::mem::take(&mut self.allocation)));
    }
}

impl Device {
    /// The bytes of video memory that this program can still take: `VK_EXT_memory_budget`'s figure for the largest
    /// device-local heap, which allows for other programs. Without that extension, it is the heap's size less our own use.
    pub fn free_video_memory(&self) -> u64 {
        let (adapter, mut budget) = (self.adapter(), vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default());
        let mut chain = vk::PhysicalDeviceMemoryProperties2::default();
        if adapter.has_memory_budget {
            chain = chain.push_next(&mut budget);
        }
        // SAFETY: the device knows every structure in the chain.
        unsafe { adapter.instance.raw.get_physical_device_memory_properties2(adapter.raw, &mut chain) };
        let memory = chain.memory_properties;
        let heaps = memory.memory_heaps_as_slice().iter().enumerate();
        let local = heaps.filter(|(_, heap)| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        let free = local.max_by_key(|(_, heap)| heap.size).map_or(0, |(index, heap)| match adapter.has_memory_budget {
            true => budget.heap_budget[index].saturating_sub(budget.heap_usage[index]),
            false => heap.size.saturating_sub(self.allocated_bytes()),
        });
        if self.harsh { free.min(harsh::FREE_BYTES) } else { free }
    }
}

/// What a harsh device leaves in memory that nobody has written: a NaN as a float, out of range as an index.
pub(in crate::gpu) const POISON: u8 = 0xFF;

pub(in crate::gpu) fn create_allocator(adapter: &Adapter, device: &ash::Device) -> Result<Allocator> {
    Allocator::new(&AllocatorCreateDesc {
        instance: adapter.instance.raw.clone(),
        device: device.clone(),
        physical_device: adapter.raw,
        debug_settings: Default::default(),
        buffer_device_address: false,
        // The default blocks, of 256 and 64 MiB, are more than a small terrain needs in all.
        allocation_sizes: AllocationSizes::new(32 << 20, 16 << 20),
    })
    .map_err(|error| Error::Unsupported(format!("the memory allocator cannot start: {error}")))
}

/// gpu-allocator's `CpuToGpu` prefers video memory, where staged bytes would cross the bus only to be copied again.
fn prefer_system_memory(types: &vk::PhysicalDeviceMemoryProperties, allowed: u32) -> u32 {
    use vk::MemoryPropertyFlags as Flags;
    let is_system = |flags: Flags| {
        flags.contains(Flags::HOST_VISIBLE | Flags::HOST_COHERENT) && !flags.contains(Flags::DEVICE_LOCAL)
    };
    let system = (types.memory_types_as_slice().iter().enumerate())
        .filter(|(_, kind)| is_system(kind.property_flags))
        .fold(0, |bits, (index, _)| bits | 1 << index);
    if allowed & system == 0 { allowed } else { allowed & system }
}

#[cfg(test)]
mod tests {
    use super::*;
    use vk::MemoryPropertyFlags as Flags;

    #[test]
    fn staging_avoids_video_memory_unless_that_is_all_there_is() {
        let mapped = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
        let discrete = [Flags::DEVICE_LOCAL, mapped, mapped | Flags::HOST_CACHED, mapped | Flags::DEVICE_LOCAL]
            .map(|flags| vk::MemoryType::default().property_flags(flags));
        let types = |types| vk::PhysicalDeviceMemoryProperties::default().memory_types(types);
        assert_eq!(prefer_system_memory(&types(&discrete), 0b1111), 0b0110);
        assert_eq!(prefer_system_memory(&types(&discrete[3..]), 0b1), 0b1);
    }
}
