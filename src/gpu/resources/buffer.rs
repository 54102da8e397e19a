//! Buffers: typed and device-local for users, raw and mapped for the backend's own use.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use crate::gpu::commands::barrier::Use;
use crate::gpu::device::Device;
use crate::gpu::error::{Error, Result};
use crate::gpu::resources::deletion::Recording;
use crate::gpu::resources::handle::Owned;
use crate::gpu::resources::memory::{Heap, Memory};

/// An array of `T`, as a rule in device-local memory. [`Staging::lock`](crate::gpu::Staging::lock) fills it.
pub struct Buffer<T> {
    pub(in crate::gpu) raw: RawBuffer,
    /// The use that it is in between locks.
    pub(in crate::gpu) resting: Use,
    pub(in crate::gpu) heap: Heap,
    name: String,
    count: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    /// A device-local buffer of `count` elements. Locks take it out of its `resting` use and put it back.
    pub fn new(
        device: &Arc<Device>,
        name: &str,
        count: usize,
        usage: vk::BufferUsageFlags,
        resting: Use,
    ) -> Result<Self> {
        Self::in_heap(device, name, count, usage, resting, Heap::Device)
    }

    /// A vertex buffer.
    pub fn vertices(device: &Arc<Device>, name: &str, count: usize, heap: Heap) -> Result<Self> {
        Self::in_heap(device, name, count, vk::BufferUsageFlags::VERTEX_BUFFER, Use::VertexInput, heap)
    }

    /// An index buffer.
    pub fn indices(device: &Arc<Device>, name: &str, count: usize, heap: Heap) -> Result<Self>
    where
        T: Index,
    {
        Self::in_heap(device, name, count, vk::BufferUsageFlags::INDEX_BUFFER, Use::VertexInput, heap)
    }

    fn in_heap(
        device: &Arc<Device>,
        name: &str,
        count: usize,
        usage: vk::BufferUsageFlags,
        resting: Use,
        heap: Heap,
    ) -> Result<Self> {
        let bytes = (count as u64).saturating_mul(size_of::<T>() as u64);
        let usage = usage | vk::BufferUsageFlags::TRANSFER_DST | vk::BufferUsageFlags::TRANSFER_SRC;
        let raw = RawBuffer::new(device, name, bytes, usage, heap)?;
        Ok(Self { raw, resting, heap, name: name.to_owned(), count, element: PhantomData })
    }

    /// The number of elements.
    pub fn count(&self) -> usize {
        self.count
    }

    /// All of it, to bind.
    pub fn slice(&self) -> BufferSlice<'_, T> {
        self.raw.slice(0, self.count)
    }

    /// Some of its elements.
    pub fn range(&self, range: Range<usize>) -> Result<BufferSlice<'_, T>> {
        if range.is_empty() || range.end > self.count {
            return Err(Error::Misuse(format!("{range:?} is not within the {} elements of {}", self.count, self.name)));
        }
        Ok(self.raw.slice((range.start * size_of::<T>()) as u64, range.len()))
    }
}

/// A run of elements in a buffer, to bind or to copy.
#[derive(Clone, Copy)]
pub struct BufferSlice<'a, T> {
    pub(in crate::gpu) buffer: vk::Buffer,
    pub(in crate::gpu) offset: u64,
    pub(in crate::gpu) bytes: u64,
    /// For space from a [`DiscardLock`](crate::gpu::DiscardLock), which borrows nothing: the recording that may use it.
    pub(in crate::gpu) only_in: Option<Recording>,
    pub(in crate::gpu) borrow: PhantomData<&'a T>,
}

impl<'a, T> BufferSlice<'a, T> {
    /// The number of elements.
    pub fn count(&self) -> usize {
        self.bytes as usize / size_of::<T>()
    }

    /// Its `VkBuffer` and its offset in bytes, for Vulkan calls of your own.
    pub fn raw(&self) -> (vk::Buffer, u64) {
        (self.buffer, self.offset)
    }

    /// A field of its first element, given its `offset_of!`.
    pub fn field<U>(self, offset: usize) -> BufferSlice<'a, U> {
        assert!(offset + size_of::<U>() <= size_of::<T>(), "a field passes the end of its struct");
        let Self { buffer, only_in, .. } = self;
        let (offset, bytes) = (self.offset + offset as u64, size_of::<U>() as u64);
        BufferSlice { buffer, offset, bytes, only_in, borrow: PhantomData }
    }

    /// Its bytes, without their type.
    pub fn untyped(self) -> BufferSlice<'a, u8> {
        let Self { buffer, offset, bytes, only_in, .. } = self;
        BufferSlice { buffer, offset, bytes, only_in, borrow: PhantomData }
    }
}

/// A type that an index buffer can hold.
pub trait Index: Pod {
    /// Vulkan's name for it.
    const TYPE: vk::IndexType;
}

impl Index for u16 {
    const TYPE: vk::IndexType = vk::IndexType::UINT16;
}

impl Index for u32 {
    const TYPE: vk::IndexType = vk::IndexType::UINT32;
}

/// A `VkBuffer` bound to its memory.
pub(in crate::gpu) struct RawBuffer {
    pub(in crate::gpu) handle: Owned<vk::Buffer>,
    pub(in crate::gpu) bytes: u64,
    memory: Memory,
}

impl RawBuffer {
    pub(in crate::gpu) fn new(
        device: &Arc<Device>,
        name: &str,
        bytes: u64,
        usage: vk::BufferUsageFlags,
        heap: Heap,
    ) -> Result<Self> {
        let limit = device.limits().max_allocation_bytes;
        if bytes == 0 {
            return Err(Error::Misuse(format!("the {name} would be empty")));
        } else if bytes > limit {
            let (needed, limit) = (bytes >> 20, limit >> 20);
            return Err(Error::Unsupported(format!(
                "the {name} would take {needed} MiB, and the limit is {limit} MiB"
            )));
        }
        let info = vk::BufferCreateInfo::default().size(bytes).usage(usage);
        // SAFETY: the size is within the device's limit.
        let handle = Owned::new(device, name, "vkCreateBuffer", |raw| unsafe { raw.create_buffer(&info, None) })?;
        // SAFETY: the buffer is alive.
        let requirements = unsafe { device.raw.get_buffer_memory_requirements(handle.raw) };
        let memory = Memory::new(device, name, requirements, heap, true, None)?;
        // SAFETY: the allocation meets the buffer's requirements, and is freed after it.
        device.create("vkBindBufferMemory", |raw| unsafe {
            raw.bind_buffer_memory(handle.raw, memory.allocation.memory(), memory.allocation.offset())
        })?;
        device.trace("create_buffer", |line| line.quoted(name).word(format_args!("{heap:?}")).bytes(bytes));
        Ok(Self { handle, bytes, memory })
    }

    pub(in crate::gpu) fn slice<T>(&self, offset: u64, count: usize) -> BufferSlice<'_, T> {
        let bytes = (count * size_of::<T>()) as u64;
        BufferSlice { buffer: self.handle.raw, offset, bytes, only_in: None, borrow: PhantomData }
    }

    /// Part of a host buffer. Callers make sure that the GPU is not writing to it.
    pub(in crate::gpu) fn mapped(&self, offset: u64, bytes: usize) -> &[u8] {
        let start = self.start_of(offset, bytes);
        // SAFETY: the range lies in the mapping, which lives as long as `self`.
        unsafe { std::slice::from_raw_parts(start, bytes) }
    }

    /// Part of a host buffer. Callers make sure that the GPU is not using that part; it may be reading the rest.
    pub(in crate::gpu) fn mapped_mut(&mut self, offset: u64, bytes: usize) -> &mut [u8] {
        let start = self.start_of(offset, bytes);
        // SAFETY: the range lies in the mapping, which lives as long as `self` and is borrowed only through it.
        unsafe { std::slice::from_raw_parts_mut(start, bytes) }
    }

    fn start_of(&self, offset: u64, bytes: usize) -> *mut u8 {
        assert!(offset + bytes as u64 <= self.bytes, "a mapped range passes the end of its buffer");
        let mapping = self.memory.allocation.mapped_ptr().expect("host memory is mapped as it is allocated");
        mapping.as_ptr().cast::<u8>().wrapping_add(offset as usize)
    }
}
