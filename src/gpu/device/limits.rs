//! The limits that the rest of the program asks about.

use ash::vk;

use crate::gpu::error::{Error, Result};

/// The sizes and alignments that the backend keeps to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The longest side of an image or render target, in texels.
    pub max_image_side: u32,
    /// The most layers in an array image.
    pub max_image_layers: u32,
    /// The largest value in an index buffer.
    pub max_index: u32,
    /// The most draws in one indirect call.
    pub max_indirect_draws: u32,
    /// The most anisotropy in a sampler; 1 without the feature.
    pub max_anisotropy: u32,
    /// The numbers of samples that colour and depth targets can both have, each as its own bit.
    pub sample_counts: u32,
    /// Vertices snap to a grid of 2 to this power steps in each pixel: 8 on GPUs, and at least 4.
    pub sub_pixel_bits: u32,
    /// The largest single buffer or allocation, in bytes.
    pub max_allocation_bytes: u64,
    /// What a uniform or storage buffer's offset must be a multiple of.
    pub descriptor_alignment: u64,
    /// What a copy's offset in a staging buffer is rounded up to.
    pub copy_alignment: u64,
    /// What the pitch of a locked rectangle is rounded up to.
    pub pitch_alignment: u64,
    /// The size of the staging ring, in bytes.
    pub staging_bytes: u64,
}

impl Limits {
    pub(in crate::gpu) fn new(limits: &vk::PhysicalDeviceLimits, max_allocation_bytes: u64) -> Self {
        // 16 bytes suit every texel format and every element type.
        let alignment = |bytes: u64| bytes.max(16).next_power_of_two();
        Self {
            max_image_side: (limits.max_image_dimension2_d)
                .min(limits.max_framebuffer_width)
                .min(limits.max_framebuffer_height),
            max_image_layers: limits.max_image_array_layers,
            max_index: limits.max_draw_indexed_index_value,
            max_indirect_draws: limits.max_draw_indirect_count,
            max_anisotropy: limits.max_sampler_anisotropy as u32,
            sample_counts: (limits.framebuffer_color_sample_counts & limits.framebuffer_depth_sample_counts).as_raw(),
            sub_pixel_bits: limits.sub_pixel_precision_bits,
            max_allocation_bytes,
            descriptor_alignment: alignment(
                limits.min_uniform_buffer_offset_alignment.max(limits.min_storage_buffer_offset_alignment),
            ),
            copy_alignment: alignment(limits.optimal_buffer_copy_offset_alignment),
            pitch_alignment: alignment(limits.optimal_buffer_copy_row_pitch_alignment),
            staging_bytes: 8 << 20,
        }
    }

    /// Fails, and names the choices, if targets cannot have so many samples in a pixel.
    pub fn check_samples(&self, samples: u32) -> Result<()> {
        let offered = || (0..7).map(|bit| 1 << bit).filter(|count| self.sample_counts & count != 0);
        if offered().any(|count| count == samples) {
            return Ok(());
        }
        let choices = Vec::from_iter(offered().map(|count| count.to_string())).join(", ");
        Err(Error::Unsupported(format!("this device has no {samples}x MSAA; ask for one of: {choices}")))
    }
}
