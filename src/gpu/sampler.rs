//! Samplers.

use std::sync::Arc;

use ash::vk;

use super::device::Device;
use super::error::{During, Result};
use super::handle::Owned;

/// A `VkSampler`.
pub struct Sampler(pub(super) Owned<vk::Sampler>);

impl Sampler {
    /// A sampler that filters alike within and between mip levels, so that `LINEAR` is trilinear.
    pub fn new(device: &Arc<Device>, name: &str, filter: vk::Filter, address: vk::SamplerAddressMode) -> Result<Self> {
        let between_levels = match filter {
            vk::Filter::NEAREST => vk::SamplerMipmapMode::NEAREST,
            _ => vk::SamplerMipmapMode::LINEAR,
        };
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(filter)
            .min_filter(filter)
            .mipmap_mode(between_levels)
            .address_mode_u(address)
            .address_mode_v(address)
            .address_mode_w(address)
            .max_lod(vk::LOD_CLAMP_NONE);
        // SAFETY: `info` points to nothing.
        let raw = unsafe { device.raw.create_sampler(&info, None) }.during("vkCreateSampler")?;
        Ok(Self(Owned::new(device, raw, name)))
    }
}
