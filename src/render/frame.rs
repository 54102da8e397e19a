//! What a draw path is given to record one frame with.

use std::ffi::CStr;

use anyhow::Result;

use super::pipelines::{Geometry, Pipelines, SHARED_SET, Variant};
use super::targets::Targets;
use crate::gpu::{Descriptor, Load, Recorder, Rendering, RenderingDesc, Use};
use crate::terrain::Patch;

/// One frame, as a draw path sees it.
pub struct Frame<'a> {
    /// For work outside a pass, and for data that changes every frame.
    pub recorder: &'a mut Recorder,
    /// The patches in sight, from front to back. Only a path that draws the level-of-detail surface gets any.
    pub patches: &'a [Patch],
    pub(super) shared: [Descriptor<'a>; SHARED_SET.len()],
    pub(super) pipelines: &'a mut Pipelines,
    pub(super) variant: Variant,
    pub(super) targets: &'a Targets,
    pub(super) has_drawn: bool,
}

impl Frame<'_> {
    /// Records a pass that draws terrain. `draw` finds the pipeline for `geometry` and descriptor set 0 bound.
    ///
    /// A path may record any number of these: the first clears the depth buffer, and later ones add to it.
    pub fn terrain_pass(&mut self, geometry: &Geometry, draw: impl FnOnce(&mut Rendering) -> Result<()>) -> Result<()> {
        let targets = self.targets;
        let desc = self.next_pass(targets, c"terrain");
        let pipeline = self.pipelines.get(geometry, self.variant)?;
        self.recorder.render(&desc, |pass| {
            pass.bind_pipeline(pipeline);
            pass.bind_descriptors(pipeline, 0, &self.shared)?;
            draw(pass)
        })
    }

    /// Makes the targets ready for another pass, after the previous frame's or this frame's own.
    pub(super) fn next_pass<'t>(&mut self, targets: &'t Targets, label: &'t CStr) -> RenderingDesc<'t> {
        let Targets { color, depth } = targets;
        let (color_load, depth_load) = if std::mem::replace(&mut self.has_drawn, true) {
            self.recorder.image_barrier(color, Use::ColorAttachment, Use::ColorAttachment);
            self.recorder.image_barrier(depth, Use::DepthAttachment, Use::DepthAttachment);
            (Load::Keep, Load::Keep)
        } else {
            self.recorder.discard_barrier(color, Use::FragmentRead, Use::ColorAttachment);
            self.recorder.discard_barrier(depth, Use::DepthAttachment, Use::DepthAttachment);
            // The sky fills whatever the terrain leaves.
            (Load::DontCare, Load::Clear)
        };
        RenderingDesc { label, color: (color, color_load), depth: Some((depth, depth_load)) }
    }
}
