//! The flags that choose a device, for every command that opens one.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use crate::cache::Cache;
use crate::gpu::{Device, DeviceOptions, OpenOptions};

#[derive(clap::Args)]
#[command(next_help_heading = "Vulkan")]
pub struct VulkanArgs {
    /// A device from `oreum devices`, by its index or part of its name [default: the best, a discrete GPU first]
    #[arg(long, value_name = "INDEX|NAME")]
    device: Option<String>,

    /// Run under the Khronos validation layer, with synchronization checks; any message fails the run
    #[arg(long)]
    validate: bool,
}

impl VulkanArgs {
    pub fn options(&self) -> OpenOptions {
        OpenOptions { device: self.device.clone(), validate: self.validate, behaviour: DeviceOptions::default() }
    }

    /// Runs `work` on a device with no window, and fails if it leaks or upsets the validation layer.
    pub fn with_device<T>(&self, behaviour: DeviceOptions, work: impl FnOnce(&Arc<Device>) -> Result<T>) -> Result<T> {
        let device = OpenOptions { behaviour, ..self.options() }.open()?;
        // A pipeline from the cache is not compiled, and may come with no statistics.
        let cache = pipeline_cache().filter(|_| !behaviour.shader_statistics);
        let outcome =
            cache.iter().try_for_each(|folder| Ok(device.keep_pipelines_in(folder)?)).and_then(|()| work(&device));
        device.close_after(outcome)
    }
}

/// The folder that keeps compiled pipelines from run to run, if the user has a cache.
pub fn pipeline_cache() -> Option<PathBuf> {
    Cache::of_user().ok().map(|cache| cache.pipelines())
}
