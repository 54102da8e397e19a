//! Locks for writing: Direct3D's `Lock` and `LockRect`.
//!
//! A lock is staging space, not the resource: it starts with undefined contents, so write all of it, and it may be
//! uncached, so do not read it. `unlock` records the copy with its barriers and does not wait. A lock that is dropped
//! instead uploads nothing.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};

use bytemuck::Pod;

use crate::gpu::commands::barrier::{Barrier, Use};
use crate::gpu::error::{Error, Result};
use crate::gpu::locks::pitch::Pitch;
use crate::gpu::locks::staging::{Space, Staging};
use crate::gpu::resources::buffer::{Buffer, BufferSlice};
use crate::gpu::resources::image::{Image, Rect};

/// Part of a buffer, locked for writing. It is a slice of `T`.
#[must_use = "a lock that is not unlocked uploads nothing"]
pub struct BufferLock<'a, T> {
    staging: &'a mut Staging,
    space: Space,
    target: BufferSlice<'a, T>,
    resting: Use,
}

/// A rectangle of an image, locked for writing. It offers rows and never one flat slice, so no caller can forget
/// that the pitch is more than the width.
#[must_use = "a lock that is not unlocked uploads nothing"]
pub struct RectLock<'a, T> {
    staging: &'a mut Staging,
    space: Space,
    image: &'a Image,
    rect: Rect,
    pitch: Pitch,
    texel: PhantomData<T>,
}

impl Staging {
    /// Locks a range of elements for writing.
    pub fn lock<'a, T: Pod>(&'a mut self, buffer: &'a Buffer<T>, range: Range<usize>) -> Result<BufferLock<'a, T>> {
        let target = buffer.range(range)?;
        Ok(BufferLock { space: self.reserve(target.bytes as usize)?, staging: self, target, resting: buffer.resting })
    }

    /// Locks a rectangle for writing. `T` is one texel: `[u8; 4]` for RGBA8, `f32` for R32.
    pub fn lock_rect<'a, T: Pod>(&'a mut self, image: &'a Image, rect: Rect) -> Result<RectLock<'a, T>> {
        image.check_lock::<T>(rect)?;
        let pitch = Pitch::of::<T>(rect.size, self.device().limits().pitch_alignment);
        let space = self.reserve(pitch.total_bytes())?;
        Ok(RectLock { staging: self, space, image, rect, pitch, texel: PhantomData })
    }

    /// Fills a whole buffer, in as many locks as the ring needs, so that a large mesh never exists on the CPU.
    pub fn fill<T: Pod>(&mut self, buffer: &Buffer<T>, elements: impl IntoIterator<Item = T>) -> Result<()> {
        let mut elements = elements.into_iter();
        let band = (self.band_bytes() / size_of::<T>()).max(1);
        for start in (0..buffer.count()).step_by(band) {
            let mut lock = self.lock(buffer, start..buffer.count().min(start + band))?;
            for slot in lock.iter_mut() {
                *slot = elements.next().ok_or_else(|| Error::Misuse("too few elements to fill the buffer".into()))?;
            }
            lock.unlock()?;
        }
        elements.next().map_or(Ok(()), |_| Err(Error::Misuse("more elements than the buffer holds".into())))
    }

    /// Copies `elements` to the start of a buffer, in as many locks as the ring needs.
    pub fn write<T: Pod>(&mut self, buffer: &Buffer<T>, elements: &[T]) -> Result<()> {
        let band = (self.band_bytes() / size_of::<T>()).max(1);
        for (index, part) in elements.chunks(band).enumerate() {
            let mut lock = self.lock(buffer, index * band..index * band + part.len())?;
            lock.copy_from_slice(part);
            lock.unlock()?;
        }
        Ok(())
    }

    /// Fills a rectangle from tightly packed rows, in as many bands as the ring needs.
    pub fn fill_rect<T: Pod>(&mut self, image: &Image, rect: Rect, texels: &[T]) -> Result<()> {
        image.check_lock::<T>(rect)?;
        let width = rect.size.x as usize;
        if texels.len() != width * rect.size.y as usize {
            return Err(Error::Misuse(format!("{} texels do not fill {rect:?}", texels.len())));
        }
        let pitch = Pitch::of::<T>(rect.size, self.device().limits().pitch_alignment);
        let mut band = rect;
        for rows in texels.chunks(width.saturating_mul((self.band_bytes() / pitch.bytes).max(1))) {
            band.size.y = (rows.len() / width) as u32;
            let mut lock = self.lock_rect(image, band)?;
            lock.rows_mut().zip(rows.chunks(width)).for_each(|(row, source)| row.copy_from_slice(source));
            lock.unlock()?;
            band.origin.y += band.size.y;
        }
        Ok(())
    }
}

impl<T> BufferLock<'_, T> {
    /// Records the copy into the buffer.
    pub fn unlock(self) -> Result<()> {
        let (source, recorder) = self.staging.source(&self.space)?;
        recorder.trace("lock", |line| line.object(self.target.buffer).elements::<T>(self.target.count()));
        let target = self.target.untyped();
        recorder.buffer_barrier(&target, self.resting, Use::CopyTarget);
        recorder.copy_buffer(&source, &target);
        recorder.buffer_barrier(&target, Use::CopyTarget, self.resting);
        Ok(())
    }
}

impl<T: Pod> Deref for BufferLock<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(self.staging.bytes(&self.space))
    }
}

impl<T: Pod> DerefMut for BufferLock<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(self.staging.bytes_mut(&mut self.space))
    }
}

impl<T: Pod> RectLock<'_, T> {
    /// Bytes from the start of one row to the start of the next.
    pub fn pitch(&self) -> usize {
        self.pitch.bytes
    }

    /// The rows, from the top.
    pub fn rows_mut(&mut self) -> impl ExactSizeIterator<Item = &mut [T]> {
        self.pitch.rows_mut(self.staging.bytes_mut(&mut self.space))
    }

    /// Records the copy into the image.
    pub fn unlock(self) -> Result<()> {
        let Self { image, rect, pitch, .. } = self;
        let (source, recorder) = self.staging.source(&self.space)?;
        recorder.trace_rect_lock("lock_rect", image, rect, pitch);
        recorder.barriers(&[Barrier::rect(image, rect, image.desc.resting, Use::CopyTarget)]);
        recorder.copy_buffer_to_image(&source, pitch, image, rect);
        recorder.barriers(&[Barrier::rect(image, rect, Use::CopyTarget, image.desc.resting)]);
        Ok(())
    }
}
