//! The virtual texture's feedback pass: each pixel of ground marks its page in the page table.
//!
//! It is one triangle over the picture, and the depth test leaves the sky out. Traces and timings call it `request`.

use anyhow::Result;

use super::{Pages, Work};
use crate::gpu::{Barrier, Use};
use crate::render::frame::{Frame, bind};

/// Starts from an empty page table and, if every page `is_stale`, from an empty pool.
pub(super) fn record(frame: &mut Frame, pages: &Pages, start: &Work, is_stale: bool) -> Result<()> {
    // The frame before may still be at its passes.
    frame.recorder.barriers(&[Use::FragmentRead, Use::ComputeWrite].map(|from| Barrier::memory(from, Use::CopyTarget)));
    frame.recorder.clear_buffer(&pages.table);
    frame.recorder.update_buffer(&pages.pool.work.slice(), start);
    if is_stale {
        frame.recorder.clear_buffer(&pages.pool.slots.slice());
    }
    frame.recorder.barriers(&[Barrier::memory(Use::CopyTarget, Use::FragmentWrite)]);
    let desc = frame.next_pass(c"request", false, Use::DepthRead);
    frame
        .recorder
        .render(&desc, |pass| bind(pass, &pages.programs.feedback, &pages.pixel_sets).map(|()| pass.draw(0..3)))?;
    frame.recorder.end_span("request");
    Ok(())
}
