//! The whole grid in one vertex and one index buffer, drawn with one call. Three paths differ only in its indices.

use std::mem::offset_of;

use anyhow::{Context, Result, ensure};
use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use crate::gpu::{Buffer, Staging, VertexBinding, vk};
use crate::render::paths::{DrawPath, Drawn, Setup};
use crate::render::{Frame, Geometry, shaders};
use crate::terrain::{Heightmap, Region, grid};

/// The position is integers, so that the shader can make it relative to the eye exactly. Normals and texture
/// coordinates follow from it.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct GridVertex {
    pub sample: UVec2,
    pub height: f32,
}

/// A triangle list of [`GridVertex`].
pub(crate) static GEOMETRY: Geometry = Geometry {
    vertex_bindings: &[VertexBinding::per_vertex::<GridVertex>(&[
        (vk::Format::R32G32_UINT, offset_of!(GridVertex, sample)),
        (vk::Format::R32_SFLOAT, offset_of!(GridVertex, height)),
    ])],
    ..Geometry::new("grid", &[shaders::PATHS_GRID_VERT])
};

/// The samples of a rectangle of `cells`, row by row from `first`.
pub(crate) fn upload_vertices(setup: &mut Setup, first: UVec2, cells: UVec2) -> Result<Buffer<GridVertex>> {
    let terrain = setup.terrain;
    let vertex = |offset| GridVertex { sample: first + offset, height: terrain.height(first + offset) };
    setup.vertices("grid's vertex buffer", (cells + 1).element_product() as usize, grid::points(cells + 1).map(vertex))
}

/// Locks each changed row of a buffer that holds the samples of `held`.
pub(crate) fn rewrite_vertices(
    staging: &mut Staging,
    (vertices, held): (&Buffer<GridVertex>, Region),
    terrain: &Heightmap,
    changed: Region,
) -> Result<()> {
    let Some(Region { first, last }) = changed.intersection(held) else { return Ok(()) };
    for y in first.y..=last.y {
        let start = ((y - held.first.y) * held.size().x + first.x - held.first.x) as usize;
        let mut lock = staging.lock(vertices, start..start + (last.x - first.x + 1) as usize)?;
        for (vertex, sample) in lock.iter_mut().zip((first.x..).map(|x| UVec2::new(x, y))) {
            *vertex = GridVertex { sample, height: terrain.height(sample) };
        }
        lock.unlock()?;
    }
    Ok(())
}

enum Indices {
    Short(Buffer<u16>),
    Long(Buffer<u32>),
}

pub(crate) struct GridMesh {
    geometry: Geometry,
    vertices: Buffer<GridVertex>,
    indices: Indices,
    index_count: u32,
    triangles: u64,
}

impl GridMesh {
    /// `indices` yields `index_count` indices into the samples.
    pub fn create(
        setup: &mut Setup,
        geometry: Geometry,
        index_count: u64,
        indices: impl Iterator<Item = u32>,
    ) -> Result<Box<dyn DrawPath>> {
        let UVec2 { x, y } = setup.terrain.size();
        let too_many = || format!("{x}x{y} samples are too many for one mesh; use --path instanced or a smaller map");
        Ok(Box::new(Self::new(setup, geometry, index_count, indices).with_context(too_many)?))
    }

    fn new(
        setup: &mut Setup,
        geometry: Geometry,
        index_count: u64,
        indices: impl Iterator<Item = u32>,
    ) -> Result<Self> {
        let (cells, max_index) = (setup.terrain.last(), setup.device().limits().max_index);
        let vertex_count = (cells + 1).element_product();
        ensure!(vertex_count - 1 <= max_index, "this device's indices end at {max_index}");
        let index_count = u32::try_from(index_count).ok().context("one draw call cannot take so many indices")?;
        // The index 0xFFFF is left free: it restarts a strip, and on some GPUs that cannot be switched off.
        let indices = if vertex_count <= u16::MAX.into() {
            Indices::Short(setup.indices(
                "grid's index buffer",
                index_count as usize,
                indices.map(|index| index as u16),
            )?)
        } else {
            Indices::Long(setup.indices("grid's index buffer", index_count as usize, indices)?)
        };
        let vertices = upload_vertices(setup, UVec2::ZERO, cells)?;
        Ok(Self { geometry, vertices, indices, index_count, triangles: grid::triangle_count(cells) })
    }
}

impl DrawPath for GridMesh {
    fn follow(&mut self, staging: &mut Staging, terrain: &Heightmap, changed: Region) -> Result<()> {
        rewrite_vertices(staging, (&self.vertices, terrain.region()), terrain, changed)
    }

    fn record(&mut self, frame: &mut Frame) -> Result<Drawn> {
        frame.terrain_pass(&self.geometry, |pass, _| {
            pass.bind_vertex_buffer(0, self.vertices.slice());
            match &self.indices {
                Indices::Short(buffer) => pass.bind_index_buffer(buffer.slice()),
                Indices::Long(buffer) => pass.bind_index_buffer(buffer.slice()),
            }
            pass.draw_indexed(self.index_count, 1);
            Ok(Drawn { triangles: self.triangles, draws: 1 })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::{DeviceOptions, Heap, OpenOptions};
    use crate::terrain::PatchSize;

    #[test]
    fn a_mesh_beyond_the_limits_is_refused_with_the_cure() {
        let behaviour = DeviceOptions { harsh: true, ..Default::default() };
        let device = OpenOptions { device: None, validate: true, behaviour }.open().unwrap();
        let terrain = Heightmap::from_fn(UVec2::new(4200, 4000), glam::DVec2::ONE, |_| 0.0).unwrap();
        let mut staging = Staging::new(&device).unwrap();
        let mut setup = Setup::new(&mut staging, &terrain, PatchSize::default(), Heap::Device);
        let message = format!("{:#}", GridMesh::create(&mut setup, GEOMETRY, 3, 0..3).err().unwrap());
        assert!(message.contains("16777215") && message.contains("--path instanced"), "{message}");
        drop(staging);
        device.close().unwrap();
    }
}
