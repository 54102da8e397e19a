//! Deferred shading from the virtual texture: each pixel of ground is shaded once, from its depth and its page.

use std::mem::offset_of;

use anyhow::Result;

use super::{Pages, Work};
use crate::gpu::Use;
use crate::render::frame::{Frame, bind};

/// The second draw does without pages, for a frame that has run out of them. The GPU has left one of the two empty.
pub(super) fn record(frame: &mut Frame, Pages { pool, programs, pixel_sets, .. }: &Pages) -> Result<()> {
    let draws = [(&programs.from_cache, offset_of!(Work, from_cache)), (&programs.direct, offset_of!(Work, direct))];
    let desc = frame.next_pass(c"shade", true, Use::DepthRead);
    frame.recorder.render(&desc, |pass| {
        draws.into_iter().try_for_each(|(pipeline, draw)| {
            bind(pass, pipeline, pixel_sets).map(|()| pass.draw_indirect(pool.work.slice().field(draw)))
        })
    })?;
    frame.recorder.end_span("shade");
    Ok(())
}
