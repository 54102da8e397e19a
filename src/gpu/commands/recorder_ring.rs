//! Frames in flight: recorders used in turn, so that the CPU fills one while the GPU runs another.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ash::vk;

use crate::gpu::commands::recorder::Recorder;
use crate::gpu::commands::timeline::{PresentSemaphores, TimelineValue};
use crate::gpu::device::Device;
use crate::gpu::device::host::HostCommands;
use crate::gpu::error::{Error, Result};

/// How many frames may be recorded or running at once.
pub const FRAMES_IN_FLIGHT: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::gpu) struct RingId(u64);

/// [`FRAMES_IN_FLIGHT`] recorders. Taking one that is still running waits for it, which paces the CPU.
pub struct RecorderRing {
    id: RingId,
    recorders: Vec<Recorder>,
    pub(in crate::gpu) turn: usize,
}

impl RecorderRing {
    /// Creates the recorders. The name is for traces and debuggers.
    pub fn new(device: &Arc<Device>, name: &str) -> Result<Self> {
        static RINGS: AtomicU64 = AtomicU64::new(0);
        let id = RingId(RINGS.fetch_add(1, Ordering::Relaxed));
        let recorders = (0..FRAMES_IN_FLIGHT).map(|_| Recorder::new(device, name, vk::CommandBufferLevel::PRIMARY));
        let mut recorders: Vec<_> = recorders.collect::<Result<_>>()?;
        recorders.iter_mut().for_each(|recorder| recorder.ring = Some(id));
        Ok(Self { id, recorders, turn: 0 })
    }

    /// An empty recorder. Commands that were recorded and never submitted, as after an error, are dropped.
    pub fn begin(&mut self) -> Result<&mut Recorder> {
        self.host_has_submitted()?;
        self.recorders[self.turn].end_recording();
        self.resume()
    }

    /// A recorder whose commands go into a host program's command buffer, which the host submits.
    pub fn begin_in(&mut self, commands: HostCommands) -> Result<&mut Recorder> {
        self.begin()?.host_commands = Some(commands.0);
        self.resume()
    }

    /// Signals the timeline behind a host's submission, if one is outstanding. Until then, nothing that is dropped is freed.
    pub fn host_has_submitted(&mut self) -> Result<()> {
        self.recorders[self.turn].host_commands.map_or(Ok(()), |_| self.submit().map(drop))
    }

    /// The recorder that is open, or an empty one.
    pub fn resume(&mut self) -> Result<&mut Recorder> {
        if !self.is_recording() {
            self.recorders[self.turn].begin()?;
        }
        Ok(&mut self.recorders[self.turn])
    }

    pub(in crate::gpu) fn is_recording(&self) -> bool {
        self.recorders[self.turn].recording.is_some()
    }

    /// `vkQueueSubmit2`: submits what was recorded, without waiting, and moves on to the next recorder.
    #[doc(alias = "vkQueueSubmit2")]
    pub fn submit(&mut self) -> Result<TimelineValue> {
        self.submit_with(None)
    }

    /// Waits for a submission, and gives the name and milliseconds of each [span](Recorder::end_span) that it timed.
    /// There are none if the driver has lost one of its timestamps.
    pub fn spans(&self, value: TimelineValue) -> Result<Vec<(&'static str, f64)>> {
        let recorder =
            self.recorders.iter().find(|recorder| recorder.last_submission == value && recorder.recording.is_none());
        let recorder =
            recorder.ok_or_else(|| Error::Misuse("that submission's recorder has been used again".into()))?;
        recorder.device.wait(value)?;
        recorder.read_spans()
    }

    pub(in crate::gpu) fn submit_with(&mut self, present: Option<PresentSemaphores>) -> Result<TimelineValue> {
        // `mem::swap` can move a lent recorder, whose commands may name staging space or a swapchain's image. Only its
        // own ring's owner keeps those for it.
        if self.recorders[self.turn].ring != Some(self.id) {
            return Err(Error::Misuse("a recorder was moved to another ring".into()));
        }
        let value = self.resume()?.submit(present)?;
        self.turn = (self.turn + 1) % self.recorders.len();
        Ok(value)
    }
}
