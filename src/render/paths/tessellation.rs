//! `tessellation`: the CPU sends one vertex for each block of 64 by 64 cells, and the GPU's tessellator makes the rest.
//!
//! Calls: `vkCmdDraw` of patches: once, or in batches on a driver that garbles large tessellated draws.
//!
//! Bottleneck: the tessellator's own rate, and triangles: one factor serves a whole block, so it draws more of them.

use std::mem::offset_of;

use anyhow::Result;

use super::{DrawPath, Drawn, PathInfo, Square, SurfaceKind, needs};
use crate::gpu::{Staging, VertexBinding, vk};
use crate::render::{Frame, Geometry, shaders};
use crate::terrain::{BLOCK_CELLS, Block, Blocks, Frustum, Heightmap, Region};

pub(crate) const PATH: PathInfo = PathInfo {
    name: "tessellation",
    summary: "Hardware tessellation of fixed blocks, with factors from their measured errors",
    surface: SurfaceKind::Driver,
    support: |adapter| needs(&[("tessellationShader", adapter.features.tessellation_shader)]),
    create: |setup| {
        let vertices_per_draw =
            setup.device().adapter().workarounds.max_tessellated_vertices.map_or(u64::MAX, u64::from);
        Ok(Box::new(Tessellation { blocks: Blocks::new(setup.terrain), squares: Vec::new(), vertices_per_draw }))
    },
};

pub(super) static GEOMETRY: Geometry = Geometry {
    vertex_bindings: &[VertexBinding::per_vertex::<Block>(&[
        (vk::Format::R32G32_UINT, offset_of!(Block, origin)),
        (vk::Format::R8G8B8A8_UINT, offset_of!(Block, edges)),
        (vk::Format::R32_UINT, offset_of!(Block, inner)),
    ])],
    topology: vk::PrimitiveTopology::PATCH_LIST,
    ..Geometry::new(
        "tessellation",
        &[shaders::PATHS_TESSELLATION_VERT, shaders::PATHS_TESSELLATION_TESC, shaders::PATHS_TESSELLATION_TESE],
    )
};

struct Tessellation {
    blocks: Blocks,
    squares: Vec<Square>,
    vertices_per_draw: u64,
}

impl DrawPath for Tessellation {
    fn select(&mut self, frustum: &Frustum, pixel_error: f64) -> f64 {
        let met = self.blocks.choose(frustum, pixel_error);
        self.squares.clear();
        self.squares.extend(self.blocks.chosen().iter().map(|block| Square {
            origin: block.origin,
            side: BLOCK_CELLS,
            step: BLOCK_CELLS / block.inner,
        }));
        2.0 * met
    }

    fn follow(&mut self, _: &mut Staging, terrain: &Heightmap, changed: Region) -> Result<()> {
        self.blocks.update(terrain, changed);
        Ok(())
    }

    fn squares(&self) -> &[Square] {
        &self.squares
    }

    fn record(&mut self, frame: &mut Frame) -> Result<Drawn> {
        let blocks = self.blocks.chosen();
        if blocks.is_empty() {
            return Ok(Drawn::default());
        }
        let vertices = frame.recorder.write_discard(blocks)?;
        frame.terrain_pass(&GEOMETRY, |pass, _| {
            pass.bind_vertex_buffer(0, vertices);
            let (mut first, mut draws) = (0, 0);
            while first < blocks.len() {
                let mut generated = 0;
                let fits = |block: &&Block| {
                    generated += u64::from(block.vertices());
                    generated <= self.vertices_per_draw
                };
                let end = first + blocks[first..].iter().take_while(fits).count();
                pass.draw(first as u32..end as u32);
                (first, draws) = (end, draws + 1);
            }
            Ok(Drawn { triangles: blocks.iter().map(|block| u64::from(block.triangles())).sum(), draws })
        })
    }
}
