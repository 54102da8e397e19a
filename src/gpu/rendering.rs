//! Dynamic rendering: a pass, and the commands that are legal only inside one.

use std::ffi::CStr;

use ash::vk;

use super::barrier::Use;
use super::buffer::{BufferSlice, Index};
use super::descriptors::Descriptor;
use super::error::{Error, Result};
use super::image::Image;
use super::pipeline::Pipeline;
use super::recorder::Recorder;

/// What a pass finds in an attachment as it begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Load {
    /// What was there.
    Keep,
    /// Zeros: black, or infinitely far.
    Clear,
    /// Anything, because every pixel will be drawn.
    DontCare,
}

/// A pass and its attachments, which the caller has put in their attachment uses.
#[derive(Clone, Copy)]
pub struct RenderingDesc<'a> {
    /// For debuggers.
    pub label: &'a CStr,
    /// The image to draw to. The viewport covers it.
    pub color: (&'a Image, Load),
    /// The depth buffer.
    pub depth: Option<(&'a Image, Load)>,
}

/// A recorder between `vkCmdBeginRendering` and `vkCmdEndRendering`.
pub struct Rendering<'a>(&'a mut Recorder);

impl Recorder {
    /// Records one pass, whose commands `draw` supplies.
    pub fn render<R>(&mut self, desc: &RenderingDesc, draw: impl FnOnce(&mut Rendering) -> R) -> R {
        let size = desc.color.0.size();
        let area = vk::Rect2D::from(vk::Extent2D { width: size.x, height: size.y });
        let viewport = vk::Viewport::default().width(size.x as f32).height(size.y as f32).max_depth(1.0);
        let color = [attachment(desc.color, Use::ColorAttachment)];
        let depth = desc.depth.map(|depth| attachment(depth, Use::DepthAttachment));
        let mut info = vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(&color);
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }

        self.labelled(desc.label, |recorder| {
            // SAFETY: see `Recorder`. No pass is open, because `Rendering` does not offer this function.
            unsafe {
                recorder.device.raw.cmd_begin_rendering(recorder.commands, &info);
                recorder.device.raw.cmd_set_viewport(recorder.commands, 0, &[viewport]);
                recorder.device.raw.cmd_set_scissor(recorder.commands, 0, &[area]);
            }
            let result = draw(&mut Rendering(recorder));
            // SAFETY: see `Recorder`; the pass was begun above.
            unsafe { recorder.device.raw.cmd_end_rendering(recorder.commands) };
            result
        })
    }
}

impl Rendering<'_> {
    /// `vkCmdBindPipeline`.
    pub fn bind_pipeline(&mut self, pipeline: &Pipeline) {
        let (device, commands) = self.raw();
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline.handle.raw) };
    }

    /// Writes a descriptor set whose binding *i* is `descriptors[i]`, and binds it as set number `set`.
    pub fn bind_descriptors(&mut self, pipeline: &Pipeline, set: u32, descriptors: &[Descriptor]) -> Result<()> {
        let layout = pipeline.sets.get(set as usize).ok_or_else(|| Error::Misuse(format!("there is no set {set}")))?;
        let written = self.0.write_set(layout, descriptors)?;
        let (device, commands) = self.raw();
        let point = vk::PipelineBindPoint::GRAPHICS;
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_bind_descriptor_sets(commands, point, pipeline.layout.raw, set, &[written], &[]) };
        Ok(())
    }

    /// `vkCmdBindVertexBuffers`, for one binding: Direct3D's `SetStreamSource`.
    pub fn bind_vertex_buffer<T>(&mut self, binding: u32, vertices: BufferSlice<T>) {
        let (device, commands) = self.raw();
        // SAFETY: see `Recorder`.
        unsafe {
            device.cmd_bind_vertex_buffers(commands, binding, &[self.0.buffer_of(&vertices)], &[vertices.offset])
        };
    }

    /// `vkCmdBindIndexBuffer`: Direct3D's `SetIndices`.
    pub fn bind_index_buffer<I: Index>(&mut self, indices: BufferSlice<I>) {
        let (device, commands) = self.raw();
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_bind_index_buffer(commands, self.0.buffer_of(&indices), indices.offset, I::TYPE) };
    }

    /// `vkCmdDraw`, from the first vertex.
    pub fn draw(&mut self, vertices: u32) {
        let (device, commands) = self.raw();
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_draw(commands, vertices, 1, 0, 0) };
    }

    /// `vkCmdDrawIndexed`, from the first index and instance: Direct3D's `DrawIndexedPrimitive`.
    pub fn draw_indexed(&mut self, indices: u32, instances: u32) {
        let (device, commands) = self.raw();
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_draw_indexed(commands, indices, instances, 0, 0, 0) };
    }

    fn raw(&self) -> (&ash::Device, vk::CommandBuffer) {
        (&self.0.device.raw, self.0.commands)
    }
}

fn attachment((image, load): (&Image, Load), usage: Use) -> vk::RenderingAttachmentInfo<'static> {
    let (_, _, layout) = usage.scope();
    let load_op = match load {
        Load::Keep => vk::AttachmentLoadOp::LOAD,
        Load::Clear => vk::AttachmentLoadOp::CLEAR,
        Load::DontCare => vk::AttachmentLoadOp::DONT_CARE,
    };
    vk::RenderingAttachmentInfo::default()
        .image_view(image.view.raw)
        .image_layout(layout)
        .load_op(load_op)
        .store_op(vk::AttachmentStoreOp::STORE)
}
