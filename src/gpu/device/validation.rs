//! Collects what the validation layer says.

use std::ffi::c_void;
use std::sync::Arc;

use ash::vk;
use parking_lot::Mutex;

/// MoltenVK says this of every pipeline that draws strips without primitive restart, as a validation warning. It is
/// harmless, because no strip here uses the index that would restart it.
const PRIMITIVE_RESTART_NOTE: &str = "Metal does not support disabling primitive restart";

/// Every warning and error of the validation layer, each also printed to standard error as it comes.
///
/// Clones share one log, which outlives the instance: leaks are reported only as the device is destroyed.
#[derive(Clone, Debug, Default)]
pub struct ValidationLog(Arc<Mutex<Vec<String>>>);

impl ValidationLog {
    /// Removes and returns the messages so far.
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock())
    }

    /// Describes a messenger that writes here. This log must outlive that messenger.
    pub(in crate::gpu) fn messenger_info(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            // GENERAL is the loader's remarks on other vendors' drivers, which say nothing of this program.
            .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
            .pfn_user_callback(Some(on_message))
            .user_data(Arc::as_ptr(&self.0).cast_mut().cast())
    }
}

unsafe extern "system" fn on_message(
    _severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    _kind: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    log: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: `data` and its strings are valid during the call, and `log` is the pointer from `messenger_info`.
    let (id, text, log) =
        unsafe { ((*data).message_id_name_as_c_str(), (*data).message_as_c_str(), &*log.cast::<Mutex<Vec<String>>>()) };
    let [id, text] = [id, text].map(|part| part.unwrap_or_default().to_string_lossy());
    if text.contains(PRIMITIVE_RESTART_NOTE) {
        return vk::FALSE;
    }
    let message = format!("{id}: {text}");
    eprintln!("validation: {message}");
    log.lock().push(message);
    vk::FALSE
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::Instance;

    #[test]
    fn moltenvks_note_on_primitive_restart_is_left_out_and_its_other_warnings_are_not() {
        let instance = Instance::new(true, None).unwrap();
        let functions = ash::ext::debug_utils::Instance::new(&instance.entry, &instance.raw);
        for text in [c"VK_ERROR_FEATURE_NOT_PRESENT: Metal does not support disabling primitive restart.", c"Another."]
        {
            let data = vk::DebugUtilsMessengerCallbackDataEXT::default().message_id_name(c"mvk-warn").message(text);
            let (severity, kind) =
                (vk::DebugUtilsMessageSeverityFlagsEXT::WARNING, vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION);
            // SAFETY: an instance with validation has the extension.
            unsafe { functions.submit_debug_utils_message(severity, kind, &data) };
        }
        assert_eq!(instance.validation_log().take(), ["mvk-warn: Another."]);
    }
}
