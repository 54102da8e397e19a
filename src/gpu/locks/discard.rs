//! Data that is written anew for every frame: what `D3DLOCK_DISCARD` gave, with the driver's trick in plain sight.
//!
//! Each recorder owns a mapped buffer and hands it out front to back. The GPU reads it in place, with no copy, and
//! the space is reused only after the recorder has waited for its submission.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use ash::vk::BufferUsageFlags as Usage;
use bytemuck::Pod;

use crate::gpu::commands::recorder::Recorder;
use crate::gpu::error::Result;
use crate::gpu::resources::buffer::{BufferSlice, RawBuffer};
use crate::gpu::resources::memory::Heap;

const FIRST_BYTES: u64 = 4 << 10;

#[derive(Default)]
pub(in crate::gpu) struct DiscardArena {
    buffer: Option<RawBuffer>,
    used: u64,
    /// Without the padding, and across every buffer of this recording.
    pub(in crate::gpu) locked_bytes: u64,
}

impl DiscardArena {
    pub(in crate::gpu) fn reset(&mut self) {
        (self.used, self.locked_bytes) = (0, 0);
    }
}

/// Writable space for one recording's uniforms, vertices or indices. Do not read it: it may be uncached.
pub struct DiscardLock<'a, T: 'static> {
    elements: &'a mut [T],
    slice: BufferSlice<'static, T>,
}

impl<T> DiscardLock<'_, T> {
    /// The space as commands name it. Using it in any other recording panics.
    pub fn unlock(self) -> BufferSlice<'static, T> {
        self.slice
    }
}

impl<T> Deref for DiscardLock<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.elements
    }
}

impl<T> DerefMut for DiscardLock<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        self.elements
    }
}

impl Recorder {
    /// Fresh space for `count` elements. It needs no barrier: a submission sees all that the CPU wrote before it.
    pub fn lock_discard<T: Pod>(&mut self, count: usize) -> Result<DiscardLock<'_, T>> {
        self.trace("lock_discard", |line| line.elements::<T>(count));
        let arena = &mut self.discard;
        let bytes = (count as u64).saturating_mul(size_of::<T>() as u64);
        let mut offset = arena.used.next_multiple_of(self.device.limits().descriptor_alignment);
        let end = offset.saturating_add(bytes);
        let buffer = match arena.buffer.take() {
            Some(buffer) if end <= buffer.bytes => buffer,
            // Earlier locks still point into the old buffer; the deletion queue keeps it until they have been read.
            _ => {
                offset = 0;
                let size = end.saturating_mul(2).max(FIRST_BYTES);
                let usage = Usage::UNIFORM_BUFFER
                    | Usage::STORAGE_BUFFER
                    | Usage::VERTEX_BUFFER
                    | Usage::INDEX_BUFFER
                    | Usage::INDIRECT_BUFFER;
                RawBuffer::new(&self.device, "per-frame data", size, usage, Heap::Mapped)?
            }
        };
        let buffer = arena.buffer.insert(buffer);
        arena.used = offset + bytes;
        arena.locked_bytes += bytes;
        let slice =
            BufferSlice { buffer: buffer.handle.raw, offset, bytes, only_in: self.recording, borrow: PhantomData };
        Ok(DiscardLock { elements: bytemuck::cast_slice_mut(buffer.mapped_mut(offset, bytes as usize)), slice })
    }

    /// Locks, copies `elements` in, and unlocks.
    pub fn write_discard<T: Pod>(&mut self, elements: &[T]) -> Result<BufferSlice<'static, T>> {
        let mut lock = self.lock_discard(elements.len())?;
        lock.copy_from_slice(elements);
        Ok(lock.unlock())
    }
}
