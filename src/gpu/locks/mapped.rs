//! Buffers and images that the CPU writes in place, with no staging and no copy.
//!
//! The upload is as fast as can be, but it must wait until the GPU is idle, and shaders may read such memory slowly.

use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;
use glam::UVec2;

use crate::gpu::commands::barrier::Use;
use crate::gpu::device::Device;
use crate::gpu::error::{Error, Result};
use crate::gpu::locks::staging::Staging;
use crate::gpu::resources::image::{Image, ImageDesc};
use crate::gpu::resources::{buffer::Buffer, memory::Heap};

impl<T: Pod> Buffer<T> {
    /// Replaces the first elements of a buffer in [`Heap::Mapped`] or [`Heap::Host`], once the GPU is idle.
    pub fn write_in_place(&mut self, elements: &[T]) -> Result<()> {
        let bytes = self.range(0..elements.len())?.bytes as usize;
        if self.heap == Heap::Device {
            return Err(Error::Misuse("a buffer in device-local memory cannot be written in place".into()));
        }
        let device = self.raw.handle.device.clone();
        device.while_idle(|| self.raw.mapped_mut(0, bytes).copy_from_slice(bytemuck::cast_slice(elements)))
    }
}

/// An image whose rows lie one after another in mapped memory: the nearest thing to Direct3D's dynamic texture.
pub struct MappedImage {
    image: Image,
    device: Arc<Device>,
    layout: vk::SubresourceLayout,
}

impl MappedImage {
    /// A texture with one layer and one level, which is all that linear tiling promises.
    pub fn new(staging: &mut Staging, name: &str, format: vk::Format, size: UVec2) -> Result<Self> {
        let device = staging.device().clone();
        let desc = ImageDesc { resting: Use::HostWrite, ..ImageDesc::texture(name, format, size) };
        let image = Image::with_tiling(staging, &desc, vk::ImageTiling::LINEAR)?;
        // The change of layout may scramble the memory, so it must come before any write.
        staging.flush()?;
        let whole = vk::ImageSubresource::default().aspect_mask(vk::ImageAspectFlags::COLOR);
        // SAFETY: the image is linear, and has this subresource.
        let layout = unsafe { device.raw.get_image_subresource_layout(image.raw, whole) };
        Ok(Self { image, device, layout })
    }

    /// The image, to read back.
    pub fn image(&self) -> &Image {
        &self.image
    }

    /// Replaces every texel from tightly packed rows, at the pitch that the driver chose.
    pub fn write_in_place<T: Pod>(&mut self, texels: &[T]) -> Result<()> {
        let (size, layout) = (self.image.size(), self.layout);
        self.image.check_lock::<T>(self.image.rect(0))?;
        if texels.len() != size.element_product() as usize {
            return Err(Error::Misuse(format!("{} texels do not fill {size}", texels.len())));
        }
        let mapping = self.image.mapping().ok_or_else(|| Error::Misuse("a view of the image is still alive".into()))?;
        self.device.while_idle(|| {
            let rows = mapping[layout.offset as usize..].chunks_mut(layout.row_pitch as usize);
            for (row, source) in rows.zip(texels.chunks(size.x as usize)) {
                row[..size_of_val(source)].copy_from_slice(bytemuck::cast_slice(source));
            }
        })
    }
}
