//! The staging ring: mapped system memory through which every upload reaches device-local memory.
//!
//! A Direct3D 9 driver did this behind `Lock`. Here the steps are visible: reserve ring space, let the caller write,
//! record a copy, and reuse the space once the timeline shows that the copy has run. The locks are in `lock`.

use std::sync::Arc;

use ash::vk;

use crate::gpu::commands::recorder::Recorder;
use crate::gpu::commands::recorder_ring::RecorderRing;
use crate::gpu::commands::timeline::TimelineValue;
use crate::gpu::device::Device;
use crate::gpu::error::Result;
use crate::gpu::locks::ring::Ring;
use crate::gpu::resources::buffer::{BufferSlice, RawBuffer};
use crate::gpu::resources::memory::{Heap, POISON};

/// The size of a ring that holds nothing.
const NO_RING: u64 = 1;

/// Uploads and readbacks, through locks. Copies gather until [`Staging::flush`], or until they take half the ring.
pub struct Staging {
    device: Arc<Device>,
    recorders: RecorderRing,
    buffer: RawBuffer,
    ring: Ring,
    last_submission: TimelineValue,
    uploaded_bytes: u64,
}

/// Bytes that a lock writes to and its copy reads from.
pub(in crate::gpu) struct Space {
    /// A buffer of its own, for a lock that is larger than the whole ring.
    overflow: Option<RawBuffer>,
    offset: u64,
    bytes: usize,
}

impl Staging {
    /// Creates a ring of [`Limits::staging_bytes`](crate::gpu::Limits::staging_bytes).
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        Self::with_ring(device, device.limits().staging_bytes)
    }

    /// With next to no ring, so that every lock creates a staging buffer of its own, as a first tutorial does.
    pub fn without_ring(device: &Arc<Device>) -> Result<Self> {
        Self::with_ring(device, NO_RING)
    }

    fn with_ring(device: &Arc<Device>, bytes: u64) -> Result<Self> {
        Ok(Self {
            device: device.clone(),
            recorders: RecorderRing::new(device, "uploads")?,
            buffer: staging_buffer(device, "staging ring", bytes)?,
            ring: Ring::new(bytes),
            last_submission: TimelineValue::default(),
            uploaded_bytes: 0,
        })
    }

    /// The device that it uploads to.
    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }

    /// Submits the copies so far, without waiting. Call it before submitting work that uses them, or a new image.
    pub fn flush(&mut self) -> Result<TimelineValue> {
        if self.recorders.is_recording() {
            self.submit()?;
        }
        Ok(self.last_submission)
    }

    /// The bytes of all its locks so far.
    pub fn uploaded_bytes(&self) -> u64 {
        self.uploaded_bytes
    }

    /// The recorder of its copies, for other commands that belong among them.
    pub fn recorder(&mut self) -> Result<&mut Recorder> {
        self.recorders.resume()
    }

    /// The most that one band of a large upload takes.
    pub(in crate::gpu) fn band_bytes(&self) -> usize {
        // With no ring there is nothing to stream through.
        if self.buffer.bytes == NO_RING { usize::MAX } else { self.buffer.bytes as usize / 4 }
    }

    pub(in crate::gpu) fn reserve(&mut self, bytes: usize) -> Result<Space> {
        self.uploaded_bytes += bytes as u64;
        if bytes as u64 > self.buffer.bytes {
            let overflow = staging_buffer(&self.device, "oversized lock", bytes as u64)?;
            return Ok(Space { overflow: Some(overflow), offset: 0, bytes });
        }
        // The GPU copies one half while the CPU fills the other.
        if self.ring.unsubmitted() + bytes as u64 > self.buffer.bytes / 2 && self.ring.unsubmitted() > 0 {
            self.submit()?;
        }
        loop {
            if let Some(offset) = self.ring.reserve(bytes as u64, self.device.limits().copy_alignment) {
                if self.device.harsh {
                    self.buffer.mapped_mut(offset, bytes).fill(POISON);
                }
                return Ok(Space { overflow: None, offset, bytes });
            }
            // The ring is full: submit what is recorded, then wait for the oldest copies.
            match self.ring.oldest_in_flight() {
                Some(oldest) => {
                    self.device.wait(oldest)?;
                    self.ring.release_oldest();
                }
                None => self.submit()?,
            }
        }
    }

    pub(in crate::gpu) fn bytes<'a>(&'a self, space: &'a Space) -> &'a [u8] {
        space.overflow.as_ref().unwrap_or(&self.buffer).mapped(space.offset, space.bytes)
    }

    pub(in crate::gpu) fn bytes_mut<'a>(&'a mut self, space: &'a mut Space) -> &'a mut [u8] {
        space.overflow.as_mut().unwrap_or(&mut self.buffer).mapped_mut(space.offset, space.bytes)
    }

    /// The space as the source of a copy, and the recorder for that copy.
    pub(in crate::gpu) fn source<'a>(
        &'a mut self,
        space: &'a Space,
    ) -> Result<(BufferSlice<'a, u8>, &'a mut Recorder)> {
        let source = space.overflow.as_ref().unwrap_or(&self.buffer).slice(space.offset, space.bytes);
        Ok((source, self.recorders.resume()?))
    }

    fn submit(&mut self) -> Result<()> {
        self.last_submission = self.recorders.submit()?;
        self.ring.submitted(self.last_submission);
        Ok(())
    }
}

fn staging_buffer(device: &Arc<Device>, name: &str, bytes: u64) -> Result<RawBuffer> {
    RawBuffer::new(device, name, bytes, vk::BufferUsageFlags::TRANSFER_SRC, Heap::Host)
}
