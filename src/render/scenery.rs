//! The last pass of a frame: water, the block's sides, and then the sky, which so costs nothing where it is hidden.

use std::mem::offset_of;
use std::sync::Arc;

use anyhow::Result;

use super::frame::Frame;
use super::paths::{GRID_GEOMETRY, GridVertex, Square};
use super::pipelines::{Geometry, Pipelines, Variant};
use super::shaders;
use super::sides::{Outline, SideVertex};
use crate::gpu::{DepthTest, Device, RenderingDesc, VertexBinding, vk};
use crate::scene::{Effect, View};
use crate::terrain::{Heightmap, grid};

static SIDES: Geometry = Geometry {
    vertex_bindings: &[VertexBinding {
        stride: size_of::<SideVertex>(),
        rate: vk::VertexInputRate::VERTEX,
        attributes: &[
            (vk::Format::R32G32_UINT, offset_of!(SideVertex, sample)),
            (vk::Format::R32_SFLOAT, offset_of!(SideVertex, ground)),
            (vk::Format::R32_UINT, offset_of!(SideVertex, kind)),
        ],
    }],
    ..Geometry::new("sides", &[shaders::SIDES_VERT])
};
static SKY: Geometry = Geometry::new("sky", &[shaders::FULLSCREEN_VERT]);

pub(super) struct Scenery {
    pipelines: Pipelines,
    outline: Outline,
}

impl Scenery {
    pub fn new(device: &Arc<Device>) -> Self {
        Self { pipelines: Pipelines::new(device), outline: Outline::default() }
    }

    /// `squares` are those that the path drew with fewer than all samples.
    pub fn record(
        &mut self,
        frame: &mut Frame,
        terrain: &Heightmap,
        view: &View,
        squares: impl Iterator<Item = Square> + Clone,
    ) -> Result<()> {
        let variant = Variant { wireframe: false, patch_size: Default::default(), ..frame.variant };
        // The terrain's own shader colours the water, from the heights under it. Where a coarse triangle pokes through
        // or sinks below, both show the same colour, so the shore stays where the samples put it.
        let level = view.water_level(terrain).filter(|&level| level > terrain.span().low && view.frozen.is_none());
        let corners = level.map(|height| {
            grid::CELL_TRIANGLES
                .map(|corners| corners.map(|corner| GridVertex { sample: corner * terrain.last(), height }))
        });
        let water = corners.map(|corners| frame.recorder.write_discard(corners.as_flattened())).transpose()?;

        self.outline.vertices.clear();
        // A block with holes through it would show that it is hollow. Frozen culling shows the selection alone.
        if view.drawing.applies(Effect::Sides) && !variant.cuts_voids && view.frozen.is_none() {
            self.outline.trace(terrain, view.camera.eye, squares);
        }
        let sides = (!self.outline.vertices.is_empty())
            .then(|| frame.recorder.write_discard(&self.outline.vertices))
            .transpose()?;

        let desc =
            RenderingDesc { resolve: frame.targets.resolve_target(), ..frame.next_pass(frame.targets, c"scenery") };
        frame.recorder.render(&desc, |pass| {
            let draws = [
                water.map(|quad| {
                    (&GRID_GEOMETRY, shaders::TERRAIN_FRAG, DepthTest::Nearest, Some(quad.untyped()), quad.count())
                }),
                sides.map(|strip| {
                    (&SIDES, shaders::SIDES_FRAG, DepthTest::Nearest, Some(strip.untyped()), strip.count())
                }),
                Some((&SKY, shaders::SKY_FRAG, DepthTest::Background, None, 3)),
            ];
            for (geometry, fragment, depth, vertices, count) in draws.into_iter().flatten() {
                let pipeline = self.pipelines.get(geometry, fragment, depth, variant)?;
                pass.bind_pipeline(pipeline);
                pass.bind_descriptors(pipeline, 0, &frame.shared)?;
                vertices.into_iter().for_each(|vertices| pass.bind_vertex_buffer(0, vertices));
                pass.draw(0..count as u32);
            }
            Ok(())
        })
    }
}
