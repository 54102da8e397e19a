//! Frames that never wait for the shader compiler, and pipelines that are compiled before a frame needs them.

use anyhow::Result;

use super::{PreparedPath, Renderer};
use crate::render::FrameStats;
use crate::render::pipelines::{StillCompiling, plan, variant::Variant};
use crate::scene::View;

impl Renderer {
    /// Draws as [`Self::draw`] does if the frame's pipelines are ready. If not, it has other threads compile them,
    /// leaves the last picture as it is, and returns `None`. Try again once nothing [is compiling](Self::is_compiling).
    pub fn try_draw(&mut self, path: &mut PreparedPath, view: &View) -> Result<Option<FrameStats>> {
        (self.pipelines.waits, path.pipelines.waits) = (false, false);
        let drawn = self.draw(path, view);
        (self.pipelines.waits, path.pipelines.waits) = (true, true);
        match drawn {
            Err(error) if error.is::<StillCompiling>() => Ok(None),
            drawn => drawn.map(Some),
        }
    }

    /// Whether other threads are still compiling pipelines for it, or for this path.
    pub fn is_compiling(&self, path: &PreparedPath) -> bool {
        self.pipelines.is_compiling() || path.pipelines.is_compiling()
    }

    /// Has other threads compile what the path's next frames may need with no warning: the pipelines for the other side
    /// of the water's surface and, if the user `may_paint`, those for the first paint.
    pub fn compile_ahead(&mut self, path: &mut PreparedPath, may_paint: bool) -> Result<()> {
        let Some(&now) = path.variants.last() else { return Ok(()) };
        let (dived, mut painted) = (Variant { is_under_water: now.has_water && !now.is_under_water, ..now }, now);
        painted.contents.has_paint |= may_paint;
        [painted, dived].into_iter().try_for_each(|next| plan::start(next, &mut self.pipelines, &mut path.pipelines))
    }
}
