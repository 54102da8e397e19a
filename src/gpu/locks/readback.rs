//! Locks for reading: Direct3D's `D3DLOCK_READONLY`. Unlike a write, a read must wait for the GPU.
//!
//! They bypass the ring, whose memory may be uncached and so very slow to read.

use std::marker::PhantomData;
use std::ops::{Deref, Range};

use ash::vk;
use bytemuck::Pod;

use crate::gpu::commands::barrier::{Barrier, Use};
use crate::gpu::commands::recorder::Recorder;
use crate::gpu::error::Result;
use crate::gpu::locks::pitch::Pitch;
use crate::gpu::locks::staging::Staging;
use crate::gpu::resources::buffer::{Buffer, BufferSlice, RawBuffer};
use crate::gpu::resources::image::{Image, Rect};
use crate::gpu::resources::memory::Heap;

/// A copy of part of a buffer. It is a slice of `T`; drop it to unlock.
pub struct ReadLock<T> {
    copy: RawBuffer,
    element: PhantomData<T>,
}

/// A copy of a rectangle of an image; drop it to unlock.
pub struct ReadRectLock<T> {
    copy: ReadLock<u8>,
    pitch: Pitch,
    texel: PhantomData<T>,
}

impl Staging {
    /// Reads a range of elements, as all earlier uploads and submissions leave it.
    pub fn lock_read_only<T: Pod>(&mut self, buffer: &Buffer<T>, range: Range<usize>) -> Result<ReadLock<T>> {
        let (count, source) = (range.len(), buffer.range(range)?.untyped());
        self.read_back(source.bytes as usize, |recorder, target| {
            recorder.trace("lock_read_only", |line| line.object(source.buffer).elements::<T>(count));
            recorder.buffer_barrier(&source, buffer.resting, Use::CopySource);
            recorder.copy_buffer(&source, target);
            recorder.buffer_barrier(&source, Use::CopySource, buffer.resting);
        })
    }

    /// Reads a rectangle, as all earlier uploads and submissions leave it. `T` is one texel.
    pub fn lock_rect_read_only<T: Pod>(&mut self, image: &Image, rect: Rect) -> Result<ReadRectLock<T>> {
        image.check_lock::<T>(rect)?;
        let pitch = Pitch::of::<T>(rect.size, self.device().limits().pitch_alignment);
        let copy = self.read_back(pitch.total_bytes(), |recorder, target| {
            recorder.trace_rect_lock("lock_rect_read_only", image, rect, pitch);
            recorder.barriers(&[Barrier::rect(image, rect, image.desc.resting, Use::CopySource)]);
            recorder.copy_image_to_buffer(image, rect, target, pitch);
            recorder.barriers(&[Barrier::rect(image, rect, Use::CopySource, image.desc.resting)]);
        })?;
        Ok(ReadRectLock { copy, pitch, texel: PhantomData })
    }

    fn read_back<T>(
        &mut self,
        bytes: usize,
        copy: impl FnOnce(&mut Recorder, &BufferSlice<u8>),
    ) -> Result<ReadLock<T>> {
        let usage = vk::BufferUsageFlags::TRANSFER_DST;
        let buffer = RawBuffer::new(self.device(), "readback", bytes as u64, usage, Heap::Readback)?;
        let target = buffer.slice(0, bytes);
        self.recorder()?.labelled(c"readback", |recorder| {
            copy(recorder, &target);
            // Waiting for the timeline is not enough: only this makes the bytes visible to the CPU.
            recorder.buffer_barrier(&target, Use::CopyTarget, Use::HostRead);
        });
        let value = self.flush()?;
        self.device().wait(value)?;
        Ok(ReadLock { copy: buffer, element: PhantomData })
    }
}

impl<T: Pod> Deref for ReadLock<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(self.copy.mapped(0, self.copy.bytes as usize))
    }
}

impl<T: Pod> ReadRectLock<T> {
    /// Bytes from the start of one row to the start of the next.
    pub fn pitch(&self) -> usize {
        self.pitch.bytes
    }

    /// The rows, from the top.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[T]> {
        self.pitch.rows(&self.copy)
    }

    /// The texels without the padding.
    pub fn to_vec(&self) -> Vec<T> {
        self.rows().collect::<Vec<_>>().concat()
    }
}
