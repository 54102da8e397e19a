//! The resolve step, from linear light to the picture: tone mapping, dither, and the average of MSAA samples.
//!
//! It is a pass only where the light was kept linear. Otherwise each shader has done it already, with the same function
//! from `shaders/include/light/tone_mapping.glsl`, and only the last barrier is left.

use anyhow::Result;

use crate::gpu::{Barrier, DepthTest, Descriptor, Load, RenderingDesc, Sampler, Use, vk};
use crate::render::frame::{Frame, targets::Targets};
use crate::render::pipelines::{Geometry, Pixels, Recipe};
use crate::render::shaders;
use crate::scene::{Effects, Shading};

static GEOMETRY: Geometry = Geometry {
    own_set: &[vk::DescriptorType::COMBINED_IMAGE_SAMPLER],
    ..Geometry::new("resolve", &[shaders::FULLSCREEN_VERT])
};

/// Any sampler will do, since texels are fetched.
pub fn record(frame: &mut Frame, sampler: &Sampler) -> Result<()> {
    let Targets { color, depth, resolve, is_hosts, .. } = frame.targets;
    if let Some(picture) = resolve.filter(|picture| picture.format() != color.format()) {
        let shader = if frame.variant.formats.samples > 1 { shaders::RESOLVE_MSAA_FRAG } else { shaders::RESOLVE_FRAG };
        // These two views show plain values.
        if matches!(frame.variant.shading, Shading::Normals | Shading::Weights) {
            frame.variant.effects = Effects::default();
        }
        (frame.variant.formats.color, frame.variant.formats.samples) = (picture.format(), 1);
        frame.recorder.barriers(&[
            Barrier::image(color, Use::ColorAttachment, Use::FragmentRead),
            Barrier::discard(picture, Use::FragmentRead, Use::ColorAttachment),
        ]);
        let desc =
            RenderingDesc { label: c"resolve", color: Some((picture, Load::DontCare)), depth: None, resolve: None };
        let recipe = Recipe::for_any_path(&GEOMETRY, Pixels::shaded(shader, DepthTest::None), frame.variant);
        frame.render(&desc, recipe, |pass, pipeline| {
            Ok(pass.bind_descriptors(pipeline, 1, &[Descriptor::Texture(color, sampler)]).map(|()| pass.draw(0..3))?)
        })?;
        frame.recorder.end_span("resolve");
    }
    if is_hosts {
        // So that the host can go on drawing, with no barrier of its own.
        frame.recorder.barriers(&[
            Barrier::image(color, Use::ColorAttachment, Use::ColorAttachment),
            Barrier::image(depth, Use::DepthAttachment, Use::DepthAttachment),
        ]);
    } else {
        frame.recorder.image_barrier(resolve.unwrap_or(color), Use::ColorAttachment, Use::FragmentRead);
    }
    Ok(())
}
