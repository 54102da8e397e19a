//! Transfer commands, most of them for the locks to record.

use std::ops::Range;

use ash::vk;

use super::barrier::Use;
use super::buffer::BufferSlice;
use super::image::{Image, Rect, aspect, subresources};
use super::pitch::Pitch;
use super::recorder::Recorder;

const SOURCE: vk::ImageLayout = vk::ImageLayout::TRANSFER_SRC_OPTIMAL;
const TARGET: vk::ImageLayout = vk::ImageLayout::TRANSFER_DST_OPTIMAL;

impl Recorder {
    /// `vkCmdFillBuffer`, with zeros. The buffer must be in [`Use::CopyTarget`].
    pub fn clear_buffer(&mut self, slice: &BufferSlice<u32>) {
        // SAFETY: see `Recorder`.
        unsafe { self.device.raw.cmd_fill_buffer(self.commands, self.buffer_of(slice), slice.offset, slice.bytes, 0) };
    }

    /// `vkCmdClearColorImage`, with zeros. The image must be in [`Use::CopyTarget`].
    pub fn clear_image(&mut self, image: &Image) {
        let all = subresources(image.format(), 0..image.levels, 0..image.layers);
        // SAFETY: see `Recorder`.
        unsafe { self.device.raw.cmd_clear_color_image(self.commands, image.raw, TARGET, &Default::default(), &[all]) };
    }

    pub(super) fn copy_buffer(&mut self, from: &BufferSlice<u8>, to: &BufferSlice<u8>) {
        let region = vk::BufferCopy { src_offset: from.offset, dst_offset: to.offset, size: from.bytes };
        // SAFETY: see `Recorder`; locks make both slices the same length.
        unsafe { self.device.raw.cmd_copy_buffer(self.commands, from.buffer, to.buffer, &[region]) };
    }

    pub(super) fn copy_buffer_to_image(&mut self, from: &BufferSlice<u8>, pitch: Pitch, to: &Image, rect: Rect) {
        let region = image_region(from, pitch, to, rect);
        // SAFETY: see `Recorder`; the lock has checked the rectangle and sized the slice for it.
        unsafe { self.device.raw.cmd_copy_buffer_to_image(self.commands, from.buffer, to.raw, TARGET, &[region]) };
    }

    pub(super) fn copy_image_to_buffer(&mut self, from: &Image, rect: Rect, to: &BufferSlice<u8>, pitch: Pitch) {
        let region = image_region(to, pitch, from, rect);
        // SAFETY: see `Recorder`; the lock has checked the rectangle and sized the slice for it.
        unsafe { self.device.raw.cmd_copy_image_to_buffer(self.commands, from.raw, SOURCE, to.buffer, &[region]) };
    }

    /// Filters every layer of the level above into `level`.
    pub(super) fn blit_to_level(&mut self, image: &Image, level: u32) {
        let corners = |level| {
            let size = image.level_rect(0, level).size.as_ivec2();
            [vk::Offset3D::default(), vk::Offset3D { x: size.x, y: size.y, z: 1 }]
        };
        let blit = vk::ImageBlit {
            src_subresource: level_layers(image, level - 1, 0..image.layers),
            src_offsets: corners(level - 1),
            dst_subresource: level_layers(image, level, 0..image.layers),
            dst_offsets: corners(level),
        };
        let (device, raw) = (&self.device.raw, image.raw);
        // SAFETY: see `Recorder`; both levels exist, and they do not overlap.
        unsafe { device.cmd_blit_image(self.commands, raw, SOURCE, raw, TARGET, &[blit], vk::Filter::LINEAR) };
    }

    /// A barrier on the layer and level that `rect` lies in.
    pub(super) fn rect_barrier(&mut self, image: &Image, rect: Rect, from: Use, to: Use) {
        let part = subresources(image.format(), rect.level..rect.level + 1, rect.layer..rect.layer + 1);
        self.subresource_barrier(image, part, from, to);
    }
}

fn level_layers(image: &Image, level: u32, layers: Range<u32>) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers {
        aspect_mask: aspect(image.format()),
        mip_level: level,
        base_array_layer: layers.start,
        layer_count: layers.end - layers.start,
    }
}

fn image_region(buffer: &BufferSlice<u8>, pitch: Pitch, image: &Image, rect: Rect) -> vk::BufferImageCopy {
    vk::BufferImageCopy {
        buffer_offset: buffer.offset,
        // Direct3D's pitch counts bytes; this counts texels.
        buffer_row_length: pitch.texels(),
        buffer_image_height: 0,
        image_subresource: level_layers(image, rect.level, rect.layer..rect.layer + 1),
        image_offset: vk::Offset3D { x: rect.origin.x as i32, y: rect.origin.y as i32, z: 0 },
        image_extent: vk::Extent3D { width: rect.size.x, height: rect.size.y, depth: 1 },
    }
}
