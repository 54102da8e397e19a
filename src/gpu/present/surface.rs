//! A window, as Vulkan sees it.

use std::sync::Arc;

use ash::{khr, vk};
use raw_window_handle::{HandleError, HasDisplayHandle, HasWindowHandle};

use crate::gpu::device::instance::Instance;
use crate::gpu::error::{During, Error, Result};

/// A `VkSurfaceKHR`. It keeps its window open.
pub struct Surface {
    pub(in crate::gpu) raw: vk::SurfaceKHR,
    pub(in crate::gpu) functions: khr::surface::Instance,
    _instance: Arc<Instance>,
    _window: Arc<dyn HasWindowHandle>,
}

impl Surface {
    /// Wraps a window on the display that the instance was created for.
    pub fn new<W: HasWindowHandle + HasDisplayHandle + 'static>(
        instance: &Arc<Instance>,
        window: Arc<W>,
    ) -> Result<Self> {
        let display = window.display_handle().map_err(unavailable)?.as_raw();
        let handle = window.window_handle().map_err(unavailable)?.as_raw();
        // SAFETY: the handles are valid while the window lives, and the surface holds both it and the instance.
        let raw = unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None) }
            .during("creating the window's surface")?;
        let functions = khr::surface::Instance::new(&instance.entry, &instance.raw);
        Ok(Self { raw, functions, _instance: instance.clone(), _window: window })
    }

    /// Whether this family of queues can present here.
    pub(in crate::gpu) fn accepts(&self, device: vk::PhysicalDevice, queue_family: u32) -> bool {
        // SAFETY: a query on a device of the surface's instance.
        unsafe { self.functions.get_physical_device_surface_support(device, queue_family, self.raw) }.unwrap_or(false)
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: a swapchain owns its surface, so none is left.
        unsafe { self.functions.destroy_surface(self.raw, None) };
    }
}

pub(in crate::gpu) fn unavailable(error: HandleError) -> Error {
    Error::Unsupported(format!("the window cannot be drawn to: {error}"))
}
