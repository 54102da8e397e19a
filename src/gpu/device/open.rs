//! From no Vulkan at all to a device, in one step.

use std::sync::Arc;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use crate::gpu::device::adapter::Adapter;
use crate::gpu::device::instance::Instance;
use crate::gpu::device::{Device, DeviceOptions};
use crate::gpu::error::Result;
use crate::gpu::present::surface::{Surface, unavailable};

/// Which device to open, and how. End with [`Device::close`] to hear of leaks and of validation messages.
#[derive(Clone, Debug, Default)]
pub struct OpenOptions {
    /// See [`Adapter::choose`].
    pub device: Option<String>,
    /// Load the Khronos layer, with synchronization validation.
    pub validate: bool,
    /// How the device is to behave.
    pub behaviour: DeviceOptions,
}

impl OpenOptions {
    /// A device for drawing offscreen.
    pub fn open(&self) -> Result<Arc<Device>> {
        self.choose(&Instance::new(self.validate, None)?, None)
    }

    /// Loads the drivers, for windows on a display. That takes a while, and needs no window yet.
    pub fn instance_for(&self, display: &impl HasDisplayHandle) -> Result<Arc<Instance>> {
        let display = Some(display.display_handle().map_err(unavailable)?.as_raw());
        Instance::new(self.validate, display)
    }

    /// A window's surface, and a device that can present to it.
    pub fn open_for<W>(&self, instance: &Arc<Instance>, window: Arc<W>) -> Result<(Arc<Device>, Surface)>
    where
        W: HasWindowHandle + HasDisplayHandle + 'static,
    {
        let surface = Surface::new(instance, window)?;
        Ok((self.choose(instance, Some(&surface))?, surface))
    }

    fn choose(&self, instance: &Arc<Instance>, surface: Option<&Surface>) -> Result<Arc<Device>> {
        let adapter = Adapter::choose(&Adapter::list(instance, surface)?, self.device.as_deref())?;
        Device::new(adapter, self.behaviour)
    }
}
