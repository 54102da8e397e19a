//! What a draw path is given to record one frame with.

use std::ffi::CStr;

use anyhow::Result;

use super::pipelines::{Geometry, Pipelines, SHARED_SET, Variant};
use super::targets::Targets;
use crate::gpu::{Descriptor, Image, Load, Pipeline, Recorder, Rendering, RenderingDesc, Use};
use crate::scene::Effect;
use crate::terrain::{Frustum, Patch, Quadtree};

/// One frame, as a draw path sees it.
pub struct Frame<'a> {
    /// For work outside a pass, and for data that changes every frame.
    pub recorder: &'a mut Recorder,
    /// What the camera sees.
    pub frustum: &'a Frustum,
    /// The patches, from front to back. Only a path that draws the level-of-detail surface gets any.
    pub patches: &'a [Patch],
    /// The tree that they come from.
    pub quadtree: Option<&'a Quadtree>,
    /// How many of them are in sight: all, unless the path [culls for itself](super::paths::DrawPath::culls_patches).
    pub patches_in_sight: usize,
    pub(super) shared: [Descriptor<'a>; SHARED_SET.len()],
    pub(super) pipelines: &'a mut Pipelines,
    pub(super) variant: Variant,
    pub(super) targets: &'a Targets,
    /// Whether a pass has had each of the targets yet.
    pub(super) has_depth: bool,
    pub(super) has_color: bool,
}

impl<'a> Frame<'a> {
    /// Records a pass that draws terrain. `draw` finds the pipeline for `geometry` and descriptor set 0 bound.
    ///
    /// A path may record any number of these: the first clears the depth buffer, and later ones add to it.
    pub fn terrain_pass<R>(
        &mut self,
        geometry: &Geometry,
        draw: impl FnOnce(&mut Rendering, &Pipeline) -> Result<R>,
    ) -> Result<R> {
        let desc = self.next_ground_pass(c"terrain");
        let pipeline = self.pipelines.terrain(geometry, self.variant)?;
        let result =
            self.recorder.render(&desc, |pass| bind(pass, pipeline, &self.shared).and_then(|()| draw(pass, pipeline)));
        self.recorder.end_span("terrain");
        result
    }

    /// The same, as `parts` secondary command buffers that are recorded at once. `draw` gets its part's number.
    pub fn terrain_pass_in_parallel(
        &mut self,
        geometry: &Geometry,
        parts: usize,
        draw: impl Fn(usize, &mut Rendering, &Pipeline) -> Result<()> + Sync,
    ) -> Result<()> {
        let desc = self.next_ground_pass(c"terrain");
        let (pipeline, shared) = (self.pipelines.terrain(geometry, self.variant)?, &self.shared);
        self.recorder.render_in_parallel(&desc, parts, |part, pass| {
            bind(pass, pipeline, shared).and_then(|()| draw(part, pass, pipeline))
        })?;
        self.recorder.end_span("terrain");
        Ok(())
    }

    /// The block of `shaders/include/frame.glsl`, for a pipeline of the path's own.
    pub fn uniforms(&self) -> Descriptor<'a> {
        self.shared[0]
    }

    /// For terrain or water, which leave only their depth if the surface cache is to shade them.
    pub(super) fn next_ground_pass(&mut self, label: &'a CStr) -> RenderingDesc<'a> {
        let color = (!self.variant.effects.has(Effect::SurfaceCache)).then(|| self.next_color());
        RenderingDesc { label, color, depth: Some(self.next_depth()), resolve: None }
    }

    /// Makes the picture ready for another pass, after the previous frame's or this frame's own.
    pub(super) fn next_color(&mut self) -> (&'a Image, Load) {
        let color = self.targets.drawn_to();
        if std::mem::replace(&mut self.has_color, true) {
            self.recorder.image_barrier(color, Use::ColorAttachment, Use::ColorAttachment);
            return (color, Load::Keep);
        }
        self.recorder.discard_barrier(&self.targets.color, Use::FragmentRead, Use::ColorAttachment);
        if self.targets.samples > 1 {
            self.recorder.discard_barrier(color, Use::ColorAttachment, Use::ColorAttachment);
        }
        // The sky fills whatever the terrain leaves.
        (color, Load::DontCare)
    }

    /// The same for the depth buffer.
    pub(super) fn next_depth(&mut self) -> (&'a Image, Load) {
        let depth = &self.targets.depth;
        if std::mem::replace(&mut self.has_depth, true) {
            self.recorder.image_barrier(depth, Use::DepthAttachment, Use::DepthAttachment);
            return (depth, Load::Keep);
        }
        self.recorder.discard_barrier(depth, Use::DepthAttachment, Use::DepthAttachment);
        (depth, Load::Clear)
    }
}

/// Binds a pipeline, and descriptor set 0.
pub(super) fn bind(pass: &mut Rendering, pipeline: &Pipeline, shared: &[Descriptor]) -> Result<()> {
    pass.bind_pipeline(pipeline);
    Ok(pass.bind_descriptors(pipeline, 0, shared)?)
}
