//! Finds the Vulkan loader, and knows what to install on each system when there is none.

use std::path::{Path, PathBuf};

use crate::gpu::error::{Error, Result};

/// Where the SDK's system-wide installation, Homebrew and MacPorts put libraries. `dlopen` searches none of them.
const MACOS_FOLDERS: [&str; 3] = ["/usr/local/lib", "/opt/homebrew/lib", "/opt/local/lib"];

/// Opens the first Vulkan library that loads.
pub(super) fn load() -> Result<ash::Entry> {
    let sdk = std::env::var_os("VULKAN_SDK").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    let mut first_error = None;
    for library in candidates(std::env::consts::OS, sdk.as_deref(), std::env::home_dir().as_deref()) {
        // SAFETY: this runs the library's initialisers. The `Entry` keeps it loaded for as long as the instance.
        match unsafe { ash::Entry::load_from(&library) } {
            Ok(entry) => return Ok(entry),
            Err(error) => first_error = first_error.or(Some(format!("{} does not load: {error}", library.display()))),
        }
    }
    Err(Error::NoDriver(first_error.unwrap_or_default()))
}

/// The libraries to try, in order. A bare name is looked up by the system.
fn candidates(system: &str, sdk: Option<&Path>, home: Option<&Path>) -> Vec<PathBuf> {
    match system {
        "windows" => vec!["vulkan-1.dll".into()],
        "macos" => {
            let folders = [PathBuf::new()].into_iter().chain(sdk.map(|sdk| sdk.join("lib")));
            let folders = Vec::from_iter(folders.chain(MACOS_FOLDERS.map(PathBuf::from)));
            let loaders = folders.iter().map(|folder| folder.join("libvulkan.1.dylib"));
            // MoltenVK also works with no loader, and so with no layers. That serves an SDK that was only unpacked,
            // whose own loader would find no driver.
            let unpacked = home.and_then(newest_unpacked_sdk);
            loaders.chain(folders.iter().chain(&unpacked).map(|folder| folder.join("libMoltenVK.dylib"))).collect()
        }
        _ => ["libvulkan.so.1".into()].into_iter().chain(sdk.map(|sdk| sdk.join("lib/libvulkan.so.1"))).collect(),
    }
}

/// The libraries of the newest SDK in `~/VulkanSDK`, where its installer for macOS puts it.
fn newest_unpacked_sdk(home: &Path) -> Option<PathBuf> {
    let version = |name: &str| name.split('.').map(|part| part.parse().ok()).collect::<Option<Vec<u32>>>();
    let folders = home.join("VulkanSDK").read_dir().ok()?.flatten();
    let (_, newest) =
        folders.filter_map(|folder| Some((version(folder.file_name().to_str()?)?, folder.path()))).max()?;
    Some(newest.join("macOS").join("lib"))
}

/// How to get a Vulkan driver on a system, named as in [`std::env::consts::OS`].
pub(in crate::gpu) fn driver_advice(system: &str) -> &'static str {
    match system {
        "windows" => "install the current driver of your GPU's maker (NVIDIA, AMD or Intel), which brings Vulkan",
        "macos" => "install the Vulkan SDK, or run: brew install vulkan-loader molten-vk",
        _ => {
            "install the Vulkan loader and your GPU's driver or, without a GPU, Mesa's lavapipe \
             (Debian and Ubuntu: libvulkan1 and mesa-vulkan-drivers)"
        }
    }
}

/// How to get the validation layer on a system.
pub(in crate::gpu) fn layer_advice(system: &str) -> &'static str {
    match system {
        "windows" => "install the Vulkan SDK",
        "macos" => "install the Vulkan SDK for the whole system, or source its setup-env.sh",
        _ => "install it (Debian and Ubuntu: vulkan-validationlayers), or the Vulkan SDK",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mac_tries_every_loader_and_then_moltenvk_alone_in_the_newest_sdk() {
        let home = tempfile::tempdir().unwrap();
        for name in ["1.4.99.0", "1.4.335.1", "1.3.400.0", "notes"] {
            std::fs::create_dir_all(home.path().join("VulkanSDK").join(name)).unwrap();
        }
        let found = candidates("macos", Some("/sdk".as_ref()), Some(home.path()));
        let loaders = ["", "/sdk/lib/", "/usr/local/lib/", "/opt/homebrew/lib/", "/opt/local/lib/"];
        assert_eq!(found[..5], loaders.map(|folder| PathBuf::from(format!("{folder}libvulkan.1.dylib"))));
        assert_eq!(found.last(), Some(&home.path().join("VulkanSDK/1.4.335.1/macOS/lib/libMoltenVK.dylib")));
    }

    #[test]
    fn only_linux_is_told_of_debians_packages() {
        for advice in [driver_advice, layer_advice] {
            assert_eq!(["linux", "macos", "windows"].map(|os| advice(os).contains("Debian")), [true, false, false]);
        }
    }
}
