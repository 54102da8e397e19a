//! The offscreen colour and depth images that every frame is drawn to.

use anyhow::{Context, Result};
use glam::UVec2;
use image::RgbImage;

use crate::gpu::{Image, ImageDesc, Staging, Use, vk};
use crate::memory;

/// Shaders write linear light, and the hardware encodes it. Blue is first, as in most swapchains.
pub(super) const COLOR_FORMAT: vk::Format = vk::Format::B8G8R8A8_SRGB;

/// The process's memory for each pixel that is read back: colour and depth, each mapped and then copied.
const READBACK_BYTES: u64 = 16;
/// The process's memory for each MSAA sample on a software device, which may crash when it runs out, instead of failing.
const SAMPLE_BYTES: u64 = 12;

/// Frames in flight share one pair: the queue runs them in order, and the barriers between them keep it so.
pub(super) struct Targets {
    pub color: Image,
    pub depth: Image,
    pub samples: u32,
    /// What is drawn to in place of `color`, if there is more than one sample.
    multisampled: Option<Image>,
}

impl Targets {
    pub fn new(staging: &mut Staging, size: UVec2, samples: u32) -> Result<Self> {
        use vk::ImageUsageFlags as Usage;
        // A size past the device's limit gets that message instead.
        if size.max_element() <= staging.device().limits().max_image_side {
            let is_software = staging.device().adapter().is_software();
            let pixel_bytes = READBACK_BYTES + if is_software { SAMPLE_BYTES * u64::from(samples) } else { 0 };
            memory::check_available(pixel_bytes * size.as_u64vec2().element_product())
                .with_context(|| format!("cannot draw a picture of {}x{}", size.x, size.y))?;
        }
        let color = ImageDesc {
            usage: Usage::COLOR_ATTACHMENT | Usage::SAMPLED,
            resting: Use::FragmentRead,
            ..ImageDesc::texture("picture", COLOR_FORMAT, size)
        };
        let depth = ImageDesc {
            // The surface cache reads it, which it does only without multisampling.
            usage: Usage::DEPTH_STENCIL_ATTACHMENT | if samples == 1 { Usage::SAMPLED } else { Usage::empty() },
            resting: Use::DepthAttachment,
            samples,
            ..ImageDesc::texture("depth buffer", vk::Format::D32_SFLOAT, size)
        };
        let multisampled = ImageDesc {
            name: "multisampled picture",
            samples,
            usage: Usage::COLOR_ATTACHMENT,
            resting: Use::ColorAttachment,
            ..color
        };
        Ok(Self {
            color: Image::new(staging, &color)?,
            depth: Image::new(staging, &depth)?,
            multisampled: (samples > 1).then(|| Image::new(staging, &multisampled)).transpose()?,
            samples,
        })
    }

    pub fn drawn_to(&self) -> &Image {
        self.multisampled.as_ref().unwrap_or(&self.color)
    }

    /// For a frame's last pass.
    pub fn resolve_target(&self) -> Option<&Image> {
        self.multisampled.as_ref().map(|_| &self.color)
    }

    pub fn read_color(&self, staging: &mut Staging) -> Result<RgbImage> {
        let lock = staging.lock_rect_read_only::<[u8; 4]>(&self.color, self.color.rect(0))?;
        let mut picture = RgbImage::new(self.color.size().x, self.color.size().y);
        for (pixel, &[blue, green, red, _]) in picture.pixels_mut().zip(lock.rows().flatten()) {
            pixel.0 = [red, green, blue];
        }
        Ok(picture)
    }

    /// The buffer holds near / depth, so the 0 that it is cleared to becomes infinity.
    pub fn read_depth(&self, staging: &mut Staging, near_plane: f32) -> Result<Vec<f32>> {
        let lock = staging.lock_rect_read_only::<f32>(&self.depth, self.depth.rect(0))?;
        Ok(lock.rows().flatten().map(|stored| near_plane / stored).collect())
    }
}
