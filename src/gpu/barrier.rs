//! Barriers. Nothing tracks state: callers write what a resource was used for, and what it is used for next.

use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};

use super::buffer::BufferSlice;
use super::image::{Image, subresources};
use super::recorder::Recorder;
use super::trace::Line;

/// A way in which the GPU uses a buffer or an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// Just created.
    Nothing,
    /// Read by a copy.
    CopySource,
    /// Written by a copy.
    CopyTarget,
    /// Read as vertices or indices.
    VertexInput,
    /// Read by any shader.
    ShaderRead,
    /// Read by fragment shaders only.
    FragmentRead,
    /// Written by fragment shaders, as a storage buffer.
    FragmentWrite,
    /// Read and written by a compute shader.
    ComputeWrite,
    /// Read as the arguments, or the count, of indirect draws and dispatches.
    Indirect,
    /// Drawn to.
    ColorAttachment,
    /// Tested against and written as the depth buffer.
    DepthAttachment,
    /// Tested against as the depth buffer and read by fragment shaders, both at once.
    DepthRead,
    /// Read by the CPU, after it has waited for the submission.
    HostRead,
    /// Written in place by the CPU, between submissions.
    HostWrite,
    /// Just taken from a swapchain.
    Acquired,
    /// Handed back to a swapchain.
    Present,
}

impl Use {
    /// The one table from a use to its stages, its accesses and, for an image, its layout.
    pub(super) fn scope(self) -> (Stage, Access, Layout) {
        match self {
            Self::Nothing => (Stage::NONE, Access::NONE, Layout::UNDEFINED),
            Self::CopySource => (Stage::ALL_TRANSFER, Access::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL),
            Self::CopyTarget => (Stage::ALL_TRANSFER, Access::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL),
            Self::VertexInput => {
                (Stage::VERTEX_INPUT, Access::VERTEX_ATTRIBUTE_READ | Access::INDEX_READ, Layout::UNDEFINED)
            }
            Self::ShaderRead => (
                Stage::PRE_RASTERIZATION_SHADERS | Stage::FRAGMENT_SHADER | Stage::COMPUTE_SHADER,
                Access::SHADER_READ | Access::UNIFORM_READ,
                Layout::SHADER_READ_ONLY_OPTIMAL,
            ),
            Self::FragmentRead => (Stage::FRAGMENT_SHADER, Access::SHADER_READ, Layout::SHADER_READ_ONLY_OPTIMAL),
            Self::FragmentWrite => (Stage::FRAGMENT_SHADER, Access::SHADER_WRITE, Layout::GENERAL),
            Self::ComputeWrite => (Stage::COMPUTE_SHADER, Access::SHADER_READ | Access::SHADER_WRITE, Layout::GENERAL),
            Self::Indirect => (Stage::DRAW_INDIRECT, Access::INDIRECT_COMMAND_READ, Layout::UNDEFINED),
            Self::ColorAttachment => (
                Stage::COLOR_ATTACHMENT_OUTPUT,
                Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE,
                Layout::COLOR_ATTACHMENT_OPTIMAL,
            ),
            Self::DepthAttachment => (
                Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS,
                Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::DEPTH_STENCIL_ATTACHMENT_WRITE,
                Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
            ),
            Self::DepthRead => (
                Stage::EARLY_FRAGMENT_TESTS | Stage::FRAGMENT_SHADER | Stage::LATE_FRAGMENT_TESTS,
                Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::SHADER_READ,
                Layout::DEPTH_STENCIL_READ_ONLY_OPTIMAL,
            ),
            Self::HostRead => (Stage::HOST, Access::HOST_READ, Layout::GENERAL),
            Self::HostWrite => (Stage::HOST, Access::HOST_WRITE, Layout::GENERAL),
            // These two chain onto the stages at which the swapchain's semaphores are awaited and signalled.
            Self::Acquired => (Stage::COLOR_ATTACHMENT_OUTPUT, Access::NONE, Layout::UNDEFINED),
            Self::Present => (Stage::COLOR_ATTACHMENT_OUTPUT, Access::NONE, Layout::PRESENT_SRC_KHR),
        }
    }
}

impl Recorder {
    /// Makes the use `to` of part of a buffer wait for the use `from`, and see what it wrote.
    pub fn buffer_barrier<T>(&mut self, slice: &BufferSlice<T>, from: Use, to: Use) {
        let ((src_stage, src_access, _), (dst_stage, dst_access, _)) = (from.scope(), to.scope());
        let barrier = vk::BufferMemoryBarrier2::default()
            .src_stage_mask(src_stage)
            .src_access_mask(src_access)
            .dst_stage_mask(dst_stage)
            .dst_access_mask(dst_access)
            .buffer(self.buffer_of(slice))
            .offset(slice.offset)
            .size(slice.bytes);
        self.pipeline_barrier(&vk::DependencyInfo::default().buffer_memory_barriers(&[barrier]), |line| {
            line.object(slice.buffer).word(format_args!("{from:?} -> {to:?}"))
        });
    }

    /// The same for all buffers at once, which is what most GPUs make of it anyway.
    pub fn memory_barrier(&mut self, from: Use, to: Use) {
        let ((src_stage, src_access, _), (dst_stage, dst_access, _)) = (from.scope(), to.scope());
        let barrier = vk::MemoryBarrier2::default()
            .src_stage_mask(src_stage)
            .src_access_mask(src_access)
            .dst_stage_mask(dst_stage)
            .dst_access_mask(dst_access);
        self.pipeline_barrier(&vk::DependencyInfo::default().memory_barriers(&[barrier]), |line| {
            line.word(format_args!("all buffers {from:?} -> {to:?}"))
        });
    }

    /// The same for a whole image, whose layout also changes.
    pub fn image_barrier(&mut self, image: &Image, from: Use, to: Use) {
        self.subresource_barrier(image, all_of(image), from, to, false);
    }

    /// Waits as [`Self::image_barrier`] does, but lets the driver throw the contents away, which can save it work.
    pub fn discard_barrier(&mut self, image: &Image, from: Use, to: Use) {
        self.subresource_barrier(image, all_of(image), from, to, true);
    }

    pub(super) fn subresource_barrier(
        &mut self,
        image: &Image,
        part: vk::ImageSubresourceRange,
        from: Use,
        to: Use,
        discards: bool,
    ) {
        let ((src_stage, src_access, old_layout), (dst_stage, dst_access, new_layout)) = (from.scope(), to.scope());
        let barrier = vk::ImageMemoryBarrier2::default()
            .src_stage_mask(src_stage)
            .src_access_mask(src_access)
            .dst_stage_mask(dst_stage)
            .dst_access_mask(dst_access)
            .old_layout(if discards { Layout::UNDEFINED } else { old_layout })
            .new_layout(new_layout)
            .image(self.image_of(image))
            .subresource_range(part);
        self.pipeline_barrier(&vk::DependencyInfo::default().image_memory_barriers(&[barrier]), |line| {
            line.object(image.raw)
                .word(format_args!("{from:?} -> {to:?}{}", if discards { ", discarding" } else { "" }))
        });
    }

    pub(super) fn pipeline_barrier(&mut self, dependency: &vk::DependencyInfo, describe: impl FnOnce(Line) -> Line) {
        let (device, commands) = self.command("pipeline_barrier", describe);
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_pipeline_barrier2(commands, dependency) };
    }
}

fn all_of(image: &Image) -> vk::ImageSubresourceRange {
    subresources(image.format(), 0..image.levels, 0..image.layers)
}
