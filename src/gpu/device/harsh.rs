//! The harsh device: the least forgiving GPU that Oreum accepts, for tests on a software driver that forgives all.
//!
//! It has the least limits that Oreum requires, and the habits of real drivers: see
//! [`DeviceOptions::harsh`](crate::gpu::DeviceOptions::harsh).

use crate::gpu::device::adapter::Adapter;
use crate::gpu::device::features::Features;
use crate::gpu::device::limits::Limits;
use crate::gpu::device::requirements::least;
use crate::gpu::device::workarounds::Workarounds;
use crate::gpu::resources::image::ImageDesc;

/// The video memory that it says is free.
pub(in crate::gpu) const FREE_BYTES: u64 = 160 << 20;

impl Adapter {
    pub(super) fn make_harsh(&mut self) {
        self.features = Features::default();
        self.workarounds = Workarounds { no_precise: true, no_old_swapchain: true, ..self.workarounds };
        self.limits = Limits {
            max_image_side: least("maxImageDimension2D"),
            max_image_layers: least("maxImageArrayLayers"),
            max_index: least("maxDrawIndexedIndexValue"),
            max_indirect_draws: self.limits.max_indirect_draws.min(65535),
            max_anisotropy: 1,
            sample_counts: 1 | 4,
            max_allocation_bytes: 1 << 30,
            descriptor_alignment: 256,
            copy_alignment: self.limits.copy_alignment.max(512),
            pitch_alignment: self.limits.pitch_alignment.max(256),
            // A ring that almost nothing fits in.
            staging_bytes: 12 << 10,
            ..self.limits
        };
    }
}

/// The bytes of an image's top level as NVK lays it out: in blocks that are 64 bytes wide and up to 256 rows high.
pub(in crate::gpu) fn padded_bytes(desc: &ImageDesc, texel_bytes: usize) -> u64 {
    let row = (u64::from(desc.size.x) * texel_bytes as u64).next_multiple_of(64);
    let rows = desc.size.y.next_multiple_of(desc.size.y.next_power_of_two().clamp(8, 256));
    row * u64::from(rows) * u64::from(desc.layers.unwrap_or(1))
}
