//! Pipeline barriers (`vkCmdPipelineBarrier2`) and image layout transitions.
//!
//! Nothing tracks state: callers write what a resource was used for, and what it is used for next.

use arrayvec::ArrayVec;
use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};

use crate::gpu::commands::recorder::Recorder;
use crate::gpu::resources::buffer::BufferSlice;
use crate::gpu::resources::image::{Image, Rect};
use crate::gpu::trace::Line;

/// A way in which the GPU uses a buffer or an image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    /// Just created.
    Nothing,
    /// Any use by the GPU. It waits for everything, so it is for resources whose last use is not known.
    Anything,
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
    /// Drawn to, as a colour attachment.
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
    pub(in crate::gpu) fn scope(self) -> (Stage, Access, Layout) {
        match self {
            Self::Nothing => (Stage::NONE, Access::NONE, Layout::UNDEFINED),
            Self::Anything => (Stage::ALL_COMMANDS, Access::MEMORY_READ | Access::MEMORY_WRITE, Layout::GENERAL),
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

/// The most barriers in one `vkCmdPipelineBarrier2`. They are gathered on the stack.
const MAX_BATCH: usize = 8;

/// A dependency: the use `to` waits for the use `from`, and sees what that wrote.
#[derive(Clone, Copy)]
pub struct Barrier<'a> {
    target: Target<'a>,
    from: Use,
    to: Use,
}

#[derive(Clone, Copy)]
enum Target<'a> {
    Memory,
    Buffer(BufferSlice<'a, u8>),
    Image { image: &'a Image, part: vk::ImageSubresourceRange, discards: bool },
}

impl<'a> Barrier<'a> {
    /// A `VkMemoryBarrier2`, which covers all buffers. Most GPUs treat every buffer barrier as one of these.
    pub fn memory(from: Use, to: Use) -> Self {
        Self { target: Target::Memory, from, to }
    }

    /// A `VkBufferMemoryBarrier2`.
    pub fn buffer<T>(slice: BufferSlice<'a, T>, from: Use, to: Use) -> Self {
        Self { target: Target::Buffer(slice.untyped()), from, to }
    }

    /// A `VkImageMemoryBarrier2`, which also changes the layout of an image, or of the part that a view shows.
    pub fn image(image: &'a Image, from: Use, to: Use) -> Self {
        Self { target: Target::Image { image, part: image.subresources, discards: false }, from, to }
    }

    /// An image barrier from `VK_IMAGE_LAYOUT_UNDEFINED`: the driver may throw the contents away, which can save it work.
    pub fn discard(image: &'a Image, from: Use, to: Use) -> Self {
        Self { target: Target::Image { image, part: image.subresources, discards: true }, from, to }
    }

    /// An image barrier on the layer and level that `rect` lies in.
    pub(in crate::gpu) fn rect(image: &'a Image, rect: Rect, from: Use, to: Use) -> Self {
        let part = image.part(rect.level..rect.level + 1, rect.layer..rect.layer + 1);
        Self { target: Target::Image { image, part, discards: false }, from, to }
    }

    fn describe<'t>(line: Line<'t>, &Self { target, from, to }: &Self) -> Line<'t> {
        let (line, remark) = match target {
            Target::Memory => (line.word("all buffers"), ""),
            Target::Buffer(slice) => (line.object(slice.buffer), ""),
            Target::Image { image, discards, .. } => {
                (line.object(image.raw), if discards { ", discarding" } else { "" })
            }
        };
        line.word(format_args!("{from:?} -> {to:?}{remark}"))
    }
}

impl Recorder {
    /// `vkCmdPipelineBarrier2`, for several barriers at once, so that the GPU stalls only once.
    #[doc(alias = "vkCmdPipelineBarrier2")]
    pub fn barriers(&mut self, barriers: &[Barrier]) {
        for batch in barriers.chunks(MAX_BATCH) {
            let mut memory = ArrayVec::<_, MAX_BATCH>::new();
            let mut buffers = ArrayVec::<_, MAX_BATCH>::new();
            let mut images = ArrayVec::<_, MAX_BATCH>::new();
            for Barrier { target, from, to } in batch {
                let (src_stage_mask, src_access_mask, old_layout) = from.scope();
                let (dst_stage_mask, dst_access_mask, new_layout) = to.scope();
                // Vulkan's three structs have these four fields in common.
                macro_rules! scoped {
                    ($kind:ident) => {
                        vk::$kind {
                            src_stage_mask,
                            src_access_mask,
                            dst_stage_mask,
                            dst_access_mask,
                            ..Default::default()
                        }
                    };
                }
                match *target {
                    Target::Memory => memory.push(scoped!(MemoryBarrier2)),
                    Target::Buffer(slice) => buffers.push(
                        scoped!(BufferMemoryBarrier2)
                            .buffer(self.buffer_of(&slice))
                            .offset(slice.offset)
                            .size(slice.bytes),
                    ),
                    Target::Image { image, part, discards } => images.push(
                        scoped!(ImageMemoryBarrier2)
                            // No image is read as a uniform block.
                            .src_access_mask(src_access_mask & !Access::UNIFORM_READ)
                            .dst_access_mask(dst_access_mask & !Access::UNIFORM_READ)
                            .old_layout(if discards { Layout::UNDEFINED } else { old_layout })
                            .new_layout(new_layout)
                            .image(self.image_of(image))
                            .subresource_range(part),
                    ),
                }
            }
            let info = vk::DependencyInfo::default().memory_barriers(&memory).buffer_memory_barriers(&buffers);
            let (device, commands) =
                self.command("pipeline_barrier", |line| batch.iter().fold(line, Barrier::describe));
            // SAFETY: see `Recorder`.
            unsafe { device.cmd_pipeline_barrier2(commands, &info.image_memory_barriers(&images)) };
        }
    }

    /// Records one [`Barrier::buffer`].
    pub fn buffer_barrier<T: Copy>(&mut self, slice: &BufferSlice<T>, from: Use, to: Use) {
        self.barriers(&[Barrier::buffer(*slice, from, to)]);
    }

    /// Records one [`Barrier::image`].
    pub fn image_barrier(&mut self, image: &Image, from: Use, to: Use) {
        self.barriers(&[Barrier::image(image, from, to)]);
    }

    /// Records one [`Barrier::discard`].
    pub fn discard_barrier(&mut self, image: &Image, from: Use, to: Use) {
        self.barriers(&[Barrier::discard(image, from, to)]);
    }
}
