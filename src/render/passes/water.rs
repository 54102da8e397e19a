//! The water pass: one level rectangle over the whole map.
//!
//! The terrain's own shaders colour it, from the heights under it. Where a coarse triangle pokes through or sinks below,
//! both show the same colour, so the shore stays where the samples put it.

use anyhow::Result;

use super::terrain::{self, ground_pixels};
use crate::gpu::Use;
use crate::render::frame::Frame;
use crate::render::paths::shared::grid_mesh::{GEOMETRY, GridVertex};
use crate::render::pipelines::{Geometry, Recipe, variant::Variant};
use crate::terrain::grid;

/// `None` if there is no water.
pub fn recipe(variant: Variant) -> Option<Recipe> {
    variant.has_water.then(|| terrain::recipe(&Geometry { name: "water", ..GEOMETRY }, variant.for_any_path()))
}

pub fn record(frame: &mut Frame) -> Result<()> {
    let Frame { terrain, view, .. } = *frame;
    let level = view.water_level(terrain).filter(|&level| level > terrain.span().low && view.frozen.is_none());
    let Some((height, recipe)) = level.zip(recipe(frame.variant)) else { return Ok(()) };
    let corners = grid::CELL_TRIANGLES
        .map(|corners| corners.map(|corner| GridVertex { sample: corner * terrain.last(), height }));
    let quad = frame.recorder.write_discard(corners.as_flattened())?;
    let desc = frame.next_pass(c"water", ground_pixels(frame.variant).writes_color, Use::DepthAttachment);
    frame.render(&desc, recipe, |pass, _| {
        pass.bind_vertex_buffer(0, quad);
        pass.draw(0..quad.count() as u32);
        Ok(())
    })?;
    frame.recorder.end_span("water");
    Ok(())
}
