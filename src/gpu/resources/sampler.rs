//! Samplers.

use std::sync::Arc;

use ash::vk;

use crate::gpu::device::Device;
use crate::gpu::error::{Error, Result};
use crate::gpu::resources::handle::Owned;

/// A `VkSampler`.
pub struct Sampler(pub(in crate::gpu) Owned<vk::Sampler>);

impl Sampler {
    /// A sampler that filters alike within and between mip levels, so that `LINEAR` is trilinear.
    pub fn new(device: &Arc<Device>, name: &str, filter: vk::Filter, address: vk::SamplerAddressMode) -> Result<Self> {
        Self::create(device, name, &describe(filter, address))
    }

    /// A bilinear one for an image with one level, whose coordinates count texels.
    pub fn in_texels(device: &Arc<Device>, name: &str) -> Result<Self> {
        let info = describe(vk::Filter::LINEAR, vk::SamplerAddressMode::CLAMP_TO_EDGE);
        Self::create(
            device,
            name,
            &info.mipmap_mode(vk::SamplerMipmapMode::NEAREST).max_lod(0.0).unnormalized_coordinates(true),
        )
    }

    /// A trilinear one that takes up to `anisotropy` samples along a surface that is seen at a slant. With
    /// [`anisotropy_in_shader`](crate::gpu::Workarounds::anisotropy_in_shader) it takes one, and the shader must take the rest.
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
        let taken = if device.adapter().workarounds.anisotropy_in_shader { 1 } else { anisotropy };
        let info = describe(vk::Filter::LINEAR, address).anisotropy_enable(taken > 1).max_anisotropy(taken as f32);
        Self::create(device, name, &info)
    }

    fn create(device: &Arc<Device>, name: &str, info: &vk::SamplerCreateInfo) -> Result<Self> {
        // SAFETY: `info` points to nothing.
        Owned::new(device, name, "vkCreateSampler", |raw| unsafe { raw.create_sampler(info, None) }).map(Self)
    }
}

fn describe(filter: vk::Filter, address: vk::SamplerAddressMode) -> vk::SamplerCreateInfo<'static> {
    let between_levels = match filter {
        vk::Filter::NEAREST => vk::SamplerMipmapMode::NEAREST,
        _ => vk::SamplerMipmapMode::LINEAR,
    };
    vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .mipmap_mode(between_levels)
        .address_mode_u(address)
        .address_mode_v(address)
        .address_mode_w(address)
        .max_lod(vk::LOD_CLAMP_NONE)
}
