//! The one small mesh that every level-of-detail patch is drawn with. The vertex shader places and lifts it.

use anyhow::Result;

use super::setup::Setup;
use crate::gpu::{Buffer, Rendering, VertexBinding, vk};
use crate::terrain::grid;

/// A vertex is only its column and row within the patch.
pub(crate) const VERTEX_BINDING: VertexBinding = VertexBinding::per_vertex::<[u16; 2]>(&[(vk::Format::R16G16_UINT, 0)]);

/// For instances that start with a `Patch`.
pub(crate) const fn instance_binding<T>() -> VertexBinding<'static> {
    VertexBinding::per_instance::<T>(&[(vk::Format::R32G32B32A32_UINT, 0)])
}

pub(crate) struct PatchMesh {
    vertices: Buffer<[u16; 2]>,
    indices: Buffer<u16>,
}

impl PatchMesh {
    pub fn new(setup: &mut Setup) -> Result<Self> {
        let cells = setup.patch_size.cells();
        let vertices = grid::points(cells + 1).map(|vertex| vertex.as_u16vec2().to_array());
        let vertices = setup.vertices("patch vertices", (cells + 1).element_product() as usize, vertices)?;
        let indices = grid::list_indices(cells).map(|index| index as u16);
        let indices = setup.indices("patch indices", 3 * grid::triangle_count(cells) as usize, indices)?;
        Ok(Self { vertices, indices })
    }

    pub fn index_count(&self) -> u32 {
        self.indices.count() as u32
    }

    pub fn triangles(&self, patches: usize) -> u64 {
        (self.indices.count() / 3 * patches) as u64
    }

    pub fn bind(&self, pass: &mut Rendering) {
        pass.bind_vertex_buffer(0, self.vertices.slice());
        pass.bind_index_buffer(self.indices.slice());
    }
}
