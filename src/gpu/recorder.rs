//! The recorder: a command buffer, and the scratch space that lives exactly as long as one use of it.
//!
//! Its commands stand beside their concepts, in `barrier`, `transfer`, `rendering` and `discard`.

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
    pool: Owned<vk::CommandPool>,
    last_submission: Ticket,
}

impl Recorder {
    pub(super) fn new(device: &Arc<Device>, name: &str) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(device.adapter().queue_family);
        // SAFETY: the device has a queue of this family.
        let pool = unsafe { device.raw.create_command_pool(&info, None) }.during("vkCreateCommandPool")?;
        let pool = Owned::new(device, pool, name);
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool.raw).command_buffer_count(1);
        // SAFETY: nothing else has the pool yet. The command buffer is freed with it.
        let commands = unsafe { device.raw.allocate_command_buffers(&info) }.during("vkAllocateCommandBuffers")?[0];
        device.set_name(commands, name);
        Ok(Self {
            device: device.clone(),
            commands,
            descriptors: DescriptorArena::default(),
            discard: DiscardArena::default(),
            recording: None,
            pool,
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

    /// Waits for this recorder's previous submission, recycles all that it used, and starts anew.
    pub(super) fn begin(&mut self) -> Result<()> {
        self.device.wait(self.last_submission)?;
        let device = &self.device.raw;
        // SAFETY: the wait shows that the GPU has finished with the command buffer and its descriptor sets.
        unsafe {
            device.reset_command_pool(self.pool.raw, Default::default()).during("vkResetCommandPool")?;
            self.descriptors.reset()?;
            let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
            device.begin_command_buffer(self.commands, &info).during("vkBeginCommandBuffer")?;
        }
        self.discard.reset();
        self.recording = Some(self.device.deletion.lock().begin_recording());
        Ok(())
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
        let is_usable = slice.only_in.is_none() || slice.only_in == self.recording;
        assert!(is_usable, "space from `lock_discard` was kept beyond its recording");
        slice.buffer
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.end_recording();
    }
}
