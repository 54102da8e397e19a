//! egui's triangles, drawn by egui-ash-renderer, which makes its own Vulkan calls and keeps its own memory.

use std::sync::Arc;

use ash::vk;
use egui::epaint::ImageDelta;
use egui::{ClippedPrimitive, ColorImage, TextureId, TextureOptions};
use egui_ash_renderer::allocator::DefaultAllocator;
use egui_ash_renderer::{DynamicRendering, Options, RenderMode, Renderer};
use glam::UVec2;

use super::device::Device;
use super::error::Result;
use super::handle::Owned;
use super::recorder_ring::FRAMES_IN_FLIGHT;
use super::rendering::Rendering;
use super::swapchain::Swapchain;

/// Draws a user interface over one swapchain's images, at most once in each of its presents.
///
/// It is not public, because only that rule keeps the library from freeing buffers that the GPU is reading.
pub struct Overlay {
    renderer: Renderer<DefaultAllocator>,
    upload_pool: Owned<vk::CommandPool>,
    device: Arc<Device>,
}

impl Overlay {
    /// Builds its pipeline for the swapchain's format.
    pub fn new(device: &Arc<Device>, swapchain: &Swapchain) -> Result<Self> {
        let adapter = device.adapter();
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(adapter.queue_family);
        // SAFETY: the device has a queue of this family.
        let create = |raw: &ash::Device| unsafe { raw.create_command_pool(&info, None) };
        let upload_pool = Owned::new(device, "font uploads", "vkCreateCommandPool", create)?;
        let mode = RenderMode::DynamicRendering(DynamicRendering {
            color_attachment_format: swapchain.format(),
            depth_attachment_format: None,
            stencil_attachment_format: None,
        });
        let options = Options {
            in_flight_frames: FRAMES_IN_FLIGHT,
            srgb_framebuffer: swapchain.encodes_srgb(),
            ..Options::default()
        };
        let renderer =
            Renderer::with_default_allocator(&adapter.instance.raw, adapter.raw, device.raw.clone(), mode, options)?;
        Ok(Self { renderer, upload_pool, device: device.clone() })
    }

    /// Replaces the font atlas. The library frees the old one at once, so this waits for the queue to be idle.
    ///
    /// It is always the whole atlas: the library updates part of one from the undefined layout, in which a GPU may
    /// throw the rest away.
    pub fn set_font_atlas(&mut self, atlas: ColorImage) -> Result<()> {
        let (queue, whole) = (*self.device.queue.lock(), ImageDelta::full(atlas, TextureOptions::LINEAR));
        Ok(self
            .device
            .while_idle(|| self.renderer.set_texture(queue, self.upload_pool.raw, TextureId::default(), &whole))??)
    }

    /// Records its draws into a pass over a swapchain image of this size.
    pub fn draw(&mut self, pass: &mut Rendering, size: UVec2, scale: f32, shapes: &[ClippedPrimitive]) -> Result<()> {
        let (_, commands) = pass.0.command("egui", |line| line.number("shapes", shapes.len() as u64));
        Ok(self.renderer.cmd_draw(commands, vk::Extent2D { width: size.x, height: size.y }, scale, shapes)?)
    }
}

impl Drop for Overlay {
    fn drop(&mut self) {
        // The library's objects do not go through the deletion queue. If this fails, nothing is running.
        let _ = self.device.wait_idle();
    }
}
