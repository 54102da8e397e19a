//! The draw commands.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

use crate::gpu::commands::rendering::Rendering;
use crate::gpu::error::{Error, Result};
use crate::gpu::resources::buffer::BufferSlice;

/// The arguments of one draw: `VkDrawIndirectCommand`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Draw {
    /// Vertices to draw.
    pub vertex_count: u32,
    /// Times to draw them.
    pub instance_count: u32,
    /// The first one's index.
    pub first_vertex: u32,
    /// Where per-instance vertex buffers start.
    pub first_instance: u32,
}

/// The arguments of one indexed draw: `VkDrawIndexedIndirectCommand`.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct IndexedDraw {
    /// Indices to read.
    pub index_count: u32,
    /// Times to draw them.
    pub instance_count: u32,
    /// Where in the index buffer to start.
    pub first_index: u32,
    /// Added to every index.
    pub vertex_offset: i32,
    /// Where per-instance vertex buffers start.
    pub first_instance: u32,
}

const STRIDE: u32 = size_of::<IndexedDraw>() as u32;

impl Rendering<'_> {
    /// `vkCmdDraw`, for a range of vertices: Direct3D's `DrawPrimitive`.
    #[doc(alias = "vkCmdDraw")]
    pub fn draw(&mut self, vertices: Range<u32>) {
        let count = vertices.len() as u32;
        let (device, commands) = self.0.command("draw", |line| line.number("vertices", count));
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_draw(commands, count, 1, vertices.start, 0) };
    }

    /// `vkCmdDrawIndirect`, for the first draw of a slice.
    #[doc(alias = "vkCmdDrawIndirect")]
    pub fn draw_indirect(&mut self, draw: BufferSlice<Draw>) {
        let buffer = self.0.buffer_of(&draw);
        let (device, commands) = self.0.command("draw_indirect", |line| line.object(buffer));
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_draw_indirect(commands, buffer, draw.offset, 1, 0) };
    }

    /// `vkCmdDrawIndexed`, from the first index and instance: Direct3D's `DrawIndexedPrimitive`.
    #[doc(alias = "vkCmdDrawIndexed")]
    pub fn draw_indexed(&mut self, indices: u32, instances: u32) {
        let (device, commands) =
            self.0.command("draw_indexed", |line| line.number("indices", indices).number("instances", instances));
        // SAFETY: see `Recorder`.
        unsafe { device.cmd_draw_indexed(commands, indices, instances, 0, 0, 0) };
    }

    /// `vkCmdDrawIndexedIndirect`, as many times as the device's limit on draws takes. Returns how many that was.
    #[doc(alias = "vkCmdDrawIndexedIndirect")]
    pub fn draw_indexed_indirect(&mut self, draws: BufferSlice<IndexedDraw>) -> u32 {
        let (buffer, all, most) =
            (self.0.buffer_of(&draws), draws.count() as u32, self.0.device.limits().max_indirect_draws);
        for first in (0..all).step_by(most as usize) {
            let (offset, count) = (draws.offset + u64::from(first) * u64::from(STRIDE), most.min(all - first));
            let (device, commands) =
                self.0.command("draw_indexed_indirect", |line| line.object(buffer).number("draws", count));
            // SAFETY: see `Recorder`; these draws lie in the slice.
            unsafe { device.cmd_draw_indexed_indirect(commands, buffer, offset, count, STRIDE) };
        }
        all.div_ceil(most)
    }

    /// `vkCmdDrawIndexedIndirectCount`: the GPU reads from `count` how many of `draws` to run.
    #[doc(alias = "vkCmdDrawIndexedIndirectCount")]
    pub fn draw_indexed_indirect_count(
        &mut self,
        draws: BufferSlice<IndexedDraw>,
        count: BufferSlice<u32>,
    ) -> Result<()> {
        let (most, limit) = (draws.count() as u32, self.0.device.limits().max_indirect_draws);
        if !self.0.device.features().draw_indirect_count || most > limit {
            return Err(Error::Unsupported(format!("this device cannot count {most} indirect draws")));
        }
        let (list, counter) = (self.0.buffer_of(&draws), self.0.buffer_of(&count));
        let (device, commands) = self
            .0
            .command("draw_indexed_indirect_count", |line| line.object(list).object(counter).number("most", most));
        // SAFETY: see `Recorder`; the feature is enabled.
        unsafe {
            device.cmd_draw_indexed_indirect_count(commands, list, draws.offset, counter, count.offset, most, STRIDE)
        };
        Ok(())
    }

    /// `vkCmdDrawMeshTasksEXT`, for up to [`MAX_WORKGROUPS`](crate::gpu::MAX_WORKGROUPS) task workgroups.
    #[doc(alias = "vkCmdDrawMeshTasksEXT")]
    pub fn draw_mesh_tasks(&mut self, groups: u32) -> Result<()> {
        let functions = self.0.device.mesh_shader.clone();
        let functions = functions.ok_or_else(|| Error::Unsupported("this device has no mesh shaders".into()))?;
        let (_, commands) = self.0.command("draw_mesh_tasks", |line| line.number("groups", groups));
        // SAFETY: see `Recorder`; the extension is enabled.
        unsafe { functions.cmd_draw_mesh_tasks(commands, groups, 1, 1) };
        Ok(())
    }
}
