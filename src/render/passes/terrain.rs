//! The terrain pass, whose draws a [draw path](crate::render::paths) supplies.
//!
//! It is forward shading or, with the surface cache, a depth prepass that is shaded afterwards.

use anyhow::Result;

use crate::gpu::{DepthTest, Pipeline, Rendering, Use};
use crate::render::frame::{Frame, bind};
use crate::render::pipelines::{Geometry, Pixels, Recipe, variant::Variant};
use crate::render::shaders;
use crate::scene::Effect;

impl Frame<'_> {
    /// Records a pass that draws terrain. `draw` finds the pipeline for `geometry` and descriptor set 0 bound.
    ///
    /// A path may record any number of these: the first clears the depth buffer, and later ones add to it.
    pub fn terrain_pass<R>(
        &mut self,
        geometry: &Geometry,
        draw: impl FnOnce(&mut Rendering, &Pipeline) -> Result<R>,
    ) -> Result<R> {
        let desc = self.next_pass(c"terrain", ground_pixels(self.variant).writes_color, Use::DepthAttachment);
        let (pipeline, sets) = (&*self.path_pipelines.get(recipe(geometry, self.variant))?, [self.shared_set]);
        let result =
            self.recorder.render(&desc, |pass| bind(pass, pipeline, &sets).and_then(|()| draw(pass, pipeline)));
        self.recorder.end_span("terrain");
        result
    }

    /// Records a terrain pass as `parts` secondary command buffers, on as many threads. `draw` gets its part's number.
    pub fn terrain_pass_in_parallel(
        &mut self,
        geometry: &Geometry,
        parts: usize,
        draw: impl Fn(usize, &mut Rendering, &Pipeline) -> Result<()> + Sync,
    ) -> Result<()> {
        let desc = self.next_pass(c"terrain", ground_pixels(self.variant).writes_color, Use::DepthAttachment);
        let (pipeline, sets) = (&*self.path_pipelines.get(recipe(geometry, self.variant))?, [self.shared_set]);
        self.recorder.render_in_parallel(&desc, parts, |part, pass| {
            bind(pass, pipeline, &sets).and_then(|()| draw(part, pass, pipeline))
        })?;
        self.recorder.end_span("terrain");
        Ok(())
    }
}

/// The pipeline that draws ground with this geometry.
pub fn recipe(geometry: &Geometry, variant: Variant) -> Recipe {
    let pixels = ground_pixels(variant);
    Recipe::Graphics(*geometry, pixels, if pixels.writes_color { variant } else { variant.for_any_eye() })
}

/// Terrain and water leave only their depth if the surface cache is to shade them.
pub fn ground_pixels(variant: Variant) -> Pixels {
    let is_cached = variant.effects.has(Effect::SurfaceCache);
    let shader = if is_cached { shaders::DEPTH_FRAG } else { shaders::TERRAIN_FRAG };
    Pixels { shader, depth: DepthTest::Nearest, writes_color: !is_cached }
}
