//! The recorder: a command buffer, and the scratch space that lives exactly as long as one use of it.
//!
//! Its commands stand beside their concepts, in `barrier`, `transfer`, `rendering`, `draw`, `compute` and so on.

use std::ffi::CStr;
use std::sync::Arc;

use ash::vk;

use crate::gpu::commands::recorder_ring::RingId;
use crate::gpu::commands::timeline::{PresentSemaphores, TimelineValue};
use crate::gpu::commands::timestamps::Stopwatch;
use crate::gpu::device::Device;
use crate::gpu::error::{During, Error, Result};
use crate::gpu::locks::discard::DiscardArena;
use crate::gpu::pipelines::descriptors::DescriptorArena;
use crate::gpu::resources::buffer::BufferSlice;
use crate::gpu::resources::deletion::Recording;
use crate::gpu::resources::handle::Owned;
use crate::gpu::resources::image::Image;
use crate::gpu::trace::{Event, Line};

/// A command buffer that is being recorded. Get one from a [`RecorderRing`](crate::gpu::RecorderRing).
///
/// What a command asks of the GPU is the caller's to get right; see the [module](crate::gpu). On the CPU's side, every
/// `vkCmd…` call is in order for the same three reasons. The ring lends a recorder only while it is recording.
/// `&mut self` keeps other threads off its pool. And each resource that a command names is borrowed for the call,
/// while the deletion queue keeps whatever is dropped later until this recording has run.
pub struct Recorder {
    pub(in crate::gpu) device: Arc<Device>,
    /// For a primary: the ring that alone may submit it.
    pub(in crate::gpu) ring: Option<RingId>,
    pub(in crate::gpu) descriptors: DescriptorArena,
    pub(in crate::gpu) discard: DiscardArena,
    pub(in crate::gpu) recording: Option<Recording>,
    pub(in crate::gpu) stopwatch: Stopwatch,
    pub(in crate::gpu) pushed_bytes: u64,
    pub(in crate::gpu) last_submission: TimelineValue,
    /// Each has its own pools, which no two threads may share. This recording has used the first so many.
    pub(in crate::gpu) secondaries: Vec<Self>,
    pub(in crate::gpu) secondaries_used: usize,
    /// For a secondary: its primary's recording.
    pub(in crate::gpu) part_of: Option<Recording>,
    /// Only [`Self::command`] hands it out.
    commands: vk::CommandBuffer,
    /// A host's command buffer, which takes this recording's commands. The recorder's own is then submitted empty, after
    /// the host's, so that the timeline shows when the host's has run.
    pub(in crate::gpu) host_commands: Option<vk::CommandBuffer>,
    /// This recording's, if the device is traced.
    events: Vec<Event>,
    pool: Owned<vk::CommandPool>,
}

impl Recorder {
    pub(in crate::gpu) fn new(device: &Arc<Device>, name: &str, level: vk::CommandBufferLevel) -> Result<Self> {
        if device.timeline == vk::Semaphore::null() {
            return Err(Error::Misuse("this device was opened only to compile pipelines".into()));
        }
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(device.adapter().queue_family);
        // SAFETY: the device has a queue of this family.
        let pool =
            Owned::new(device, name, "vkCreateCommandPool", |raw| unsafe { raw.create_command_pool(&info, None) })?;
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool.raw).level(level).command_buffer_count(1);
        // SAFETY: nothing else has the pool yet. The command buffer is freed with it.
        let commands =
            device.create("vkAllocateCommandBuffers", |raw| unsafe { raw.allocate_command_buffers(&info) })?[0];
        device.set_name(commands, name);
        Ok(Self {
            device: device.clone(),
            ring: None,
            host_commands: None,
            commands,
            descriptors: DescriptorArena::default(),
            discard: DiscardArena::default(),
            recording: None,
            stopwatch: Stopwatch::default(),
            pushed_bytes: 0,
            pool,
            secondaries: Vec::new(),
            secondaries_used: 0,
            events: Vec::new(),
            part_of: None,
            last_submission: TimelineValue::default(),
        })
    }

    /// The command buffer, for one command, which `describe` describes if the device is traced.
    pub(in crate::gpu) fn command(
        &mut self,
        call: &'static str,
        describe: impl FnOnce(Line) -> Line,
    ) -> (&ash::Device, vk::CommandBuffer) {
        self.trace(call, describe);
        (&self.device.raw, self.command_buffer())
    }

    /// The command buffer that is being recorded: the host program's if it has lent one, or else the recorder's own.
    fn command_buffer(&self) -> vk::CommandBuffer {
        self.host_commands.unwrap_or(self.commands)
    }

    /// The `VkCommandBuffer`, for Vulkan calls of your own. A trace shows where they are, and not what they are.
    pub fn raw(&mut self) -> vk::CommandBuffer {
        self.command("raw_commands", |line| line).1
    }

    /// Traces something that belongs among the commands, and is not one.
    pub(in crate::gpu) fn trace(&mut self, call: &'static str, describe: impl FnOnce(Line) -> Line) {
        if let Some(tracer) = &self.device.tracer {
            self.events.push(Event::new(tracer, call, describe));
        }
    }

    /// Groups what `record` records under a name, for traces, debuggers and validation messages.
    pub fn labelled<R>(&mut self, label: &CStr, record: impl FnOnce(&mut Self) -> R) -> R {
        if let Some(debug_utils) = &self.device.debug_utils {
            let label = vk::DebugUtilsLabelEXT::default().label_name(label);
            // SAFETY: see `Recorder`.
            unsafe { debug_utils.cmd_begin_debug_utils_label(self.command_buffer(), &label) };
        }
        let first = self.events.len();
        let result = record(self);
        let inner = self.events.split_off(first);
        self.trace("label", |line| line.quoted(&label.to_string_lossy()).containing(inner));
        if let Some(debug_utils) = &self.device.debug_utils {
            // SAFETY: see `Recorder`; the label was begun above.
            unsafe { debug_utils.cmd_end_debug_utils_label(self.command_buffer()) };
        }
        result
    }

    /// The bytes that this recording has handed to the GPU: discard locks and push constants.
    pub fn uploaded_bytes(&self) -> u64 {
        let secondaries = self.secondaries[..self.secondaries_used].iter().map(Self::uploaded_bytes);
        self.discard.locked_bytes + self.pushed_bytes + secondaries.sum::<u64>()
    }

    /// Waits for this recorder's previous submission, recycles all that it used, and starts anew.
    pub(in crate::gpu) fn begin(&mut self) -> Result<()> {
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
    pub(in crate::gpu) unsafe fn restart(&mut self, info: &vk::CommandBufferBeginInfo) -> Result<()> {
        (self.pushed_bytes, self.secondaries_used, self.stopwatch.is_running) = (0, 0, false);
        self.events.clear();
        self.discard.reset();
        // SAFETY: the caller's promise.
        unsafe {
            self.device.raw.reset_command_pool(self.pool.raw, Default::default()).during("vkResetCommandPool")?;
            self.descriptors.reset()?;
            self.device.raw.begin_command_buffer(self.commands, info).during("vkBeginCommandBuffer")
        }
    }

    /// The command buffer, ready to run, and its trace.
    ///
    /// # Safety
    /// It must be recording.
    pub(in crate::gpu) unsafe fn finish(&mut self) -> Result<(vk::CommandBuffer, Vec<Event>)> {
        // SAFETY: the caller's promise.
        unsafe { self.device.raw.end_command_buffer(self.commands) }.during("vkEndCommandBuffer")?;
        Ok((self.commands, std::mem::take(&mut self.events)))
    }

    pub(in crate::gpu) fn submit(&mut self, present: Option<PresentSemaphores>) -> Result<TimelineValue> {
        self.host_commands = None;
        // SAFETY: the ring submits only a recorder that is recording.
        let submitted = unsafe { self.finish() }.and_then(|(commands, events)| {
            self.device.trace("queue_submit", |line| line.object(commands).containing(events));
            // SAFETY: it has just been ended, and the recording ends only below.
            unsafe { self.device.submit(commands, present) }
        });
        self.end_recording();
        self.last_submission = submitted?;
        Ok(self.last_submission)
    }

    pub(in crate::gpu) fn end_recording(&mut self) {
        if let Some(recording) = self.recording.take() {
            self.device.deletion.lock().end_recording(recording);
        }
    }

    /// The buffer behind a slice, for a command.
    pub(in crate::gpu) fn buffer_of<T>(&self, slice: &BufferSlice<T>) -> vk::Buffer {
        assert!(self.may_use(slice.only_in), "space from `lock_discard` was kept beyond its recording");
        slice.buffer
    }

    /// An image's handle, for a command.
    pub(in crate::gpu) fn image_of(&self, image: &Image) -> vk::Image {
        self.check_image(image);
        image.raw
    }

    pub(in crate::gpu) fn check_image(&self, image: &Image) {
        assert!(self.may_use(image.only_in), "a swapchain's image was used outside the recording that presents it");
    }

    pub(in crate::gpu) fn may_use(&self, only_in: Option<Recording>) -> bool {
        only_in.is_none() || only_in == self.recording.or(self.part_of)
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        if self.host_commands.is_some() {
            // This fails only if the device is lost, and then nothing is running.
            let _ = self.submit(None);
        }
        self.end_recording();
    }
}
