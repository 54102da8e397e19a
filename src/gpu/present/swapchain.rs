//! The swapchain: acquire an image, draw to it, present it, and start over when the window changes.

use std::sync::Arc;

use ash::{khr, vk};
use glam::UVec2;

use crate::gpu::commands::barrier::Use;
use crate::gpu::commands::recorder::Recorder;
use crate::gpu::commands::recorder_ring::{FRAMES_IN_FLIGHT, RecorderRing};
use crate::gpu::commands::timeline::{PresentSemaphores, TimelineValue};
use crate::gpu::device::Device;
use crate::gpu::error::{During, Error, Result};
use crate::gpu::present::surface::Surface;
use crate::gpu::resources::handle::Owned;
use crate::gpu::resources::image::{Image, ImageDesc};

/// What became of a call to [`Swapchain::present`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presented {
    /// The picture is on its way to the screen, and is drawn when this submission completes.
    Shown(TimelineValue),
    /// The window changed under the swapchain, so the picture is lost, or shown stretched. Present again.
    OutOfDate,
    /// The window has no area, as when it is minimised.
    Hidden,
}

/// A `VkSwapchainKHR` that follows its window.
pub struct Swapchain {
    device: Arc<Device>,
    functions: khr::swapchain::Device,
    raw: vk::SwapchainKHR,
    format: vk::SurfaceFormatKHR,
    mode: vk::PresentModeKHR,
    usage: vk::ImageUsageFlags,
    /// The window size that `raw` was made for; `None` if it must be made again.
    made_for: Option<UVec2>,
    /// `raw` replaces a suboptimal swapchain, and has yet to be optimal itself. Some surfaces are suboptimal for good,
    /// and replacing it again would never end.
    is_second_try: bool,
    /// Each image with the semaphore that its present waits for. Only acquiring an image again shows that its last
    /// present has finished waiting, so this semaphore belongs to the image and not to the frame.
    images: Vec<(Image, Owned<vk::Semaphore>)>,
    /// One for each recorder, free again once that recorder's submission has finished.
    acquired: Vec<Owned<vk::Semaphore>>,
    recorders: RecorderRing,
    surface: Surface,
}

impl Swapchain {
    /// Prepares to present in `mode` or, where that is not offered, in FIFO, which always is.
    pub fn new(device: &Arc<Device>, surface: Surface, mode: vk::PresentModeKHR) -> Result<Self> {
        let adapter = device.adapter();
        // SAFETY: queries on a live surface.
        let (formats, modes, capabilities) = unsafe {
            (
                surface.functions.get_physical_device_surface_formats(adapter.raw, surface.raw),
                surface.functions.get_physical_device_surface_present_modes(adapter.raw, surface.raw),
                surface.functions.get_physical_device_surface_capabilities(adapter.raw, surface.raw),
            )
        };
        let is_offered = modes.during("vkGetPhysicalDeviceSurfacePresentModesKHR")?.contains(&mode);
        let allowed = capabilities.during("vkGetPhysicalDeviceSurfaceCapabilitiesKHR")?.supported_usage_flags;
        let optional = if device.harsh { vk::ImageUsageFlags::empty() } else { vk::ImageUsageFlags::TRANSFER_DST };
        Ok(Self {
            usage: vk::ImageUsageFlags::COLOR_ATTACHMENT | (allowed & optional),
            device: device.clone(),
            functions: khr::swapchain::Device::new(&adapter.instance.raw, &device.raw),
            raw: vk::SwapchainKHR::null(),
            format: choose_format(&formats.during("vkGetPhysicalDeviceSurfaceFormatsKHR")?)?,
            mode: if is_offered { mode } else { vk::PresentModeKHR::FIFO },
            made_for: None,
            is_second_try: false,
            images: Vec::new(),
            acquired: (0..FRAMES_IN_FLIGHT).map(|_| semaphore(device, "image acquired")).collect::<Result<_>>()?,
            recorders: RecorderRing::new(device, "present")?,
            surface,
        })
    }

    /// The format of its images.
    pub fn format(&self) -> vk::Format {
        self.format.format
    }

    /// The present mode in use.
    pub fn mode(&self) -> vk::PresentModeKHR {
        self.mode
    }

    /// Whether its images can be in [`Use::CopyTarget`]. Nearly every surface allows it, and none has to.
    pub fn takes_copies(&self) -> bool {
        self.usage.contains(vk::ImageUsageFlags::TRANSFER_DST)
    }

    /// Shows one picture. `draw` gets an image in [`Use::ColorAttachment`], with undefined contents, and leaves it so.
    pub fn present(
        &mut self,
        window_size: UVec2,
        draw: impl FnOnce(&mut Recorder, &Image) -> Result<()>,
    ) -> Result<Presented> {
        self.is_second_try &= self.made_for.is_none_or(|size| size == window_size);
        if self.made_for != Some(window_size) && !self.recreate(window_size)? {
            return Ok(Presented::Hidden);
        }
        let acquired = self.acquired[self.recorders.turn].raw;
        let recorder = self.recorders.begin()?;
        // SAFETY: `begin` has waited for the submission that last waited on `acquired`, and no image is held.
        let result = unsafe { self.functions.acquire_next_image(self.raw, u64::MAX, acquired, vk::Fence::null()) };
        if result == Err(vk::Result::ERROR_OUT_OF_DATE_KHR) {
            (self.made_for, self.is_second_try) = (None, false);
            return Ok(Presented::OutOfDate);
        }
        // A suboptimal image is still acquired, and its semaphore signalled, so it must be presented.
        let (index, was_suboptimal) = result.during("vkAcquireNextImageKHR")?;
        let (image, drawn) = &mut self.images[index as usize];
        image.only_in = recorder.recording;

        recorder.image_barrier(image, Use::Acquired, Use::ColorAttachment);
        // Even after a failure the submission must go ahead, to consume the semaphore.
        let drawing = draw(recorder, image);
        recorder.image_barrier(image, Use::ColorAttachment, Use::Present);
        let value = self.recorders.submit_with(Some(PresentSemaphores { acquired, drawn: drawn.raw }))?;

        self.device.trace("queue_present", |line| line.object(self.raw));
        let (waits, swapchains, indices) = ([drawn.raw], [self.raw], [index]);
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the queue is locked, the image is acquired, and the submission above signals `drawn`.
        let result = unsafe { self.functions.queue_present(*self.device.queue.lock(), &info) };
        drawing?;
        let is_suboptimal = match result {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => {
                (self.made_for, self.is_second_try) = (None, false);
                return Ok(Presented::OutOfDate);
            }
            result => result.during("vkQueuePresentKHR")? || was_suboptimal || self.device.harsh,
        };
        let was_second_try = std::mem::replace(&mut self.is_second_try, is_suboptimal);
        if is_suboptimal && !was_second_try {
            // A still window presents nothing more by itself, and would stay stretched.
            self.made_for = None;
            return Ok(Presented::OutOfDate);
        }
        Ok(Presented::Shown(value))
    }

    /// Swapchain recreation, after a resize or `VK_ERROR_OUT_OF_DATE_KHR`. Returns false, changing nothing,
    /// if the window has no area.
    fn recreate(&mut self, window_size: UVec2) -> Result<bool> {
        let (device, surface) = (self.device.clone(), &self.surface);
        // SAFETY: a query on a live surface.
        let capabilities =
            unsafe { surface.functions.get_physical_device_surface_capabilities(device.adapter().raw, surface.raw) }
                .during("vkGetPhysicalDeviceSurfaceCapabilitiesKHR")?;
        let Some(size) = choose_size(&capabilities, window_size) else { return Ok(false) };
        if device.adapter().workarounds.no_old_swapchain {
            self.destroy();
        }
        let alphas = capabilities.supported_composite_alpha.as_raw();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface.raw)
            .min_image_count(choose_image_count(&capabilities))
            .image_format(self.format.format)
            .image_color_space(self.format.color_space)
            .image_extent(vk::Extent2D { width: size.x, height: size.y })
            .image_array_layers(1)
            .image_usage(self.usage)
            .pre_transform(capabilities.current_transform)
            // The lowest bit is OPAQUE where that is offered, and with an alpha of 1 the others look the same.
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(1 << alphas.trailing_zeros()))
            .present_mode(self.mode)
            .clipped(true)
            .old_swapchain(self.raw);
        // SAFETY: every value is one that the surface offers.
        let created =
            device.create("vkCreateSwapchainKHR", |_| unsafe { self.functions.create_swapchain(&info, None) });
        // The old swapchain is retired whether or not that worked.
        self.destroy();
        self.raw = created?;
        self.device.set_name(self.raw, "swapchain");
        self.device.trace("create_swapchain", |line| line.size(size));

        let desc = ImageDesc { resting: Use::Present, ..ImageDesc::texture("swapchain image", self.format(), size) };
        // SAFETY: the swapchain is alive. There may be more images than were asked for.
        for raw in unsafe { self.functions.get_swapchain_images(self.raw) }.during("vkGetSwapchainImagesKHR")? {
            self.device.set_name(raw, desc.name);
            // SAFETY: the swapchain owns it, and `destroy` waits for the queue before it lets go.
            let image = unsafe { Image::from_raw(&self.device, raw, &desc) }?;
            self.images.push((image, semaphore(&self.device, "image drawn")?));
        }
        self.made_for = Some(window_size);
        Ok(true)
    }

    fn destroy(&mut self) {
        self.made_for = None;
        // Presents are not on the timeline, so only an idle queue shows that they are over. If this fails, the
        // device is lost and nothing is running.
        let _ = self.device.wait_idle();
        self.images.clear();
        // SAFETY: the queue is idle. A null handle is allowed.
        unsafe { self.functions.destroy_swapchain(std::mem::take(&mut self.raw), None) };
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.destroy();
    }
}

fn semaphore(device: &Arc<Device>, name: &str) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: the description points to nothing.
    Owned::new(device, name, "vkCreateSemaphore", |raw| unsafe { raw.create_semaphore(&Default::default(), None) })
}

/// Whether a colour attachment of this format encodes linear colours as sRGB by itself.
pub(crate) fn is_srgb(format: vk::Format) -> bool {
    matches!(format, vk::Format::B8G8R8A8_SRGB | vk::Format::R8G8B8A8_SRGB | vk::Format::A8B8G8R8_SRGB_PACK32)
}

fn choose_format(offered: &[vk::SurfaceFormatKHR]) -> Result<vk::SurfaceFormatKHR> {
    let standard = offered.iter().filter(|format| format.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR);
    (standard.min_by_key(|format| (!is_srgb(format.format), format.format != vk::Format::B8G8R8A8_SRGB)).copied())
        .ok_or_else(|| Error::Unsupported("the display offers no format in the sRGB colour space".into()))
}

fn choose_size(capabilities: &vk::SurfaceCapabilitiesKHR, window_size: UVec2) -> Option<UVec2> {
    let size = |extent: vk::Extent2D| UVec2::new(extent.width, extent.height);
    let chosen = match size(capabilities.current_extent) {
        // On Wayland the swapchain decides the window's size.
        UVec2::MAX => window_size.max(size(capabilities.min_image_extent)).min(size(capabilities.max_image_extent)),
        current => current,
    };
    (chosen.min(window_size).min_element() > 0).then_some(chosen)
}

/// One more than the minimum, so that an acquire need not wait for the driver. A maximum of 0 means no limit.
fn choose_image_count(capabilities: &vk::SurfaceCapabilitiesKHR) -> u32 {
    let most = if capabilities.max_image_count == 0 { u32::MAX } else { capabilities.max_image_count };
    most.min(capabilities.min_image_count + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn follows_what_each_window_system_reports() {
        let extent = |side| vk::Extent2D { width: side, height: side };
        let base = vk::SurfaceCapabilitiesKHR::default().min_image_extent(extent(1)).max_image_extent(extent(500));
        let window = UVec2::new(640, 480);
        assert_eq!(choose_size(&base.current_extent(extent(300)), window), Some(UVec2::splat(300)));
        assert_eq!(choose_size(&base.current_extent(extent(u32::MAX)), window), Some(UVec2::new(500, 480)));
        assert_eq!(choose_size(&base.current_extent(extent(u32::MAX)), UVec2::ZERO), None);
        assert_eq!(choose_size(&base.current_extent(extent(0)), window), None);
        assert_eq!(choose_image_count(&base.min_image_count(3).max_image_count(0)), 4);
        assert_eq!(choose_image_count(&base.min_image_count(2).max_image_count(2)), 2);
    }
}
