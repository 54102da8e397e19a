//! One frame while it is recorded: what its passes, and a draw path, are given.

pub mod camera;
mod near_plane;
pub mod stats;
pub mod targets;
pub mod uniforms;

use std::ffi::CStr;

use anyhow::Result;

use super::passes::select::Candidate;
use super::pipelines::{Pipelines, Recipe, variant::Variant};
use crate::gpu::{Barrier, BufferSlice, DescriptorSet, Load, Pipeline, Recorder, Rendering, RenderingDesc, Use};
use crate::scene::View;
use crate::terrain::{Frustum, Heightmap, Patch};
use targets::Targets;

/// One frame, as a draw path sees it.
pub struct Frame<'a> {
    /// For work outside a pass, and for data that changes every frame.
    pub recorder: &'a mut Recorder,
    /// What the camera sees.
    pub frustum: &'a Frustum,
    /// The selected patches, from front to back. Only a path that draws the level-of-detail surface gets any.
    pub patches: &'a [Patch],
    /// The selected patches with their boxes, on the GPU, for a path that [culls there](super::paths::DrawPath::culls_patches).
    pub patch_buffer: Option<BufferSlice<'static, Candidate>>,
    /// How many of the patches are in sight: all, unless the path culls for itself.
    pub patches_in_sight: usize,
    /// Descriptor set 0, for a compute pipeline of the path's own.
    pub shared_set: DescriptorSet,
    pub(crate) terrain: &'a Heightmap,
    pub(crate) view: &'a View,
    pub(crate) variant: Variant,
    pub(crate) targets: Targets<'a>,
    pub(crate) path_pipelines: &'a mut Pipelines,
    /// The pipelines that serve every path.
    pub(crate) pipelines: &'a mut Pipelines,
    /// The depth buffer's use in the last pass, if there has been one.
    pub(crate) depth_use: Option<Use>,
    /// Whether a pass has drawn colours yet.
    pub(crate) has_color: bool,
}

impl<'a> Frame<'a> {
    /// Records the barriers that a pass needs, after the pass before it or the frame before, and gives its attachments.
    pub(crate) fn next_pass(&mut self, label: &'a CStr, writes_color: bool, depth_use: Use) -> RenderingDesc<'a> {
        let targets @ Targets { color, depth, .. } = self.targets;
        let clear = if targets.reversed_z { Load::Clear } else { Load::ClearDepthToOne };
        let (depth_barrier, depth_load) = match self.depth_use.replace(depth_use) {
            None => (Barrier::discard(depth, targets.last_use(depth), depth_use), clear),
            Some(last) if depth_use == Use::DepthRead => (Barrier::image(depth, last, depth_use), Load::ReadOnly),
            Some(last) => (Barrier::image(depth, last, depth_use), Load::Keep),
        };
        let (color_barrier, color_load) = match self.has_color {
            true => (Barrier::image(color, Use::ColorAttachment, Use::ColorAttachment), Load::Keep),
            // The sky fills whatever the terrain leaves, so nothing needs clearing.
            false => (Barrier::discard(color, targets.last_use(color), Use::ColorAttachment), Load::DontCare),
        };
        self.has_color |= writes_color;
        self.recorder.barriers(&[depth_barrier, color_barrier][..1 + usize::from(writes_color)]);
        RenderingDesc {
            label,
            color: writes_color.then_some((color, color_load)),
            depth: Some((depth, depth_load)),
            resolve: None,
        }
    }

    /// Records a pass with one pipeline that serves every path. `draw` finds it and descriptor set 0 bound.
    pub(crate) fn render<R>(
        &mut self,
        desc: &RenderingDesc,
        recipe: Recipe,
        draw: impl FnOnce(&mut Rendering, &Pipeline) -> Result<R>,
    ) -> Result<R> {
        let pipeline = &*self.pipelines.get(recipe)?;
        self.recorder.render(desc, |pass| bind(pass, pipeline, &[self.shared_set]).and_then(|()| draw(pass, pipeline)))
    }
}

/// Binds a pipeline, and descriptor sets from set 0 on.
pub(crate) fn bind(pass: &mut Rendering, pipeline: &Pipeline, sets: &[DescriptorSet]) -> Result<()> {
    pass.bind_pipeline(pipeline);
    Ok((0..).zip(sets).try_for_each(|(number, &set)| pass.bind_set(pipeline, number, set))?)
}
