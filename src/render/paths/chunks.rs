//! `chunks`: every sample, in squares small enough for 16-bit indices, each with a vertex buffer of its own.
//!
//! Calls: `vkCmdBindVertexBuffers` and `vkCmdDrawIndexed` for each chunk that the CPU finds in sight.
//!
//! Bottleneck: as for `list`, less whatever is out of sight. Its short rows also suit the vertex cache better.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use anyhow::Result;
use glam::UVec2;

use super::shared::grid_mesh::{GEOMETRY, GridVertices};
use super::{DrawPath, Drawn, PathInfo, Setup, SurfaceKind, everywhere};
use crate::gpu::{Buffer, Staging};
use crate::render::Frame;
use crate::terrain::{Aabb, Frustum, Heightmap, Region, grid};

pub(crate) const PATH: PathInfo = PathInfo {
    name: "chunks",
    summary: "Every sample, in culled chunks with 16-bit indices and one draw each",
    surface: SurfaceKind::Full,
    support: everywhere,
    create,
};

const CHUNK_CELLS: u32 = 128;

struct Chunk {
    vertices: GridVertices,
    bounds: Aabb,
    is_in_sight: bool,
}

struct Chunks {
    chunks: Vec<Chunk>,
    /// By a chunk's cells. Those on the map's east and south borders may be smaller.
    indices: HashMap<UVec2, Buffer<u16>>,
}

fn create(setup: &mut Setup) -> Result<Box<dyn DrawPath>> {
    let (mut chunks, mut indices, last) = (Vec::new(), HashMap::new(), setup.terrain.last());
    for samples in Region::up_to((last - 1) / CHUNK_CELLS).points().map(|at| Region::of_square(at, CHUNK_CELLS, last)) {
        let cells = samples.size() - 1;
        if let Entry::Vacant(slot) = indices.entry(cells) {
            let count = 3 * grid::triangle_count(cells) as usize;
            slot.insert(setup.indices("chunk indices", count, grid::list_indices(cells).map(|index| index as u16))?);
        }
        let bounds = setup.terrain.bounds_of(samples);
        chunks.push(Chunk { vertices: GridVertices::upload(setup, samples)?, bounds, is_in_sight: true });
    }
    Ok(Box::new(Chunks { chunks, indices }))
}

impl DrawPath for Chunks {
    fn select(&mut self, frustum: &Frustum, _: f64) -> f64 {
        self.chunks.iter_mut().for_each(|chunk| chunk.is_in_sight = frustum.may_see(&chunk.bounds));
        0.0
    }

    fn follow(&mut self, staging: &mut Staging, terrain: &Heightmap, changed: Region) -> Result<()> {
        for chunk in self.chunks.iter_mut().filter(|chunk| chunk.vertices.samples.intersection(changed).is_some()) {
            chunk.bounds = terrain.bounds_of(chunk.vertices.samples);
            chunk.vertices.rewrite(staging, terrain, changed)?;
        }
        Ok(())
    }

    fn record(&mut self, frame: &mut Frame) -> Result<Drawn> {
        frame.terrain_pass(&GEOMETRY, |pass, _| {
            let (mut drawn, mut bound) = (Drawn::default(), None);
            for chunk in self.chunks.iter().filter(|chunk| chunk.is_in_sight) {
                let cells = chunk.vertices.samples.size() - 1;
                if bound.replace(cells) != Some(cells) {
                    pass.bind_index_buffer(self.indices[&cells].slice());
                }
                let triangles = grid::triangle_count(cells);
                pass.bind_vertex_buffer(0, chunk.vertices.buffer.slice());
                pass.draw_indexed(3 * triangles as u32, 1);
                drawn = Drawn { triangles: drawn.triangles + triangles, draws: drawn.draws + 1 };
            }
            Ok(drawn)
        })
    }
}
