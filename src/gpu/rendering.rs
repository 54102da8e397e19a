//! Dynamic rendering: a pass, and the state that is bound inside one. The draws are in `draw`.

use std::ffi::CStr;

use ash::vk;
use bytemuck::Pod;
use glam::UVec2;

use super::barrier::Use;
use super::buffer::{BufferSlice, Index};
use super::descriptors::Descriptor;
use super::error::Result;
use super::image::Image;
use super::pipeline::Pipeline;
use super::recorder::Recorder;
use super::trace::Line;

/// What a pass finds in an attachment as it begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Load {
    /// What was there.
    Keep,
    /// Zeros: black, or infinitely far.
    Clear,
    /// Anything, because every pixel will be drawn.
    DontCare,
    /// A depth buffer that is only tested against, and so may be sampled meanwhile. It is in [`Use::DepthRead`].
    ReadOnly,
}

/// A pass and its attachments, which the caller has put in their attachment uses.
#[derive(Clone, Copy)]
pub struct RenderingDesc<'a> {
    /// For debuggers.
    pub label: &'a CStr,
    /// The image to draw to.
    pub color: Option<(&'a Image, Load)>,
    /// The depth buffer. There must be one of the two at least, and the viewport covers that.
    pub depth: Option<(&'a Image, Load)>,
    /// Where a multisampled `color` is averaged to as the pass ends. Neither it nor the depth is kept after that.
    pub resolve: Option<&'a Image>,
}

impl<'a> RenderingDesc<'a> {
    pub(super) fn target(&self) -> &'a Image {
        self.color.or(self.depth).expect("a pass has an attachment").0
    }

    fn describe<'t>(&self, line: Line<'t>) -> Line<'t> {
        let attachments = self.color.into_iter().chain(self.depth);
        let line = attachments.fold(line, |line, (image, load)| line.object(image.raw).word(format_args!("{load:?}")));
        self.resolve
            .into_iter()
            .fold(line, |line, image| line.word("resolved to").object(image.raw))
            .size(self.target().size())
    }
}

/// A recorder between `vkCmdBeginRendering` and `vkCmdEndRendering`.
pub struct Rendering<'a>(pub(super) &'a mut Recorder);

impl Recorder {
    /// Records one pass, whose commands `draw` supplies.
    pub fn render<R>(&mut self, desc: &RenderingDesc, draw: impl FnOnce(&mut Rendering) -> R) -> R {
        self.in_pass(desc, vk::RenderingFlags::empty(), |recorder| draw(&mut recorder.covering(desc)))
    }

    pub(super) fn in_pass<R>(
        &mut self,
        desc: &RenderingDesc,
        flags: vk::RenderingFlags,
        record: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let images = desc.color.into_iter().chain(desc.depth).map(|(image, _)| image);
        images.chain(desc.resolve).for_each(|image| self.check_image(image));
        let store =
            if desc.resolve.is_some() { vk::AttachmentStoreOp::DONT_CARE } else { vk::AttachmentStoreOp::STORE };
        let color = desc.color.map(|color| attachment(color, Use::ColorAttachment).store_op(store));
        let color = color.map(|color| {
            desc.resolve.map_or(color, |target| {
                color
                    .resolve_mode(vk::ResolveModeFlags::AVERAGE)
                    .resolve_image_view(target.view.raw)
                    .resolve_image_layout(color.image_layout)
            })
        });
        let depth = desc.depth.map(|depth| match depth {
            (_, Load::ReadOnly) => attachment(depth, Use::DepthRead).store_op(vk::AttachmentStoreOp::NONE),
            _ => attachment(depth, Use::DepthAttachment).store_op(store),
        });
        let mut info = vk::RenderingInfo::default()
            .flags(flags)
            .render_area(extent(desc.target().size()).into())
            .layer_count(1)
            .color_attachments(color.as_slice());
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }
        self.labelled(desc.label, |recorder| {
            let (device, commands) = recorder.command("begin_rendering", |line| desc.describe(line));
            // SAFETY: see `Recorder`. No pass is open, because `Rendering` does not offer this function.
            unsafe { device.cmd_begin_rendering(commands, &info) };
            let result = record(recorder);
            let (device, commands) = recorder.command("end_rendering", |line| line);
            // SAFETY: see `Recorder`; the pass was begun above.
            unsafe { device.cmd_end_rendering(commands) };
            result
        })
    }

    /// Sets the viewport and scissor to the whole target.
    pub(super) fn covering(&mut self, desc: &RenderingDesc) -> Rendering<'_> {
        let size = desc.target().size();
        let viewport = vk::Viewport::default().width(size.x as f32).height(size.y as f32).max_depth(1.0);
        let (device, commands) = self.command("set_viewport", |line| line.size(size));
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_set_viewport(commands, 0, &[viewport]) };
        let mut pass = Rendering(self);
        pass.set_scissor(UVec2::ZERO, size);
        pass
    }
}

impl Rendering<'_> {
    /// `vkCmdSetScissor`: from now on, only these pixels of the target are drawn to.
    pub fn set_scissor(&mut self, origin: UVec2, size: UVec2) {
        let offset = vk::Offset2D { x: origin.x as i32, y: origin.y as i32 };
        let (device, commands) = self.0.command("set_scissor", |line| line.size(size));
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_set_scissor(commands, 0, &[vk::Rect2D { offset, extent: extent(size) }]) };
    }

    /// `vkCmdBindPipeline`.
    pub fn bind_pipeline(&mut self, pipeline: &Pipeline) {
        let (device, commands) = self.0.command("bind_pipeline", |line| {
            line.object(pipeline.handle.raw).word(format_args!("{:?} depth={:?}", pipeline.topology, pipeline.depth))
        });
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline.handle.raw) };
    }

    /// Writes a descriptor set whose binding *i* is `descriptors[i]`, and binds it as set number `set`.
    pub fn bind_descriptors(&mut self, pipeline: &Pipeline, set: u32, descriptors: &[Descriptor]) -> Result<()> {
        self.0.bind_set(vk::PipelineBindPoint::GRAPHICS, &pipeline.layout, set, descriptors)
    }

    /// `vkCmdPushConstants`: Direct3D's `SetVertexShaderConstant`.
    pub fn push_constants<T: Pod>(&mut self, pipeline: &Pipeline, value: &T) {
        let (layout, bytes) = (pipeline.layout.handle.raw, bytemuck::bytes_of(value));
        assert!(bytes.len() <= pipeline.layout.push_bytes, "the pipeline has no room for these push constants");
        self.0.pushed_bytes += bytes.len() as u64;
        let (device, commands) = self.0.command("push_constants", |line| line.elements::<T>(1));
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_push_constants(commands, layout, vk::ShaderStageFlags::ALL, 0, bytes) };
    }

    /// `vkCmdBindVertexBuffers`, for one binding: Direct3D's `SetStreamSource`.
    pub fn bind_vertex_buffer<T>(&mut self, binding: u32, vertices: BufferSlice<T>) {
        let buffer = self.0.buffer_of(&vertices);
        let (device, commands) = self.0.command("bind_vertex_buffers", |line| {
            line.object(buffer).number("binding", binding).elements::<T>(vertices.count())
        });
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_bind_vertex_buffers(commands, binding, &[buffer], &[vertices.offset]) };
    }

    /// `vkCmdBindIndexBuffer`: Direct3D's `SetIndices`.
    pub fn bind_index_buffer<I: Index>(&mut self, indices: BufferSlice<I>) {
        let buffer = self.0.buffer_of(&indices);
        let (device, commands) =
            self.0.command("bind_index_buffer", |line| line.object(buffer).elements::<I>(indices.count()));
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_bind_index_buffer(commands, buffer, indices.offset, I::TYPE) };
    }
}

fn extent(size: UVec2) -> vk::Extent2D {
    vk::Extent2D { width: size.x, height: size.y }
}

fn attachment((image, load): (&Image, Load), usage: Use) -> vk::RenderingAttachmentInfo<'static> {
    let (_, _, layout) = usage.scope();
    let load_op = match load {
        Load::Keep | Load::ReadOnly => vk::AttachmentLoadOp::LOAD,
        Load::Clear => vk::AttachmentLoadOp::CLEAR,
        Load::DontCare => vk::AttachmentLoadOp::DONT_CARE,
    };
    vk::RenderingAttachmentInfo::default().image_view(image.view.raw).image_layout(layout).load_op(load_op)
}
