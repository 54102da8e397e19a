//! Shows the renderer's picture in a window.

use std::sync::Arc;

use anyhow::Result;
use egui::{ClippedPrimitive, ColorImage};
use glam::UVec2;

use super::renderer::Renderer;
use super::shaders;
use crate::gpu::{
    Descriptor, Device, GraphicsPipelineDesc, Load, Overlay, Pipeline, Presented, RenderingDesc, Sampler, Surface,
    Swapchain, vk,
};

/// A swapchain, and the pass that copies a finished picture into it.
pub struct Presenter {
    overlay: Overlay,
    swapchain: Swapchain,
    pipeline: Pipeline,
    sampler: Sampler,
}

impl Presenter {
    /// Presents in `mode` or, where that is not offered, in FIFO.
    pub fn new(device: &Arc<Device>, surface: Surface, mode: vk::PresentModeKHR) -> Result<Self> {
        let swapchain = Swapchain::new(device, surface, mode)?;
        let stages = [shaders::FULLSCREEN_VERT, shaders::PRESENT_FRAG];
        let desc = GraphicsPipelineDesc {
            constants: &[swapchain.encodes_srgb().into()],
            sets: &[&[vk::DescriptorType::COMBINED_IMAGE_SAMPLER]],
            ..GraphicsPipelineDesc::new("present", &stages, swapchain.format())
        };
        let sampler = Sampler::new(device, "present", vk::Filter::NEAREST, vk::SamplerAddressMode::CLAMP_TO_EDGE)?;
        Ok(Self {
            overlay: Overlay::new(device, &swapchain)?,
            pipeline: Pipeline::graphics(device, &desc)?,
            swapchain,
            sampler,
        })
    }

    /// The present mode in use.
    pub fn mode(&self) -> vk::PresentModeKHR {
        self.swapchain.mode()
    }

    /// Replaces the glyphs that the interface is drawn with.
    pub fn set_font_atlas(&mut self, atlas: ColorImage) -> Result<()> {
        Ok(self.overlay.set_font_atlas(atlas)?)
    }

    /// Shows the last frame that `renderer` drew, under an interface at so many pixels to a point.
    pub fn present(
        &mut self,
        renderer: &Renderer,
        window_size: UVec2,
        (interface, scale): (&[ClippedPrimitive], f32),
    ) -> Result<Presented> {
        let picture = Descriptor::Texture(&renderer.targets()?.color, &self.sampler);
        Ok(self.swapchain.present(window_size, |recorder, image| {
            recorder.render(
                &RenderingDesc { label: c"present", color: (image, Load::DontCare), depth: None, resolve: None },
                |pass| {
                    pass.bind_pipeline(&self.pipeline);
                    pass.bind_descriptors(&self.pipeline, 0, &[picture])?;
                    pass.draw(0..3);
                    self.overlay.draw(pass, image.size(), scale, interface)
                },
            )
        })?)
    }
}
