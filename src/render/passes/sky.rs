//! The sky pass: one triangle on the far plane. It comes after all that can hide it, so it costs nothing there.

use anyhow::Result;

use crate::gpu::{DepthTest, RenderingDesc, Use};
use crate::render::frame::Frame;
use crate::render::pipelines::{Geometry, Pixels, Recipe, variant::Variant};
use crate::render::shaders;

static GEOMETRY: Geometry = Geometry::new("sky", &[shaders::FULLSCREEN_VERT]);

pub fn recipe(variant: Variant) -> Recipe {
    Recipe::for_any_path(&GEOMETRY, Pixels::shaded(shaders::SKY_FRAG, DepthTest::Background), variant)
}

pub fn record(frame: &mut Frame) -> Result<()> {
    // Samples that are tone mapped already are averaged as this pass ends, and so need never be stored.
    let resolve = frame.targets.resolve.filter(|picture| picture.format() == frame.targets.color.format());
    if let Some(picture) = resolve {
        frame.recorder.discard_barrier(picture, Use::FragmentRead, Use::ColorAttachment);
    }
    let desc = RenderingDesc { resolve, ..frame.next_pass(c"sky", true, Use::DepthAttachment) };
    frame.render(&desc, recipe(frame.variant), |pass, _| {
        pass.draw(0..3);
        Ok(())
    })?;
    frame.recorder.end_span("scenery");
    Ok(())
}
