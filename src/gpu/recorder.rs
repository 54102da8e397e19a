//! The recorder: a command buffer, and the scratch space that lives exactly as long as one use of it.
//!
//! Its commands stand beside their concepts, in `barrier`, `transfer`, `rendering`, `draw`, `compute` and so on.

use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;

use super::buffer::BufferSlice;
use super::deletion::Recording;
use super::descriptors::DescriptorArena;
use super::device::Device;
use super::discard::DiscardArena;
use super::error::{During, Result};
use super::handle::Owned;
use super::timeline::{PresentSemaphores, Ticket};
use super::timestamps::Stopwatch;

/// A command buffer that is being recorded. Get one from a [`RecorderRing`](super::RecorderRing).
///
/// What a command asks of the GPU is the caller's to get right; see the [module](super). On the CPU's side, every
/// `vkCmd…` call is in order for the same three reasons. The ring lends a recorder only while it is recording.
/// `&mut self` keeps other threads off its pool. And each resource that a command names is borrowed for the call,
/// while the deletion queue keeps whatever is dropped later until this recording has run.
pub struct Recorder {
    pub(super) device: Arc<Device>,
    pub(super) commands: vk::CommandBuffer,
    pub(super) descriptors: DescriptorArena,
    pub(super) discard: DiscardArena,
    pub(super) recording: Option<Recording>,
    pub(super) stopwatch: Stopwatch,
    pub(super) pushed_bytes: u64,
    pub(super) last_submission: Ticket,
    pool: Owned<vk::CommandPool>,
    secondaries: Vec<Self>,
    secondaries_used: usize,
    /// For a secondary: its primary's recording.
    part_of: Option<Recording>,
}

impl Recorder {
    pub(super) fn new(device: &Arc<Device>, name: &str, level: vk::CommandBufferLevel) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(device.adapter().queue_family);
        // SAFETY: the device has a queue of this family.
        let pool = unsafe { device.raw.create_command_pool(&info, None) }.during("vkCreateCommandPool")?;
        let pool = Owned::new(device, pool, name);
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool.raw).level(level).command_buffer_count(1);
        // SAFETY: nothing else has the pool yet. The command buffer is freed with it.
        let commands = unsafe { device.raw.allocate_command_buffers(&info) }.during("vkAllocateCommandBuffers")?[0];
        device.set_name(commands, name);
        Ok(Self {
            device: device.clone(),
            commands,
            descriptors: DescriptorArena::default(),
            discard: DiscardArena::default(),
            recording: None,
            stopwatch: Stopwatch::default(),
            pushed_bytes: 0,
            pool,
            secondaries: Vec::new(),
            secondaries_used: 0,
            part_of: None,
            last_submission: Ticket::default(),
        })
    }

    /// Groups what `record` records under a name, for debuggers and validation messages.
    pub fn labelled<R>(&mut self, label: &CStr, record: impl FnOnce(&mut Self) -> R) -> R {
        if let Some(debug_utils) = &self.device.debug_utils {
            let label = vk::DebugUtilsLabelEXT::default().label_name(label);
            // SAFETY: see `Recorder`.
            unsafe { debug_utils.cmd_begin_debug_utils_label(self.commands, &label) };
        }
        let result = record(self);
        if let Some(debug_utils) = &self.device.debug_utils {
            // SAFETY: see `Recorder`; the label was begun above.
            unsafe { debug_utils.cmd_end_debug_utils_label(self.commands) };
        }
        result
    }

    /// The bytes that this recording has handed to the GPU: discard locks and push constants.
    pub fn uploaded_bytes(&self) -> u64 {
        let secondaries = self.secondaries[..self.secondaries_used].iter().map(Self::uploaded_bytes);
        self.discard.locked_bytes + self.pushed_bytes + secondaries.sum::<u64>()
    }

    /// Waits for this recorder's previous submission, recycles all that it used, and starts anew.
    pub(super) fn begin(&mut self) -> Result<()> {
        self.device.wait(self.last_submission)?;
        // SAFETY: the wait shows that the GPU has finished with it.
        unsafe {
            self.restart(&vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT))?
        };
        self.recording = Some(self.device.deletion.lock().begin_recording());
        Ok(())
    }

    /// # Safety
    /// The GPU must have finished with the command buffer and its descriptor sets.
    pub(super) unsafe fn restart(&mut self, info: &vk::CommandBufferBeginInfo) -> Result<()> {
        (self.pushed_bytes, self.secondaries_used, self.stopwatch.is_running) = (0, 0, false);
        self.discard.reset();
        // SAFETY: the caller's promise.
        unsafe {
            self.device.raw.reset_command_pool(self.pool.raw, Default::default()).during("vkResetCommandPool")?;
            self.descriptors.reset()?;
            self.device.raw.begin_command_buffer(self.commands, info).during("vkBeginCommandBuffer")
        }
    }

    /// Secondary recorders that this recording has not used yet. Each has its own pools, which no two threads may share.
    pub(super) fn take_secondaries(&mut self, count: usize) -> Result<&mut [Self]> {
        let taken = self.secondaries_used..self.secondaries_used + count;
        while self.secondaries.len() < taken.end {
            let name = format!("secondary {}", self.secondaries.len());
            self.secondaries.push(Self::new(&self.device, &name, vk::CommandBufferLevel::SECONDARY)?);
        }
        self.secondaries_used = taken.end;
        self.secondaries[taken.clone()].iter_mut().for_each(|secondary| secondary.part_of = self.recording);
        Ok(&mut self.secondaries[taken])
    }

    pub(super) fn submit(&mut self, present: Option<PresentSemaphores>) -> Result<Ticket> {
        // SAFETY: the ring submits only a recorder that is recording, and the recording ends only afterwards.
        let submitted = unsafe {
            (self.device.raw.end_command_buffer(self.commands).during("vkEndCommandBuffer"))
                .and_then(|()| self.device.submit(self.commands, present))
        };
        self.end_recording();
        self.last_submission = submitted?;
        Ok(self.last_submission)
    }

    pub(super) fn end_recording(&mut self) {
        if let Some(recording) = self.recording.take() {
            self.device.deletion.lock().end_recording(recording);
        }
    }

    /// The buffer behind a slice, for a command.
    pub(super) fn buffer_of<T>(&self, slice: &BufferSlice<T>) -> vk::Buffer {
        let is_usable = slice.only_in.is_none() || slice.only_in == self.recording.or(self.part_of);
        assert!(is_usable, "space from `lock_discard` was kept beyond its recording");
        slice.buffer
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.end_recording();
    }
}
