//! What is drawn after the terrain: water, the block's sides, and then the sky, which so costs nothing where it is hidden.

use std::mem::offset_of;
use std::sync::Arc;

use anyhow::Result;

use super::frame::{Frame, bind};
use super::paths::{GRID_GEOMETRY, GridVertex, Square};
use super::pipelines::{Geometry, Pipelines, Pixels};
use super::shaders;
use super::sides::{Outline, SideVertex};
use crate::gpu::{DepthTest, Device, RenderingDesc, VertexBinding, vk};
use crate::scene::{Effect, View};
use crate::terrain::{Heightmap, grid};

static SIDES: Geometry = Geometry {
    vertex_bindings: &[VertexBinding::per_vertex::<SideVertex>(&[
        (vk::Format::R32G32_UINT, offset_of!(SideVertex, sample)),
        (vk::Format::R32_SFLOAT, offset_of!(SideVertex, ground)),
        (vk::Format::R32_UINT, offset_of!(SideVertex, kind)),
    ])],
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

    /// The terrain's own shaders colour the water, from the heights under it. Where a coarse triangle pokes through
    /// or sinks below, both show the same colour, so the shore stays where the samples put it.
    pub fn record_water(&mut self, frame: &mut Frame, terrain: &Heightmap, view: &View) -> Result<()> {
        let level = view.water_level(terrain).filter(|&level| level > terrain.span().low && view.frozen.is_none());
        let Some(height) = level else { return Ok(()) };
        let corners = grid::CELL_TRIANGLES
            .map(|corners| corners.map(|corner| GridVertex { sample: corner * terrain.last(), height }));
        let quad = frame.recorder.write_discard(corners.as_flattened())?;
        let pipeline = self.pipelines.terrain(&GRID_GEOMETRY, frame.variant.for_any_path())?;
        let desc = frame.next_ground_pass(c"water");
        frame.recorder.render(&desc, |pass| {
            bind(pass, pipeline, &frame.shared)?;
            pass.bind_vertex_buffer(0, quad);
            pass.draw(0..quad.count() as u32);
            anyhow::Ok(())
        })?;
        frame.recorder.end_span("water");
        Ok(())
    }

    /// The frame's last pass. `squares` are those that the path drew with fewer than all samples.
    pub fn record(
        &mut self,
        frame: &mut Frame,
        terrain: &Heightmap,
        view: &View,
        squares: impl Iterator<Item = Square> + Clone,
    ) -> Result<()> {
        let variant = frame.variant.for_any_path();
        self.outline.vertices.clear();
        // A block with holes through it would show that it is hollow. Frozen culling shows the selection alone.
        if view.drawing.applies(Effect::Sides) && !variant.cuts_voids && view.frozen.is_none() {
            self.outline.trace(terrain, view.camera.eye, squares);
        }
        let sides = (!self.outline.vertices.is_empty())
            .then(|| frame.recorder.write_discard(&self.outline.vertices))
            .transpose()?;

        let (color, depth) = (Some(frame.next_color()), Some(frame.next_depth()));
        let desc = RenderingDesc { label: c"scenery", color, depth, resolve: frame.targets.resolve_target() };
        frame.recorder.render(&desc, |pass| {
            if let Some(sides) = sides {
                let pixels = Pixels::shaded(shaders::SIDES_FRAG, DepthTest::Nearest);
                bind(pass, self.pipelines.get(&SIDES, pixels, variant)?, &frame.shared)?;
                pass.bind_vertex_buffer(0, sides);
                pass.draw(0..sides.count() as u32);
            }
            let pixels = Pixels::shaded(shaders::SKY_FRAG, DepthTest::Background);
            bind(pass, self.pipelines.get(&SKY, pixels, variant)?, &frame.shared)?;
            pass.draw(0..3);
            Ok(())
        })
    }
}
