//! Transfer commands, most of them for the locks to record.

use ash::vk;
use bytemuck::Pod;

use crate::gpu::commands::recorder::Recorder;
use crate::gpu::locks::pitch::Pitch;
use crate::gpu::resources::buffer::BufferSlice;
use crate::gpu::resources::image::{Image, Rect};

const SOURCE: vk::ImageLayout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
const TARGET: vk::ImageLayout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;

impl Recorder {
    /// `vkCmdFillBuffer`, with zeros, for whole words. The buffer must be in `Use::CopyTarget`.
    #[doc(alias = "vkCmdFillBuffer")]
    pub fn clear_buffer<T>(&mut self, slice: &BufferSlice<T>) {
        let buffer = self.buffer_of(slice);
        let (device, commands) = self.command("fill_buffer", |line| line.object(buffer).bytes(slice.bytes));
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_fill_buffer(commands, buffer, slice.offset, slice.bytes, 0) };
    }

    /// `vkCmdUpdateBuffer`: sets a slice's first element, of up to 64 KiB, from the command buffer itself.
    /// The buffer must be in `Use::CopyTarget`.
    #[doc(alias = "vkCmdUpdateBuffer")]
    pub fn update_buffer<T: Pod>(&mut self, slice: &BufferSlice<T>, value: &T) {
        let buffer = self.buffer_of(slice);
        let (device, commands) = self.command("update_buffer", |line| line.object(buffer).elements::<T>(1));
        // SAFETY: see `Recorder`; the bytes are copied during the call.
        unsafe { device.cmd_update_buffer(commands, buffer, slice.offset, bytemuck::bytes_of(value)) };
    }

    /// `vkCmdClearColorImage`, with zeros. The image must be in `Use::CopyTarget`.
    #[doc(alias = "vkCmdClearColorImage")]
    pub fn clear_image(&mut self, image: &Image) {
        let raw = self.image_of(image);
        let (device, commands) = self.command("clear_color_image", |line| line.object(raw));
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_clear_color_image(commands, raw, TARGET, &Default::default(), &[image.subresources]) };
    }

    /// `vkCmdCopyImage`, from one in `Use::CopySource` to one of its size and format in `Use::CopyTarget`.
    #[doc(alias = "vkCmdCopyImage")]
    pub fn copy_image(&mut self, from: &Image, to: &Image) {
        let ([source, target], size) =
            ([from, to].map(|image| layer_of(image, image.rect(0))), from.size().min(to.size()));
        let extent = vk::Extent3D { width: size.x, height: size.y, depth: 1 };
        let region = vk::ImageCopy::default().src_subresource(source).dst_subresource(target).extent(extent);
        let (from, to) = (self.image_of(from), self.image_of(to));
        let (device, commands) = self.command("copy_image", |line| line.between(from, to).size(size));
        // SAFETY: see `Recorder`; the region lies in both.
        unsafe { device.cmd_copy_image(commands, from, SOURCE, to, TARGET, &[region]) };
    }

    pub(in crate::gpu) fn copy_buffer(&mut self, from: &BufferSlice<u8>, to: &BufferSlice<u8>) {
        let region = vk::BufferCopy { src_offset: from.offset, dst_offset: to.offset, size: from.bytes };
        let (device, commands) =
            self.command("copy_buffer", |line| line.between(from.buffer, to.buffer).bytes(from.bytes));
        // SAFETY: see `Recorder`; locks make both slices the same length.
        unsafe { device.cmd_copy_buffer(commands, from.buffer, to.buffer, &[region]) };
    }

    pub(in crate::gpu) fn copy_buffer_to_image(
        &mut self,
        from: &BufferSlice<u8>,
        pitch: Pitch,
        to: &Image,
        rect: Rect,
    ) {
        let region = image_region(from, pitch, to, rect);
        let (device, commands) =
            self.command("copy_buffer_to_image", |line| line.between(from.buffer, to.raw).bytes(from.bytes));
        // SAFETY: see `Recorder`; the lock has checked the rectangle and sized the slice for it.
        unsafe { device.cmd_copy_buffer_to_image(commands, from.buffer, to.raw, TARGET, &[region]) };
    }

    pub(in crate::gpu) fn copy_image_to_buffer(
        &mut self,
        from: &Image,
        rect: Rect,
        to: &BufferSlice<u8>,
        pitch: Pitch,
    ) {
        let region = image_region(to, pitch, from, rect);
        let (device, commands) =
            self.command("copy_image_to_buffer", |line| line.between(from.raw, to.buffer).bytes(to.bytes));
        // SAFETY: see `Recorder`; the lock has checked the rectangle and sized the slice for it.
        unsafe { device.cmd_copy_image_to_buffer(commands, from.raw, SOURCE, to.buffer, &[region]) };
    }

    pub(in crate::gpu) fn trace_rect_lock(&mut self, lock: &'static str, image: &Image, rect: Rect, pitch: Pitch) {
        self.trace(lock, |line| {
            let line = line.object(image.raw).number("layer", rect.layer).number("level", rect.level).size(rect.size);
            line.number("pitch", pitch.bytes as u64)
        });
    }
}

/// The layer and level that `rect` lies in.
fn layer_of(image: &Image, rect: Rect) -> vk::ImageSubresourceLayers {
    let part = image.part(rect.level..rect.level + 1, rect.layer..rect.layer + 1);
    vk::ImageSubresourceLayers {
        aspect_mask: part.aspect_mask,
        mip_level: part.base_mip_level,
        base_array_layer: part.base_array_layer,
        layer_count: 1,
    }
}

fn image_region(buffer: &BufferSlice<u8>, pitch: Pitch, image: &Image, rect: Rect) -> vk::BufferImageCopy {
    vk::BufferImageCopy {
        buffer_offset: buffer.offset,
        // Direct3D's pitch counts bytes; this counts texels.
        buffer_row_length: pitch.texels(),
        buffer_image_height: 0,
        image_subresource: layer_of(image, rect),
        image_offset: vk::Offset3D { x: rect.origin.x as i32, y: rect.origin.y as i32, z: 0 },
        image_extent: vk::Extent3D { width: rect.size.x, height: rect.size.y, depth: 1 },
    }
}
