//! The whole grid in one vertex and one index buffer, drawn with one call. Three paths differ only in its indices.

use std::mem::offset_of;

use anyhow::{Context, Result, ensure};
use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use crate::gpu::{Buffer, Index, Staging, VertexBinding, vk};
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

/// The vertices of some samples, row by row.
pub(crate) struct GridVertices {
    pub buffer: Buffer<GridVertex>,
    pub samples: Region,
}

impl GridVertices {
    pub fn upload(setup: &mut Setup, samples: Region) -> Result<Self> {
        let terrain = setup.terrain;
        let vertices = samples.points().map(|sample| GridVertex { sample, height: terrain.height(sample) });
        Ok(Self { buffer: setup.vertices("grid's vertex buffer", samples.count(), vertices)?, samples })
    }

    /// Locks each changed row.
    pub fn rewrite(&self, staging: &mut Staging, terrain: &Heightmap, changed: Region) -> Result<()> {
        let Some(changed) = changed.intersection(self.samples) else { return Ok(()) };
        let mut samples = changed.points();
        for row in changed.runs_in(self.samples) {
            let mut lock = staging.lock(&self.buffer, row)?;
            for (vertex, sample) in lock.iter_mut().zip(&mut samples) {
                *vertex = GridVertex { sample, height: terrain.height(sample) };
            }
            lock.unlock()?;
        }
        Ok(())
    }
}

struct GridMesh<I> {
    geometry: Geometry,
    vertices: GridVertices,
    indices: Buffer<I>,
}

/// `indices` yields `count` indices into the samples.
pub(crate) fn create(
    setup: &mut Setup,
    geometry: Geometry,
    count: u64,
    indices: impl Iterator<Item = u32>,
) -> Result<Box<dyn DrawPath>> {
    const NAME: &str = "grid's index buffer";
    let (all, max_index) = (setup.terrain.region(), setup.device().limits().max_index);
    let create = || -> Result<Box<dyn DrawPath>> {
        ensure!(all.count() - 1 <= max_index as usize, "this device's indices end at {max_index}");
        ensure!(count <= u32::MAX.into(), "one draw call cannot take so many indices");
        // The index 0xFFFF is left free: it restarts a strip, and on some GPUs that cannot be switched off.
        Ok(if all.count() <= u16::MAX.into() {
            let indices = setup.indices(NAME, count as usize, indices.map(|index| index as u16))?;
            Box::new(GridMesh { geometry, indices, vertices: GridVertices::upload(setup, all)? })
        } else {
            let indices = setup.indices(NAME, count as usize, indices)?;
            Box::new(GridMesh { geometry, indices, vertices: GridVertices::upload(setup, all)? })
        })
    };
    let UVec2 { x, y } = all.size();
    create()
        .with_context(|| format!("{x}x{y} samples are too many for one mesh; use --path instanced or a smaller map"))
}

impl<I: Index> DrawPath for GridMesh<I> {
    fn follow(&mut self, staging: &mut Staging, terrain: &Heightmap, changed: Region) -> Result<()> {
        self.vertices.rewrite(staging, terrain, changed)
    }

    fn record(&mut self, frame: &mut Frame) -> Result<Drawn> {
        frame.terrain_pass(&self.geometry, |pass, _| {
            pass.bind_vertex_buffer(0, self.vertices.buffer.slice());
            pass.bind_index_buffer(self.indices.slice());
            pass.draw_indexed(self.indices.count() as u32, 1);
            Ok(Drawn { triangles: grid::triangle_count(self.vertices.samples.last), draws: 1 })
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
        let (patch_size, heap) = (PatchSize::default(), Heap::Device);
        let mut setup = Setup { staging: &mut staging, terrain: &terrain, patch_size, heap, memory_bytes: 0 };
        let message = format!("{:#}", create(&mut setup, GEOMETRY, 3, 0..3).err().unwrap());
        assert!(message.contains("16777215") && message.contains("--path instanced"), "{message}");
        drop(staging);
        device.close().unwrap();
    }
}
