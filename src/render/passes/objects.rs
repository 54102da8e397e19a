//! The object pass: meshes of the caller's own, among the terrain and in its linear light.

use anyhow::Result;

use crate::gpu::{DepthTest, Pipeline, Rendering, Shader, Use};
use crate::render::frame::Frame;
use crate::render::pipelines::{Geometry, Pixels, Recipe};

impl Frame<'_> {
    /// Records a pass of opaque objects, for [`Renderer::draw_with`](crate::render::Renderer::draw_with).
    ///
    /// `fragment` writes linear light. `draw` finds the pipeline and descriptor set 0 bound. The pipeline is kept
    /// under the names of the geometry and the shader. Back faces, whose corners run clockwise, are culled.
    pub fn object_pass<R>(
        &mut self,
        geometry: &Geometry,
        fragment: Shader<'static>,
        draw: impl FnOnce(&mut Rendering, &Pipeline) -> Result<R>,
    ) -> Result<R> {
        let desc = self.next_pass(c"objects", true, Use::DepthAttachment);
        let recipe = Recipe::for_any_path(geometry, Pixels::shaded(fragment, DepthTest::Nearest), self.variant);
        let result = self.render(&desc, recipe, draw);
        self.recorder.end_span("objects");
        result
    }
}
