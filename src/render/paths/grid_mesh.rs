//! The whole grid in a vertex and an index buffer, for the paths that draw every sample.

use std::mem::offset_of;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use super::Setup;
use crate::gpu::{Buffer, Device, Rendering, VertexBinding, vk};
use crate::terrain::grid;

/// The position is integers, so that the shader can make it relative to the eye exactly. Normals and texture
/// coordinates follow from it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct GridVertex {
    sample: UVec2,
    height: f32,
}

pub(super) const VERTEX_BINDING: VertexBinding = VertexBinding {
    stride: size_of::<GridVertex>(),
    rate: vk::VertexInputRate::VERTEX,
    attributes: &[
        (vk::Format::R32G32_UINT, offset_of!(GridVertex, sample)),
        (vk::Format::R32_SFLOAT, offset_of!(GridVertex, height)),
    ],
};

enum Indices {
    Short(Buffer<u16>),
    Long(Buffer<u32>),
}

pub(super) struct GridMesh {
    vertices: Buffer<GridVertex>,
    indices: Indices,
    pub index_count: u32,
    pub triangles: u64,
}

impl GridMesh {
    /// `indices` yields `index_count` indices into the samples, which are stored row by row.
    pub fn new(setup: &mut Setup, index_count: u64, indices: impl Iterator<Item = u32>) -> Result<Self> {
        let Setup { staging, terrain, .. } = setup;
        let mesh = Self::allocate(staging.device(), terrain.size(), index_count).with_context(|| {
            let UVec2 { x, y } = terrain.size();
            format!("{x}x{y} samples are too many for one mesh; use --path instanced or a smaller map")
        })?;
        let vertices = grid::points(terrain.size()).map(|sample| GridVertex { sample, height: terrain.height(sample) });
        staging.fill(&mesh.vertices, vertices)?;
        match &mesh.indices {
            Indices::Short(buffer) => staging.fill(buffer, indices.map(|index| index as u16))?,
            Indices::Long(buffer) => staging.fill(buffer, indices)?,
        }
        Ok(mesh)
    }

    pub fn bind(&self, pass: &mut Rendering) {
        pass.bind_vertex_buffer(0, self.vertices.slice());
        match &self.indices {
            Indices::Short(buffer) => pass.bind_index_buffer(buffer.slice()),
            Indices::Long(buffer) => pass.bind_index_buffer(buffer.slice()),
        }
    }

    fn allocate(device: &Arc<Device>, size: UVec2, index_count: u64) -> Result<Self> {
        let (vertex_count, max_index) = (size.element_product(), device.limits().max_index);
        ensure!(vertex_count - 1 <= max_index, "this device's indices end at {max_index}");
        let index_count = u32::try_from(index_count).ok().context("one draw call cannot take so many indices")?;
        // The index 0xFFFF is left free: it restarts a strip, and on some GPUs that cannot be switched off.
        let indices = if vertex_count <= u16::MAX.into() {
            Indices::Short(Buffer::indices(device, "grid's index buffer", index_count as usize)?)
        } else {
            Indices::Long(Buffer::indices(device, "grid's index buffer", index_count as usize)?)
        };
        let vertices = Buffer::vertices(device, "grid's vertex buffer", vertex_count as usize)?;
        Ok(Self { vertices, indices, index_count, triangles: grid::triangle_count(size - 1) })
    }
}
