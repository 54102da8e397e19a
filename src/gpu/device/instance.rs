//! Loads Vulkan at run time, with the validation layer if asked.

use std::ffi::{CStr, c_char};
use std::sync::Arc;

use ash::{ext, khr, vk};
use raw_window_handle::RawDisplayHandle;

use crate::gpu::device::loader;
use crate::gpu::device::validation::ValidationLog;
use crate::gpu::error::{During, Error, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// Synchronization validation, and its check of what shaders access, which newer layers leave off.
const SYNC_VALIDATION_SETTINGS: [&CStr; 2] = [c"validate_sync", c"syncval_shader_accesses_heuristic"];

/// A `VkInstance`.
pub struct Instance {
    pub(in crate::gpu) raw: ash::Instance,
    pub(in crate::gpu) has_debug_utils: bool,
    pub(in crate::gpu) messenger: Option<vk::DebugUtilsMessengerEXT>,
    /// It belongs to a host program, as its device does, and neither is ours to destroy.
    pub(in crate::gpu) is_borrowed: bool,
    pub(in crate::gpu) log: ValidationLog,
    pub(in crate::gpu) entry: ash::Entry,
}

impl Instance {
    /// Loads the system's Vulkan library and creates an instance.
    ///
    /// `validate` loads the Khronos layer, with synchronization validation. Only a program with windows gives a `display`.
    pub fn new(validate: bool, display: Option<RawDisplayHandle>) -> Result<Arc<Self>> {
        let entry = loader::load()?;
        let offered = offered_extensions(&entry, None)?;
        let mut extensions = match display {
            Some(display) => window_extensions(display, &offered)?,
            None => Vec::new(),
        };
        let has_debug_utils = validate || offers(&offered, ext::debug_utils::NAME);
        if has_debug_utils {
            extensions.push(ext::debug_utils::NAME.as_ptr());
        }

        let application = vk::ApplicationInfo::default().application_name(c"oreum").api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        // Without this the loader hides MoltenVK.
        if offers(&offered, khr::portability_enumeration::NAME) {
            extensions.push(khr::portability_enumeration::NAME.as_ptr());
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }

        let log = ValidationLog::default();
        let layers = [VALIDATION_LAYER.as_ptr()];
        let mut messenger_info = log.messenger_info();
        let settings = SYNC_VALIDATION_SETTINGS.map(switched_on);
        let mut layer_settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
        let mut validation_features = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&[vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION]);
        if validate {
            let layer = offered_extensions(&entry, Some(VALIDATION_LAYER)).map_err(|_| Error::NoValidationLayer)?;
            // A messenger chained here hears what is said while the instance itself is created and destroyed.
            info = info.enabled_layer_names(&layers).push_next(&mut messenger_info);
            if offers(&layer, ext::layer_settings::NAME) {
                extensions.push(ext::layer_settings::NAME.as_ptr());
                info = info.push_next(&mut layer_settings);
            } else {
                extensions.push(ext::validation_features::NAME.as_ptr());
                info = info.push_next(&mut validation_features);
            }
        }

        // SAFETY: all that `info` points to outlives the call, and `log` outlives the instance.
        let raw = match unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) } {
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => return Err(Error::NoDriver("the loader has none".into())),
            Err(vk::Result::ERROR_LAYER_NOT_PRESENT) => return Err(Error::NoValidationLayer),
            result => result.during("vkCreateInstance")?,
        };
        let mut instance = Self { raw, has_debug_utils, messenger: None, is_borrowed: false, log, entry };
        if validate {
            let info = instance.log.messenger_info();
            // SAFETY: the extension is enabled, and `drop` destroys the messenger before the log.
            let messenger = unsafe { instance.debug_utils().create_debug_utils_messenger(&info, None) };
            instance.messenger = Some(messenger.during("vkCreateDebugUtilsMessengerEXT")?);
        }
        Ok(Arc::new(instance))
    }

    /// What the validation layer says. It stays empty without validation.
    pub fn validation_log(&self) -> ValidationLog {
        self.log.clone()
    }

    fn debug_utils(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.raw)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: devices and surfaces hold an `Arc` of their instance, so none is left.
        unsafe {
            if let Some(messenger) = self.messenger {
                self.debug_utils().destroy_debug_utils_messenger(messenger, None);
            }
            if !self.is_borrowed {
                self.raw.destroy_instance(None);
            }
        }
    }
}

/// Whether a list of instance or device extensions has this one.
pub(in crate::gpu) fn offers(offered: &[vk::ExtensionProperties], name: &CStr) -> bool {
    offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

fn offered_extensions(entry: &ash::Entry, layer: Option<&CStr>) -> Result<Vec<vk::ExtensionProperties>> {
    // SAFETY: a query with no preconditions.
    unsafe { entry.enumerate_instance_extension_properties(layer) }.during("vkEnumerateInstanceExtensionProperties")
}

fn window_extensions(display: RawDisplayHandle, offered: &[vk::ExtensionProperties]) -> Result<Vec<*const c_char>> {
    let needed = ash_window::enumerate_required_extensions(display).during("looking up the window system")?;
    // SAFETY: ash-window returns pointers to static C strings.
    let mut names = needed.iter().map(|&name| unsafe { CStr::from_ptr(name) });
    match names.find(|name| !offers(offered, name)) {
        Some(name) => Err(Error::NoDriver(format!("none offers {}, which a window needs", name.to_string_lossy()))),
        None => Ok(needed.to_vec()),
    }
}

fn switched_on(name: &'static CStr) -> vk::LayerSettingEXT<'static> {
    static ON: vk::Bool32 = vk::TRUE;
    // ash's `values` setter counts bytes, where Vulkan counts values.
    vk::LayerSettingEXT { value_count: 1, p_values: (&raw const ON).cast(), ..Default::default() }
        .layer_name(VALIDATION_LAYER)
        .setting_name(name)
        .ty(vk::LayerSettingTypeEXT::BOOL32)
}
