//! Dynamic rendering: a pass, and the state that is bound inside one. The draws are in `draw`.

use std::ffi::CStr;

use arrayvec::ArrayVec;
use ash::vk;
use bytemuck::Pod;
use glam::UVec2;

use crate::gpu::commands::barrier::Use;
use crate::gpu::commands::recorder::Recorder;
use crate::gpu::error::Result;
use crate::gpu::pipelines::descriptors::{Descriptor, DescriptorSet};
use crate::gpu::pipelines::pipeline::Pipeline;
use crate::gpu::resources::buffer::{BufferSlice, Index};
use crate::gpu::resources::image::Image;
use crate::gpu::trace::Line;

/// What a pass finds in an attachment as it begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Load {
    /// The attachment keeps what it holds.
    Keep,
    /// Zeros: black or, with reversed Z, the far plane.
    Clear,
    /// A depth of 1: the far plane, without reversed Z.
    ClearDepthToOne,
    /// Anything, because every pixel will be drawn.
    DontCare,
    /// A depth buffer that is only tested against, and so may be sampled meanwhile. It is in [`Use::DepthRead`].
    ReadOnly,
}

/// The most colour attachments that every device takes in a pass.
pub const MAX_COLOR_ATTACHMENTS: usize = 4;

/// A pass and its attachments, which the caller has put in their attachment uses.
#[derive(Clone, Copy)]
pub struct RenderingDesc<'a, C = Option<(&'a Image, Load)>> {
    /// For debuggers.
    pub label: &'a CStr,
    /// The images to draw to: an `Option` of one, or an array of up to [`MAX_COLOR_ATTACHMENTS`].
    pub color: C,
    /// The depth buffer. A pass needs at least one attachment, and the viewport covers the first.
    pub depth: Option<(&'a Image, Load)>,
    /// Where the first colour attachment, if it is multisampled, is averaged to as the pass ends. Neither that
    /// attachment nor the depth is kept after that.
    pub resolve: Option<&'a Image>,
}

/// A [`RenderingDesc`] whose colour attachments are in a list.
pub(in crate::gpu) type Attachments<'a> = RenderingDesc<'a, ArrayVec<(&'a Image, Load), MAX_COLOR_ATTACHMENTS>>;

impl<'a> Attachments<'a> {
    pub(in crate::gpu) fn of(desc: &RenderingDesc<'a, impl Copy + IntoIterator<Item = (&'a Image, Load)>>) -> Self {
        Self { label: desc.label, color: desc.color.into_iter().collect(), depth: desc.depth, resolve: desc.resolve }
    }

    pub(in crate::gpu) fn first(&self) -> &'a Image {
        self.all().next().expect("a pass has an attachment").0
    }

    fn all(&self) -> impl Iterator<Item = (&'a Image, Load)> {
        self.color.iter().copied().chain(self.depth)
    }

    fn describe<'t>(&self, line: Line<'t>) -> Line<'t> {
        let line = self.all().fold(line, |line, (image, load)| line.object(image.raw).word(format_args!("{load:?}")));
        self.resolve
            .iter()
            .fold(line, |line, image| line.word("resolved to").object(image.raw))
            .size(self.first().size())
    }
}

/// A recorder between `vkCmdBeginRendering` and `vkCmdEndRendering`.
pub struct Rendering<'a>(pub(in crate::gpu) &'a mut Recorder);

impl Recorder {
    /// `vkCmdBeginRendering` and `vkCmdEndRendering`: records one pass, whose commands `draw` supplies.
    #[doc(alias = "vkCmdBeginRendering")]
    pub fn render<'a, R>(
        &mut self,
        desc: &RenderingDesc<'a, impl Copy + IntoIterator<Item = (&'a Image, Load)>>,
        draw: impl FnOnce(&mut Rendering) -> R,
    ) -> R {
        let desc = &Attachments::of(desc);
        self.in_pass(desc, vk::RenderingFlags::empty(), |recorder| draw(&mut recorder.covering(desc)))
    }

    pub(in crate::gpu) fn in_pass<R>(
        &mut self,
        desc: &Attachments,
        flags: vk::RenderingFlags,
        record: impl FnOnce(&mut Self) -> R,
    ) -> R {
        desc.all().map(|(image, _)| image).chain(desc.resolve).for_each(|image| self.check_image(image));
        let store =
            if desc.resolve.is_some() { vk::AttachmentStoreOp::DONT_CARE } else { vk::AttachmentStoreOp::STORE };
        let mut colors: ArrayVec<_, MAX_COLOR_ATTACHMENTS> =
            desc.color.iter().map(|&color| attachment(color, Use::ColorAttachment)).collect();
        if let Some((color, target)) = colors.first_mut().zip(desc.resolve) {
            (color.resolve_image_view, color.resolve_image_layout) = (target.view.raw, color.image_layout);
            (color.resolve_mode, color.store_op) = (vk::ResolveModeFlags::AVERAGE, store);
        }
        let depth = desc.depth.map(|depth| match depth {
            (_, Load::ReadOnly) => attachment(depth, Use::DepthRead).store_op(vk::AttachmentStoreOp::NONE),
            _ => attachment(depth, Use::DepthAttachment).store_op(store),
        });
        let mut info = vk::RenderingInfo::default()
            .flags(flags)
            .render_area(extent(desc.first().size()).into())
            .layer_count(1)
            .color_attachments(&colors);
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

    /// `vkCmdSetViewport`: sets the viewport and scissor to the whole target.
    pub(in crate::gpu) fn covering(&mut self, desc: &Attachments) -> Rendering<'_> {
        let size = desc.first().size();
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
    #[doc(alias = "vkCmdSetScissor")]
    pub fn set_scissor(&mut self, origin: UVec2, size: UVec2) {
        let offset = vk::Offset2D { x: origin.x as i32, y: origin.y as i32 };
        let (device, commands) = self.0.command("set_scissor", |line| line.size(size));
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_set_scissor(commands, 0, &[vk::Rect2D { offset, extent: extent(size) }]) };
    }

    /// `vkCmdBindPipeline`.
    #[doc(alias = "vkCmdBindPipeline")]
    pub fn bind_pipeline(&mut self, pipeline: &Pipeline) {
        assert!(pipeline.graphics.is_some(), "a compute pipeline cannot draw");
        self.0.bind_pipeline(pipeline);
    }

    /// `vkCmdBindDescriptorSets`: binds a set that is already written as set `number`.
    #[doc(alias = "vkCmdBindDescriptorSets")]
    pub fn bind_set(&mut self, pipeline: &Pipeline, number: u32, set: DescriptorSet) -> Result<()> {
        self.0.bind_set(pipeline, number, set)
    }

    /// Writes a descriptor set whose binding *i* is `descriptors[i]`, and binds it as set `number`.
    pub fn bind_descriptors(&mut self, pipeline: &Pipeline, number: u32, descriptors: &[Descriptor]) -> Result<()> {
        self.0.write_descriptors(descriptors).and_then(|set| self.bind_set(pipeline, number, set))
    }

    /// `vkCmdPushConstants`: Direct3D's `SetVertexShaderConstant`.
    #[doc(alias = "vkCmdPushConstants")]
    pub fn push_constants<T: Pod>(&mut self, pipeline: &Pipeline, value: &T) {
        self.0.push_constants(pipeline, value);
    }

    /// `vkCmdBindVertexBuffers`, for one binding: Direct3D's `SetStreamSource`.
    #[doc(alias = "vkCmdBindVertexBuffers")]
    pub fn bind_vertex_buffer<T>(&mut self, binding: u32, vertices: BufferSlice<T>) {
        let buffer = self.0.buffer_of(&vertices);
        let (device, commands) = self.0.command("bind_vertex_buffers", |line| {
            line.object(buffer).number("binding", binding).elements::<T>(vertices.count())
        });
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_bind_vertex_buffers(commands, binding, &[buffer], &[vertices.offset]) };
    }

    /// `vkCmdBindIndexBuffer`: Direct3D's `SetIndices`.
    #[doc(alias = "vkCmdBindIndexBuffer")]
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
        Load::Clear | Load::ClearDepthToOne => vk::AttachmentLoadOp::CLEAR,
        Load::DontCare => vk::AttachmentLoadOp::DONT_CARE,
    };
    let mut info =
        vk::RenderingAttachmentInfo::default().image_view(image.view.raw).image_layout(layout).load_op(load_op);
    if load == Load::ClearDepthToOne {
        info.clear_value.depth_stencil = vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 };
    }
    info
}
