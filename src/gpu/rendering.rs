//! Dynamic rendering: a pass, and the state that is bound inside one. The draws are in `draw`.

use std::ffi::CStr;

use ash::vk;
use bytemuck::Pod;
use rayon::prelude::*;

use super::barrier::Use;
use super::buffer::{BufferSlice, Index};
use super::descriptors::Descriptor;
use super::error::{During, Error, Result};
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
    fn target(&self) -> &'a Image {
        self.color.or(self.depth).expect("a pass has an attachment").0
    }
}

/// A recorder between `vkCmdBeginRendering` and `vkCmdEndRendering`.
pub struct Rendering<'a>(pub(super) &'a mut Recorder);

impl Recorder {
    /// Records one pass, whose commands `draw` supplies.
    pub fn render<R>(&mut self, desc: &RenderingDesc, draw: impl FnOnce(&mut Rendering) -> R) -> R {
        self.in_pass(desc, vk::RenderingFlags::empty(), |recorder| draw(&mut recorder.covering(desc)))
    }

    /// Records one pass as `parts` secondary command buffers, each on a thread of its own. They run in order.
    ///
    /// `draw` gets its part's number. A part inherits no state, so each binds all that it needs.
    pub fn render_in_parallel<E: From<Error> + Send>(
        &mut self,
        desc: &RenderingDesc,
        parts: usize,
        draw: impl Fn(usize, &mut Rendering) -> std::result::Result<(), E> + Sync,
    ) -> std::result::Result<(), E> {
        let secondaries = self.take_secondaries(parts)?;
        let record = |(part, secondary): (usize, &mut Self)| {
            secondary.begin_secondary(desc)?;
            let drawn = draw(part, &mut secondary.covering(desc));
            // SAFETY: it was begun above.
            unsafe { secondary.device.raw.end_command_buffer(secondary.commands) }.during("vkEndCommandBuffer")?;
            drawn.map(|()| secondary.commands)
        };
        let recorded =
            secondaries.par_iter_mut().enumerate().map(record).collect::<std::result::Result<Vec<_>, E>>()?;
        self.in_pass(desc, vk::RenderingFlags::CONTENTS_SECONDARY_COMMAND_BUFFERS, |recorder| {
            // SAFETY: see `Recorder`; all were recorded for these attachments, and live as long as this recording.
            unsafe { recorder.device.raw.cmd_execute_commands(recorder.commands, &recorded) }
        });
        Ok(())
    }

    fn begin_secondary(&mut self, desc: &RenderingDesc) -> Result<()> {
        let color_format = desc.color.map(|(color, _)| color.format());
        let mut attachments = vk::CommandBufferInheritanceRenderingInfo::default()
            .color_attachment_formats(color_format.as_slice())
            .depth_attachment_format(desc.depth.map_or(vk::Format::UNDEFINED, |(depth, _)| depth.format()))
            .rasterization_samples(vk::SampleCountFlags::from_raw(desc.target().samples));
        let inheritance = vk::CommandBufferInheritanceInfo::default().push_next(&mut attachments);
        let flags = vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT | vk::CommandBufferUsageFlags::RENDER_PASS_CONTINUE;
        // SAFETY: its primary has waited for the submission that last ran it, and lends it once in each recording.
        unsafe { self.restart(&vk::CommandBufferBeginInfo::default().flags(flags).inheritance_info(&inheritance)) }
    }

    fn in_pass<R>(
        &mut self,
        desc: &RenderingDesc,
        flags: vk::RenderingFlags,
        record: impl FnOnce(&mut Self) -> R,
    ) -> R {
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
            .render_area(area(desc))
            .layer_count(1)
            .color_attachments(color.as_slice());
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }
        self.labelled(desc.label, |recorder| {
            // SAFETY: see `Recorder`. No pass is open, because `Rendering` does not offer this function.
            unsafe { recorder.device.raw.cmd_begin_rendering(recorder.commands, &info) };
            let result = record(recorder);
            // SAFETY: see `Recorder`; the pass was begun above.
            unsafe { recorder.device.raw.cmd_end_rendering(recorder.commands) };
            result
        })
    }

    /// Sets the viewport and scissor to the whole target.
    fn covering(&mut self, desc: &RenderingDesc) -> Rendering<'_> {
        let size = desc.target().size().as_vec2();
        // SAFETY: see `Recorder`.
        unsafe {
            self.device.raw.cmd_set_viewport(
                self.commands,
                0,
                &[vk::Viewport::default().width(size.x).height(size.y).max_depth(1.0)],
            );
            self.device.raw.cmd_set_scissor(self.commands, 0, &[area(desc)]);
        }
        Rendering(self)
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
        self.0.bind_set(vk::PipelineBindPoint::GRAPHICS, &pipeline.layout, set, descriptors)
    }

    /// `vkCmdPushConstants`: Direct3D's `SetVertexShaderConstant`.
    pub fn push_constants<T: Pod>(&mut self, pipeline: &Pipeline, value: &T) {
        self.0.pushed_bytes += size_of::<T>() as u64;
        let (device, commands) = self.raw();
        // SAFETY: see `Recorder`.
        unsafe {
            device.cmd_push_constants(
                commands,
                pipeline.layout.handle.raw,
                vk::ShaderStageFlags::ALL,
                0,
                bytemuck::bytes_of(value),
            )
        };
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

    pub(super) fn raw(&self) -> (&ash::Device, vk::CommandBuffer) {
        (&self.0.device.raw, self.0.commands)
    }
}

fn area(desc: &RenderingDesc) -> vk::Rect2D {
    let size = desc.target().size();
    vk::Extent2D { width: size.x, height: size.y }.into()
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
