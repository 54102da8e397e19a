//! The images that a frame is drawn to: the renderer's own, or a host program's.

use anyhow::{Context, Result};
use glam::UVec2;
use image::RgbImage;

use crate::gpu::{Device, Image, ImageDesc, Staging, Use, vk};
use crate::memory;

/// Shaders write linear light, and the hardware encodes it. Blue is first, as in most swapchains.
const PICTURE_FORMAT: vk::Format = vk::Format::B8G8R8A8_SRGB;
const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;
/// For linear light that is tone mapped by a pass of its own.
const HDR_FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;

/// The process's memory for each pixel that is read back: colour and depth, each mapped and then copied.
const READBACK_BYTES: u64 = 16;
/// The process's memory for each MSAA sample on a software device, which may crash when it runs out, instead of failing.
const SAMPLE_BYTES: u64 = 12;

/// A host program's attachments, from [`Image::from_raw`]. They have one size and one number of samples.
#[derive(Clone, Copy)]
pub struct HostTargets<'a> {
    /// A float format gets linear light, for the host to tone map. Any other gets the finished picture, in sRGB.
    pub color: &'a Image,
    /// The surface cache is used only if this is `D32_SFLOAT`, with reversed Z, and can be sampled.
    pub depth: &'a Image,
}

/// What a pipeline must know of the targets.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct TargetFormats {
    pub color: vk::Format,
    pub depth: vk::Format,
    pub samples: u32,
    pub reversed_z: bool,
}

impl TargetFormats {
    /// Those of the renderer's own targets, in a frame without objects.
    pub fn offscreen(device: &Device, samples: u32) -> Result<Self> {
        device.limits().check_samples(samples)?;
        Ok(Self { color: PICTURE_FORMAT, depth: DEPTH_FORMAT, samples, reversed_z: true })
    }
}

/// What one frame's passes draw to.
#[derive(Clone, Copy)]
pub(crate) struct Targets<'a> {
    pub color: &'a Image,
    pub depth: &'a Image,
    /// Where `color` is resolved to, if it has several samples or linear light.
    pub resolve: Option<&'a Image>,
    pub reversed_z: bool,
    /// Whether the targets are a host's, so that nothing is known of their last use.
    pub is_hosts: bool,
}

impl Targets<'_> {
    pub fn formats(&self) -> TargetFormats {
        let Self { color, depth, reversed_z, .. } = *self;
        TargetFormats { color: color.format(), depth: depth.format(), samples: color.desc().samples, reversed_z }
    }

    /// The use that one of them is in before the frame's first pass.
    pub fn last_use(&self, image: &Image) -> Use {
        if self.is_hosts { Use::Anything } else { image.desc().resting }
    }

    /// Whether the surface cache can find a pixel's point from its depth, precisely enough.
    pub fn has_readable_depth(&self) -> bool {
        let is_sampled = self.depth.desc().usage.contains(vk::ImageUsageFlags::SAMPLED);
        is_sampled && self.reversed_z && self.depth.format() == vk::Format::D32_SFLOAT
    }
}

/// The renderer's own images. Frames in flight share them: the queue runs frames in order, and barriers keep it so.
pub(crate) struct OffscreenTargets {
    pub picture: Image,
    depth: Image,
    /// What is drawn to in place of `picture`, if there are several samples or the light is to stay linear.
    unresolved: Option<Image>,
    /// The size, the samples, and whether the light stays linear.
    pub made_for: (UVec2, u32, bool),
}

impl OffscreenTargets {
    pub fn new(staging: &mut Staging, made_for @ (size, samples, is_hdr): (UVec2, u32, bool)) -> Result<Self> {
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
            ..ImageDesc::texture("picture", PICTURE_FORMAT, size)
        };
        let depth = ImageDesc {
            // The surface cache reads it, which it does only without multisampling.
            usage: Usage::DEPTH_STENCIL_ATTACHMENT | if samples == 1 { Usage::SAMPLED } else { Usage::empty() },
            resting: Use::DepthAttachment,
            samples,
            ..ImageDesc::texture("depth buffer", DEPTH_FORMAT, size)
        };
        let unresolved = match is_hdr {
            true => ImageDesc { name: "linear light", format: HDR_FORMAT, samples, ..color },
            false => ImageDesc {
                name: "multisampled picture",
                samples,
                usage: Usage::COLOR_ATTACHMENT,
                resting: Use::ColorAttachment,
                ..color
            },
        };
        Ok(Self {
            picture: Image::new(staging, &color)?,
            depth: Image::new(staging, &depth)?,
            unresolved: (samples > 1 || is_hdr).then(|| Image::new(staging, &unresolved)).transpose()?,
            made_for,
        })
    }

    pub fn targets(&self) -> Targets<'_> {
        let (color, resolve) =
            self.unresolved.as_ref().map_or((&self.picture, None), |color| (color, Some(&self.picture)));
        Targets { color, depth: &self.depth, resolve, reversed_z: true, is_hosts: false }
    }

    pub fn read_color(&self, staging: &mut Staging) -> Result<RgbImage> {
        let lock = staging.lock_rect_read_only::<[u8; 4]>(&self.picture, self.picture.rect(0))?;
        let mut picture = RgbImage::new(self.picture.size().x, self.picture.size().y);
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
