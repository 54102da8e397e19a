//! What a frame reports of itself.

use std::time::Duration;

use crate::gpu::TimelineValue;
use crate::scene::View;
use crate::terrain::Residency;

/// What a frame held, and what it cost the CPU.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameStats {
    /// Terrain triangles submitted.
    pub triangles: u64,
    /// Terrain draw calls.
    pub draws: u32,
    /// The bound that the frame met, in pixels.
    pub pixel_error: f64,
    /// Uniforms, patches, indirect draws and push constants.
    pub uploaded_bytes: u64,
    /// For a streamed terrain: how its tiles stand.
    pub residency: Option<Residency>,
    /// Whether it went through the surface cache.
    pub is_cached: bool,
    /// The CPU's time to choose the triangles.
    pub select: Duration,
    /// Recording the commands, not counting the wait for a free recorder.
    pub record: Duration,
    /// Ending the command buffer and submitting it.
    pub submit: Duration,
    /// The frame's submission, to [wait](crate::gpu::Device::wait) for. It says nothing of a frame that a host submits.
    pub ticket: TimelineValue,
}

impl FrameStats {
    /// What the memory budget has cost a frame of this view, if anything.
    pub fn shortfall(&self, view: &View) -> Option<String> {
        let Residency { capacity, wanted, .. } = self.residency.filter(|it| it.wanted > it.capacity)?;
        let (asked, met) = (view.drawing.pixel_error, self.pixel_error);
        let cost = match met {
            _ if met <= asked => "the pixel bound holds, but some light is blurred".into(),
            f64::INFINITY => format!("the bound of {asked} px does not hold"),
            _ => format!("the bound that holds is {met:.1} px, not {asked}"),
        };
        Some(format!(
            "the view needs {wanted} tiles or more and the pool has {capacity}, so {cost}; raise --memory-budget"
        ))
    }
}
