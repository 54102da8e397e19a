//! What a path is given to build itself from.

use std::sync::Arc;

use anyhow::Result;
use bytemuck::Pod;

use crate::gpu::{Buffer, Device, Heap, Index, Staging, Use, vk};
use crate::terrain::{Heightmap, PatchSize};

/// The terrain, and ways to make buffers that follow `--vertex-memory` and count toward the path's memory.
pub struct Setup<'a> {
    /// For uploads.
    pub staging: &'a mut Staging,
    /// The heights.
    pub terrain: &'a Heightmap,
    /// The size of the patches that it will be given.
    pub patch_size: PatchSize,
    pub(crate) heap: Heap,
    /// The size of the buffers that it has made so far.
    pub(crate) memory_bytes: u64,
}

impl Setup<'_> {
    /// The device that it will run on.
    pub fn device(&self) -> &Arc<Device> {
        self.staging.device()
    }

    /// A vertex buffer of `count` elements, filled.
    pub fn vertices<T: Pod>(
        &mut self,
        name: &str,
        count: usize,
        vertices: impl IntoIterator<Item = T>,
    ) -> Result<Buffer<T>> {
        self.filled(Buffer::vertices(self.device(), name, count, self.heap)?, vertices)
    }

    /// An index buffer of `count` elements, filled.
    pub fn indices<I: Index>(
        &mut self,
        name: &str,
        count: usize,
        indices: impl IntoIterator<Item = I>,
    ) -> Result<Buffer<I>> {
        self.filled(Buffer::indices(self.device(), name, count, self.heap)?, indices)
    }

    /// A device-local buffer for a compute shader to write and indirect draws to read.
    pub fn indirect_buffer<T: Pod>(&mut self, name: &str, count: usize) -> Result<Buffer<T>> {
        let usage = vk::BufferUsageFlags::STORAGE_BUFFER | vk::BufferUsageFlags::INDIRECT_BUFFER;
        self.memory_bytes += (count * size_of::<T>()) as u64;
        Ok(Buffer::new(self.device(), name, count, usage, Use::Indirect)?)
    }

    fn filled<T: Pod>(&mut self, buffer: Buffer<T>, elements: impl IntoIterator<Item = T>) -> Result<Buffer<T>> {
        self.memory_bytes += (buffer.count() * size_of::<T>()) as u64;
        self.staging.fill(&buffer, elements)?;
        Ok(buffer)
    }
}
