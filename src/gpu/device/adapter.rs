//! Physical devices: what each can do, and which to take.

use std::ffi::CStr;
use std::sync::Arc;

use ash::{ext, khr, vk};

use crate::gpu::commands::timestamps::Clock;
use crate::gpu::device::features::Features;
use crate::gpu::device::instance::{Instance, offers};
use crate::gpu::device::limits::Limits;
use crate::gpu::device::requirements;
use crate::gpu::device::workarounds::Workarounds;
use crate::gpu::error::{During, Error, Result};
use crate::gpu::present::surface::Surface;

/// The kinds of device, the best first.
const KINDS: [(vk::PhysicalDeviceType, &str); 4] = [
    (vk::PhysicalDeviceType::DISCRETE_GPU, "discrete"),
    (vk::PhysicalDeviceType::INTEGRATED_GPU, "integrated"),
    (vk::PhysicalDeviceType::VIRTUAL_GPU, "virtual"),
    (vk::PhysicalDeviceType::CPU, "software"),
];

/// A `VkPhysicalDevice`, with what was learned about it.
#[derive(Clone)]
pub struct Adapter {
    /// Its place in the loader's list.
    pub index: usize,
    /// The name that its driver gives it.
    pub name: String,
    /// Discrete, integrated, software, and so on.
    pub kind: vk::PhysicalDeviceType,
    /// The Vulkan version that it supports, as major, minor and patch.
    pub api_version: [u32; 3],
    /// The driver's name and version.
    pub driver: String,
    /// Why Oreum cannot use it, or `None` if it can.
    pub unusable: Option<String>,
    /// What it offers for each of the [`REQUIREMENTS`](crate::gpu::REQUIREMENTS).
    pub offers: Vec<u64>,
    /// Whether its driver reports on compiled shaders, through `VK_KHR_pipeline_executable_properties`.
    pub has_shader_statistics: bool,
    /// Its optional features.
    pub features: Features,
    /// How its queue counts time, if it can.
    pub clock: Option<Clock>,
    /// Its driver's known faults.
    pub workarounds: Workarounds,
    pub(in crate::gpu) limits: Limits,
    pub(in crate::gpu) driver_id: vk::DriverId,
    pub(in crate::gpu) has_memory_budget: bool,
    pub(in crate::gpu) properties: vk::PhysicalDeviceProperties,
    pub(in crate::gpu) queue_family: u32,
    pub(in crate::gpu) extensions: Vec<&'static CStr>,
    pub(in crate::gpu) raw: vk::PhysicalDevice,
    pub(in crate::gpu) instance: Arc<Instance>,
}

impl Adapter {
    /// Every device, usable or not. With a surface, a device that cannot present to it is unusable.
    pub fn list(instance: &Arc<Instance>, surface: Option<&Surface>) -> Result<Vec<Self>> {
        // SAFETY: a query on a live instance.
        let devices = match unsafe { instance.raw.enumerate_physical_devices() } {
            // What the loader says when drivers are installed and none finds its hardware.
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
            result => result.during("vkEnumeratePhysicalDevices")?,
        };
        if devices.is_empty() {
            return Err(Error::NoDriver("no installed driver has a device".into()));
        }
        devices.into_iter().enumerate().map(|(index, raw)| Self::describe(instance, index, raw, surface)).collect()
    }

    /// The device whose index is `wanted` or whose name contains it; without that, the best, a discrete GPU first.
    pub fn choose(adapters: &[Self], wanted: Option<&str>) -> Result<Self> {
        let is_wanted = |adapter: &&Self| match wanted.map(|text| (text, text.parse::<usize>())) {
            None => true,
            // A number past the end of the list may be part of a name, as "4090" is.
            Some((text, Ok(index))) if text.len() < 3 => adapter.index == index,
            Some((text, _)) => adapter.name.to_lowercase().contains(&text.to_lowercase()),
        };
        let best = (adapters.iter().filter(is_wanted))
            .min_by_key(|adapter| (adapter.unusable.is_some(), adapter.preference()))
            .ok_or_else(|| {
                let known: Vec<_> = adapters.iter().map(|known| format!("{} ({})", known.index, known.name)).collect();
                let wanted = wanted.unwrap_or_default();
                Error::NoDevice(format!("no device matches \"{wanted}\"; choose one of: {}", known.join(", ")))
            })?;
        best.check_usable().map(|()| best.clone())
    }

    /// Fails, with the reason, if the adapter lacks something that Oreum needs.
    pub(super) fn check_usable(&self) -> Result<()> {
        match &self.unusable {
            Some(reason) => Err(Error::NoDevice(format!(
                "{} cannot be used: {reason}; update its driver or choose another device",
                self.name
            ))),
            None => Ok(()),
        }
    }

    /// Whether it draws on the CPU, as lavapipe and SwiftShader do. Its device memory is then the process's own.
    pub fn is_software(&self) -> bool {
        self.kind == vk::PhysicalDeviceType::CPU
    }

    /// Its [`kind`](Self::kind), in a word.
    pub fn kind_name(&self) -> &'static str {
        KINDS.get(self.preference()).map_or("other", |(_, name)| name)
    }

    /// Lower is better.
    fn preference(&self) -> usize {
        KINDS.iter().take_while(|(kind, _)| *kind != self.kind).count()
    }

    pub(in crate::gpu) fn describe(
        instance: &Arc<Instance>,
        index: usize,
        raw: vk::PhysicalDevice,
        surface: Option<&Surface>,
    ) -> Result<Self> {
        // SAFETY: Vulkan 1.0 queries on a device that this instance listed.
        let (properties, families, offered) = unsafe {
            (
                instance.raw.get_physical_device_properties(raw),
                instance.raw.get_physical_device_queue_family_properties(raw),
                instance.raw.enumerate_device_extension_properties(raw),
            )
        };
        let offered = offered.during("vkEnumerateDeviceExtensionProperties")?;
        let version = properties.api_version;
        let api_version = [vk::api_version_major, vk::api_version_minor, vk::api_version_patch].map(|of| of(version));

        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut allocations = vk::PhysicalDeviceMaintenance3Properties::default();
        let mut buffers = vk::PhysicalDeviceMaintenance4Properties::default();
        let mut features = Features::default();
        if version >= vk::API_VERSION_1_3 {
            let mut chain = (vk::PhysicalDeviceProperties2::default())
                .push_next(&mut driver)
                .push_next(&mut allocations)
                .push_next(&mut buffers);
            // SAFETY: the device has Vulkan 1.3, which knows every structure in the chain.
            unsafe { instance.raw.get_physical_device_properties2(raw, &mut chain) };
            features = Features::of(instance, raw, &offered);
        }
        let offered_values = requirements::offers_of(instance, raw, &properties);
        let queue_family = match requirements::first_shortfall(&offered_values) {
            Some(shortfall) => Err(shortfall),
            None if surface.is_some() && !offers(&offered, khr::swapchain::NAME) => Err("it has no swapchains".into()),
            None => find_queue_family(&families, raw, surface),
        };

        let mut extensions = Vec::from_iter(surface.map(|_| khr::swapchain::NAME));
        // A device that offers this one requires it.
        extensions.extend(Some(khr::portability_subset::NAME).filter(|name| offers(&offered, name)));
        let text = |text: std::result::Result<&CStr, _>| text.unwrap_or_default().to_string_lossy().into_owned();
        let valid_bits = queue_family.as_ref().map_or(0, |&family| families[family as usize].timestamp_valid_bits);
        let (name, driver_id) = (text(properties.device_name_as_c_str()), driver.driver_id);
        let driver = [text(driver.driver_name_as_c_str()), text(driver.driver_info_as_c_str())].join(" ");
        Ok(Self {
            index,
            kind: properties.device_type,
            api_version,
            driver: driver.trim().to_owned(),
            offers: offered_values,
            has_shader_statistics: offers(&offered, khr::pipeline_executable_properties::NAME),
            has_memory_budget: offers(&offered, ext::memory_budget::NAME),
            features,
            clock: (valid_bits > 0).then_some(Clock { period: properties.limits.timestamp_period.into(), valid_bits }),
            limits: Limits::new(
                &properties.limits,
                allocations.max_memory_allocation_size.min(buffers.max_buffer_size),
            ),
            workarounds: Workarounds::of(driver_id, properties.driver_version, &name),
            queue_family: queue_family.clone().unwrap_or_default(),
            name,
            unusable: queue_family.err(),
            extensions,
            properties,
            driver_id,
            raw,
            instance: instance.clone(),
        })
    }
}

/// One queue does everything, so that no resource ever changes owner.
fn find_queue_family(
    families: &[vk::QueueFamilyProperties],
    device: vk::PhysicalDevice,
    surface: Option<&Surface>,
) -> std::result::Result<u32, String> {
    let mut drawing = (0..)
        .zip(families)
        .filter(|(_, family)| family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE))
        .map(|(index, _)| index);
    match surface {
        None => drawing.next().ok_or("it has no queue for graphics and compute".into()),
        Some(surface) => {
            drawing.find(|&family| surface.accepts(device, family)).ok_or("it cannot present to this display".into())
        }
    }
}
