//! Samplers.

use std::sync::Arc;

use ash::vk;

use super::device::Device;
use super::error::{During, Error, Result};
use super::handle::Owned;

/// A `VkSampler`.
pub struct Sampler(pub(super) Owned<vk::Sampler>);

impl Sampler {
    /// A sampler that filters alike within and between mip levels, so that `LINEAR` is trilinear.
    pub fn new(device: &Arc<Device>, name: &str, filter: vk::Filter, address: vk::SamplerAddressMode) -> Result<Self> {
        Self::create(device, name, filter, address, 1)
    }

    /// A trilinear one that takes up to `anisotropy` samples along a surface that is seen at a slant. Without
    /// [sound anisotropy](super::Limits::has_sound_anisotropy) it takes one, and the shader must take the rest.
    pub fn anisotropic(
        device: &Arc<Device>,
        name: &str,
        address: vk::SamplerAddressMode,
        anisotropy: u32,
    ) -> Result<Self> {
        let most = device.limits().max_anisotropy;
        if anisotropy > most.max(1) {
            return Err(Error::Unsupported(format!(
                "an anisotropy of {anisotropy} is over this device's limit of {most}; ask for less"
            )));
        }
        Self::create(
            device,
            name,
            vk::Filter::LINEAR,
            address,
            if device.limits().has_sound_anisotropy { anisotropy } else { 1 },
        )
    }

    fn create(
        device: &Arc<Device>,
        name: &str,
        filter: vk::Filter,
        address: vk::SamplerAddressMode,
        anisotropy: u32,
    ) -> Result<Self> {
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
            .anisotropy_enable(anisotropy > 1)
            .max_anisotropy(anisotropy as f32)
            .max_lod(vk::LOD_CLAMP_NONE);
        // SAFETY: `info` points to nothing.
        let raw = unsafe { device.raw.create_sampler(&info, None) }.during("vkCreateSampler")?;
        Ok(Self(Owned::new(device, raw, name)))
    }
}
