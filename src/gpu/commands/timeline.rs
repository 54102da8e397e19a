//! The queue and its timeline semaphore. Submission *n* signals the value *n*, so one number says how far the GPU is.

use ash::vk;

use crate::gpu::device::Device;
use crate::gpu::error::{During, Error, Result};

/// A submission's number on the timeline. The default stands before every submission, and is always complete.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct TimelineValue(pub(in crate::gpu) u64);

impl TimelineValue {
    pub(in crate::gpu) const MAX: Self = Self(u64::MAX);
}

/// The binary semaphores of a submission that draws to a swapchain image. Presentation cannot use a timeline.
#[derive(Clone, Copy)]
pub(in crate::gpu) struct PresentSemaphores {
    /// Signalled by the acquire; the submission waits for it.
    pub(in crate::gpu) acquired: vk::Semaphore,
    /// Signalled by the submission; the present waits for it.
    pub(in crate::gpu) drawn: vk::Semaphore,
}

impl Device {
    /// Blocks until a submission has finished, then frees what was waiting for it.
    pub fn wait(&self, value: TimelineValue) -> Result<()> {
        if value != TimelineValue::default() {
            let later = || self.deletion.lock().last_submission().0.saturating_sub(value.0);
            self.trace("wait_semaphores", |line| line.object(self.timeline).number("later_submissions", later()));
        }
        let (semaphores, values) = ([self.timeline], [value.0]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: values come from `submit`, so this value will be signalled.
        unsafe { self.raw.wait_semaphores(&info, u64::MAX) }.during("vkWaitSemaphores")?;
        self.collect_garbage(value);
        Ok(())
    }

    /// Blocks until the queue is empty. For shutdown and for replacing a swapchain, never for a frame or an upload.
    pub fn wait_idle(&self) -> Result<()> {
        self.trace("queue_wait_idle", |line| line);
        let queue = self.queue.lock();
        // SAFETY: the queue is locked.
        unsafe { self.raw.queue_wait_idle(*queue) }.during("vkQueueWaitIdle")?;
        let completed = self.deletion.lock().last_submission();
        self.collect_garbage(completed);
        Ok(())
    }

    /// Runs `work` once every submission has finished, and lets no other start meanwhile.
    pub(in crate::gpu) fn while_idle<R>(&self, work: impl FnOnce() -> R) -> Result<R> {
        let _queue = self.queue.lock();
        let last = self.deletion.lock().last_submission();
        self.wait(last).map(|()| work())
    }

    pub(in crate::gpu) fn create_timeline(&self) -> Result<vk::Semaphore> {
        let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        // SAFETY: timeline semaphores are enabled.
        unsafe { self.raw.create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut kind), None) }.map_err(
            |result| {
                let (name, is_null) = (&self.adapter().name, self.adapter().workarounds.is_null_device);
                let advice = if is_null { ". It is a null device, on which only `oreum shaders` works" } else { "" };
                Error::NoDevice(format!(
                    "{name} cannot draw: making a timeline semaphore failed with {result:?}{advice}"
                ))
            },
        )
    }

    /// # Safety
    /// `commands` must be executable, and its recording still open in the deletion queue.
    pub(in crate::gpu) unsafe fn submit(
        &self,
        commands: vk::CommandBuffer,
        present: Option<PresentSemaphores>,
    ) -> Result<TimelineValue> {
        use vk::PipelineStageFlags2 as Stage;
        let at = |stage, semaphore| vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stage);

        // Held from here on, so that values reach the queue in rising order.
        let queue = self.queue.lock();
        let value = TimelineValue(self.deletion.lock().last_submission().0 + 1);
        let wait = present.map(|present| at(Stage::COLOR_ATTACHMENT_OUTPUT, present.acquired));
        let finished = at(Stage::ALL_COMMANDS, self.timeline).value(value.0);
        let signals: &[_] = match present {
            Some(present) => &[finished, at(Stage::ALL_COMMANDS, present.drawn)],
            None => &[finished],
        };
        let commands = [vk::CommandBufferSubmitInfo::default().command_buffer(commands)];
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(wait.as_slice())
            .command_buffer_infos(&commands)
            .signal_semaphore_infos(signals);
        // SAFETY: the queue is locked, and the caller vouches for the command buffer.
        unsafe { self.raw.queue_submit2(*queue, &[info], vk::Fence::null()) }.during("vkQueueSubmit2")?;
        self.deletion.lock().submitted(value);
        Ok(value)
    }
}
