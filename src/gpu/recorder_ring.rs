//! Frames in flight: recorders used in turn, so that the CPU fills one while the GPU runs another.

use std::sync::Arc;

use ash::vk;

use super::device::Device;
use super::error::{Error, Result};
use super::recorder::Recorder;
use super::timeline::{PresentSemaphores, Ticket};

/// How many frames may be recorded or running at once.
pub const FRAMES_IN_FLIGHT: usize = 2;

/// [`FRAMES_IN_FLIGHT`] recorders. Taking one that is still running waits for it, which paces the CPU.
pub struct RecorderRing {
    recorders: Vec<Recorder>,
    pub(super) turn: usize,
}

impl RecorderRing {
    /// Creates the recorders. The name is for traces and debuggers.
    pub fn new(device: &Arc<Device>, name: &str) -> Result<Self> {
        let recorders = (0..FRAMES_IN_FLIGHT).map(|_| Recorder::new(device, name, vk::CommandBufferLevel::PRIMARY));
        Ok(Self { recorders: recorders.collect::<Result<_>>()?, turn: 0 })
    }

    /// An empty recorder. Commands that were recorded and never submitted, as after an error, are dropped.
    pub fn begin(&mut self) -> Result<&mut Recorder> {
        self.recorders[self.turn].end_recording();
        self.resume()
    }

    /// The recorder that is open, or an empty one.
    pub fn resume(&mut self) -> Result<&mut Recorder> {
        if !self.is_recording() {
            self.recorders[self.turn].begin()?;
        }
        Ok(&mut self.recorders[self.turn])
    }

    pub(super) fn is_recording(&self) -> bool {
        self.recorders[self.turn].recording.is_some()
    }

    /// Submits what was recorded, without waiting, and moves on to the next recorder.
    pub fn submit(&mut self) -> Result<Ticket> {
        self.submit_with(None)
    }

    /// Waits for a submission, and gives the name and milliseconds of each [span](Recorder::end_span) that it timed.
    pub fn spans(&self, ticket: Ticket) -> Result<Vec<(&'static str, f64)>> {
        let recorder =
            self.recorders.iter().find(|recorder| recorder.last_submission == ticket && recorder.recording.is_none());
        let recorder =
            recorder.ok_or_else(|| Error::Misuse("that submission's recorder has been used again".into()))?;
        recorder.device.wait(ticket)?;
        recorder.read_spans()
    }

    pub(super) fn submit_with(&mut self, present: Option<PresentSemaphores>) -> Result<Ticket> {
        let ticket = self.resume()?.submit(present)?;
        self.turn = (self.turn + 1) % self.recorders.len();
        Ok(ticket)
    }
}
