//! The logical device: the root that every resource holds on to.

pub mod adapter;
mod create;
pub mod features;
pub mod harsh;
pub mod host;
pub mod instance;
pub mod limits;
pub mod loader;
pub mod open;
pub mod requirements;
mod unlisted;
pub mod validation;
pub mod workarounds;

use std::collections::HashMap;
use std::ffi::CString;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use ash::prelude::VkResult;
use ash::{ext, vk};
use gpu_allocator::vulkan::Allocator;
use parking_lot::Mutex;

use crate::gpu::commands::timeline::TimelineValue;
use crate::gpu::device::adapter::Adapter;
use crate::gpu::device::features::Features;
use crate::gpu::device::limits::Limits;
use crate::gpu::error::{During, Error, Result};
use crate::gpu::pipelines::cache::PipelineCache;
use crate::gpu::pipelines::statistics::StatisticsLog;
use crate::gpu::resources::deletion::DeletionQueue;
use crate::gpu::resources::handle::Garbage;
use crate::gpu::resources::memory;
use crate::gpu::trace::Tracer;

/// How to open a [`Device`].
#[derive(Clone, Copy, Debug, Default)]
pub struct DeviceOptions {
    /// Behave like the least forgiving GPU that the specification allows: minimum limits, large alignments, no optional
    /// features, a tiny staging ring, garbage in fresh memory, padded images, little video memory, suboptimal swapchains,
    /// lost timestamps, and the workarounds for MoltenVK. A software driver hides all of these from tests.
    pub harsh: bool,
    /// Keep a [`Trace`](crate::gpu::Trace), for [`Device::take_trace`].
    pub trace: bool,
    /// Fail once for want of memory, after so many [creations](Device::creations). Error paths that are never
    /// taken are seldom right, and a test can take each in turn with this.
    pub fail_after: Option<usize>,
    /// Keep the driver's statistics of each pipeline that is compiled, for [`Device::take_shader_statistics`].
    pub shader_statistics: bool,
    /// Only compile pipelines, and submit nothing. That is all that RADV's null device can do.
    pub compiles_only: bool,
}

/// A `VkDevice` with its one queue, its timeline, its allocator and its deletion queue.
pub struct Device {
    pub(in crate::gpu) raw: ash::Device,
    pub(in crate::gpu) debug_utils: Option<ext::debug_utils::Device>,
    pub(in crate::gpu) mesh_shader: Option<ext::mesh_shader::Device>,
    /// Vulkan leaves the locking of a queue to its user.
    pub(in crate::gpu) queue: Mutex<vk::Queue>,
    /// Null if the device [only compiles](DeviceOptions::compiles_only).
    pub(in crate::gpu) timeline: vk::Semaphore,
    pub(in crate::gpu) allocator: ManuallyDrop<Mutex<Allocator>>,
    pub(in crate::gpu) deletion: Mutex<DeletionQueue<Garbage>>,
    pub(in crate::gpu) set_layouts: Mutex<HashMap<Vec<vk::DescriptorType>, vk::DescriptorSetLayout>>,
    pub(in crate::gpu) pipeline_cache: OnceLock<PipelineCache>,
    pub(in crate::gpu) statistics: Option<StatisticsLog>,
    pub(in crate::gpu) harsh: bool,
    pub(in crate::gpu) tracer: Option<Tracer>,
    #[cfg(feature = "watch-shaders")]
    pub(in crate::gpu) overrides: Mutex<crate::gpu::pipelines::overrides::ShaderOverrides>,
    fail_after: Option<usize>,
    creations: AtomicUsize,
    adapter: Adapter,
}

impl Device {
    /// Opens an adapter.
    pub fn new(mut adapter: Adapter, options: DeviceOptions) -> Result<Arc<Self>> {
        adapter.check_usable()?;
        if options.harsh {
            adapter.make_harsh();
        }

        let raw = create::device(&adapter, options)?;
        // SAFETY: the device was created with one queue of this family.
        let queue = unsafe { raw.get_device_queue(adapter.queue_family, 0) };
        Self::around(adapter, raw, queue, options).inspect(|device| device.set_name(queue, "queue"))
    }

    /// Takes over a `VkDevice`, which it destroys in the end unless the instance is a host program's.
    pub(in crate::gpu) fn around(
        adapter: Adapter,
        raw: ash::Device,
        queue: vk::Queue,
        options: DeviceOptions,
    ) -> Result<Arc<Self>> {
        let allocator = memory::create_allocator(&adapter, &raw).inspect_err(|_| {
            if !adapter.instance.is_borrowed {
                // SAFETY: nothing has been created on it.
                unsafe { raw.destroy_device(None) }
            }
        })?;
        let instance = &adapter.instance;
        let mut device = Self {
            debug_utils: instance.has_debug_utils.then(|| ext::debug_utils::Device::new(&instance.raw, &raw)),
            mesh_shader: adapter.features.mesh_shader.then(|| ext::mesh_shader::Device::new(&instance.raw, &raw)),
            queue: Mutex::new(queue),
            timeline: vk::Semaphore::null(),
            allocator: ManuallyDrop::new(Mutex::new(allocator)),
            deletion: Mutex::default(),
            set_layouts: Mutex::default(),
            pipeline_cache: OnceLock::new(),
            statistics: options.shader_statistics.then(|| StatisticsLog::new(&adapter, &raw)),
            harsh: options.harsh,
            tracer: options.trace.then(Tracer::default),
            #[cfg(feature = "watch-shaders")]
            overrides: Mutex::default(),
            fail_after: options.fail_after,
            creations: AtomicUsize::new(0),
            raw,
            adapter,
        };
        if !options.compiles_only {
            device.timeline = device.create_timeline()?;
            device.set_name(device.timeline, "timeline");
        }
        Ok(Arc::new(device))
    }

    /// The `VkDevice`, for Vulkan calls of your own.
    pub fn raw(&self) -> &ash::Device {
        &self.raw
    }

    /// The physical device.
    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    /// The optional features that are enabled.
    pub fn features(&self) -> &Features {
        &self.adapter.features
    }

    /// The limits in force.
    pub fn limits(&self) -> &Limits {
        &self.adapter.limits
    }

    /// The names of the allocations that are alive or still waiting to be freed.
    pub fn allocations(&self) -> Vec<String> {
        self.allocator.lock().generate_report().allocations.into_iter().map(|allocation| allocation.name).collect()
    }

    /// The bytes in those allocations.
    pub fn allocated_bytes(&self) -> u64 {
        self.allocator.lock().generate_report().total_allocated_bytes
    }

    /// Whether the validation layer is watching it.
    pub fn is_validated(&self) -> bool {
        self.adapter.instance.messenger.is_some()
    }

    /// Destroys the device, as dropping the last reference does, but fails on a leak or a validation message.
    pub fn close(self: Arc<Self>) -> Result<()> {
        self.finish_work()?;
        let live = self.allocations();
        let log = self.adapter.instance.validation_log();
        if Arc::into_inner(self).is_none() || !live.is_empty() {
            return Err(Error::Leaked(live));
        }
        let messages = log.take();
        if messages.is_empty() { Ok(()) } else { Err(Error::Validation(messages)) }
    }

    /// [Closes](Self::close) it after work that may have failed, so that neither failure hides the other.
    pub(crate) fn close_after<T>(self: Arc<Self>, work: anyhow::Result<T>) -> anyhow::Result<T> {
        match (work, self.close()) {
            (result, Ok(())) => result,
            (Ok(_), Err(closing)) => Err(closing.into()),
            (Err(error), Err(closing)) => Err(anyhow::anyhow!("{error:#}; and then {closing}")),
        }
    }

    /// How many objects, allocations and bindings of memory have been asked of it.
    pub fn creations(&self) -> usize {
        self.creations.load(Ordering::Relaxed)
    }

    /// Counts a creation, which is not to be made if this is true.
    pub(in crate::gpu) fn is_told_to_fail(&self) -> bool {
        Some(self.creations.fetch_add(1, Ordering::Relaxed)) == self.fail_after
    }

    /// Runs `create`, which is the Vulkan function `call`, as a creation.
    pub(in crate::gpu) fn create<T>(
        &self,
        call: &'static str,
        create: impl FnOnce(&ash::Device) -> VkResult<T>,
    ) -> Result<T> {
        if self.is_told_to_fail() { Err(vk::Result::ERROR_OUT_OF_HOST_MEMORY) } else { create(&self.raw) }.during(call)
    }

    /// Names an object for traces, for the validation layer and for debuggers such as RenderDoc.
    pub(in crate::gpu) fn set_name(&self, handle: impl vk::Handle + Copy, name: &str) {
        self.tracer.iter().for_each(|tracer| tracer.set_name(handle, name));
        if let (Some(debug_utils), Ok(name)) = (&self.debug_utils, CString::new(name)) {
            let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&name);
            // SAFETY: callers name an object of this device that they have just created. A lost name is harmless.
            let _ = unsafe { debug_utils.set_debug_utils_object_name(&info) };
        }
    }

    /// Waits for the queue, and frees what was dropped. A device with no timeline has submitted nothing, and is not
    /// asked: RADV's null device crashes in that wait.
    fn finish_work(&self) -> Result<()> {
        if self.timeline == vk::Semaphore::null() {
            self.collect_garbage(TimelineValue::MAX);
            return Ok(());
        }
        self.wait_idle()
    }

    /// Destroys what was dropped and is not used by any submission after `completed`.
    pub(in crate::gpu) fn collect_garbage(&self, completed: TimelineValue) {
        let mut deletion = self.deletion.lock();
        while let Some(garbage) = deletion.pop_unused(completed) {
            // SAFETY: the queue gives up only what no recording and no unfinished submission can name.
            unsafe { garbage.destroy(self) };
        }
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // This fails only if the device is lost, and then nothing is running either.
        let _ = self.finish_work();
        self.collect_garbage(TimelineValue::MAX);
        if let Some(cache) = self.pipeline_cache.take() {
            // SAFETY: whatever compiles holds an `Arc` of the device, so nothing uses the cache any more.
            unsafe { cache.save_and_destroy(self) };
        }
        // SAFETY: every resource held an `Arc` of the device, so all are gone, and the allocator is not used again.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            self.raw.destroy_semaphore(self.timeline, None);
            self.set_layouts
                .get_mut()
                .values()
                .for_each(|&layout| self.raw.destroy_descriptor_set_layout(layout, None));
            if !self.adapter.instance.is_borrowed {
                self.raw.destroy_device(None);
            }
        }
    }
}
