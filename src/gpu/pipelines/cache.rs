//! A `VkPipelineCache` that is kept on disk, so that the next run need not compile its shaders again.
//!
//! A driver trusts the bytes that it is given, and may crash on damaged ones. So the file starts with a checksum that
//! covers the data and the driver's identity, and a file that fails it is ignored and replaced.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use ash::vk;

use crate::gpu::device::Device;
use crate::gpu::error::{Error, Result};
use crate::output::Output;

/// A cache only grows, so a file over this size is started afresh.
const MAX_BYTES: u64 = 64 << 20;

pub(in crate::gpu) struct PipelineCache {
    raw: vk::PipelineCache,
    file: PathBuf,
    /// The checksum of the data in the file, if that was good.
    loaded: Option<[u8; 4]>,
}

impl Device {
    /// From now on pipelines go through a cache, which is read from a file in `folder` now, and written as the device
    /// closes. A file that cannot be read or written only costs time, and is no error.
    #[doc(alias = "vkCreatePipelineCache")]
    pub fn keep_pipelines_in(&self, folder: &Path) -> Result<()> {
        let vk::PhysicalDeviceProperties { vendor_id, device_id, .. } = self.adapter().properties;
        // Two drivers of one GPU each keep their own file. A new version of a driver replaces the old version's.
        let driver = self.adapter().driver_id.as_raw();
        let (file, mut bytes) = (folder.join(format!("{vendor_id:04x}-{device_id:04x}-{driver}.vkcache")), Vec::new());
        let _ = File::open(&file).and_then(|file| file.take(MAX_BYTES).read_to_end(&mut bytes));
        let good = bytes.split_first_chunk().filter(|(checksum, data)| **checksum == self.checksum(data));

        let info = vk::PipelineCacheCreateInfo::default().initial_data(good.map_or(&[], |(_, data)| data));
        // SAFETY: the data is empty, or this very driver has written it.
        let raw = self.create("vkCreatePipelineCache", |raw| unsafe { raw.create_pipeline_cache(&info, None) })?;
        self.pipeline_cache.set(PipelineCache { raw, file, loaded: good.map(|(checksum, _)| *checksum) }).map_err(
            |_| {
                // SAFETY: nothing has used it.
                unsafe { self.raw.destroy_pipeline_cache(raw, None) };
                Error::Misuse("the device has a pipeline cache already".into())
            },
        )
    }

    /// The cache to compile with, or the null handle.
    pub(super) fn raw_pipeline_cache(&self) -> vk::PipelineCache {
        self.pipeline_cache.get().map_or(vk::PipelineCache::null(), |cache| cache.raw)
    }

    fn checksum(&self, data: &[u8]) -> [u8; 4] {
        let (properties, mut hasher) = (&self.adapter().properties, crc32fast::Hasher::new());
        // Not every driver changes its UUID with its version.
        for part in [&properties.pipeline_cache_uuid[..], &properties.driver_version.to_le_bytes(), data] {
            hasher.update(part);
        }
        hasher.finalize().to_le_bytes()
    }
}

impl PipelineCache {
    /// Writes the file, whole or not at all, if the driver has added anything.
    ///
    /// # Safety
    /// It must belong to `device`, and nothing may use it now or later.
    pub(in crate::gpu) unsafe fn save_and_destroy(self, device: &Device) {
        // SAFETY: the caller's promise.
        let data = unsafe { device.raw.get_pipeline_cache_data(self.raw) }.unwrap_or_default();
        // SAFETY: the caller's promise.
        unsafe { device.raw.destroy_pipeline_cache(self.raw, None) };

        let checksum = device.checksum(&data);
        // Software drivers give a header and nothing else.
        if data.len() > size_of::<vk::PipelineCacheHeaderVersionOne>() && Some(checksum) != self.loaded {
            let _ = self.file.parent().map(fs::create_dir_all);
            let bytes = [&checksum[..], &data].concat();
            let _ = Output::new(&self.file).and_then(|output| output.write_bytes(&bytes)?.commit_or_discard());
        }
    }
}
