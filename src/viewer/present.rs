//! Shows the renderer's picture in a window.

use std::sync::Arc;

use anyhow::Result;
use egui::ClippedPrimitive;
use glam::UVec2;

use super::overlay::{self, Overlay};
use crate::gpu::{
    self, Descriptor, Device, GraphicsPipelineDesc, Load, Pipeline, Presented, RenderingDesc, Sampler, Surface,
    Swapchain, Use, vk,
};
use crate::render::{Renderer, shaders};

/// A swapchain, and what puts a finished picture into it.
pub struct Presenter {
    pub(super) overlay: Overlay,
    pub(super) swapchain: Swapchain,
    /// For a swapchain that cannot take the picture's bytes as they are.
    converter: Pipeline,
    sampler: Sampler,
}

impl Presenter {
    /// Presents in `mode` or, where that is not offered, in FIFO.
    pub fn new(device: &Arc<Device>, surface: Surface, mode: vk::PresentModeKHR) -> Result<Self> {
        let swapchain = Swapchain::new(device, surface, mode)?;
        let sampler = Sampler::new(device, "present", vk::Filter::NEAREST, vk::SamplerAddressMode::CLAMP_TO_EDGE)?;
        let format = swapchain.format();
        Ok(Self {
            overlay: Overlay::new(device, format)?,
            converter: new_converter(device, format)?,
            sampler,
            swapchain,
        })
    }

    /// Compiles its pipelines again, after shaders have been reloaded.
    pub fn renew_pipelines(&mut self, device: &Arc<Device>) -> Result<()> {
        let format = self.swapchain.format();
        (self.overlay.pipeline, self.converter) =
            (overlay::new_pipeline(device, format)?, new_converter(device, format)?);
        Ok(())
    }

    /// Shows the last frame that `renderer` drew, under an interface at so many pixels to a point.
    /// The interface may have no texture but the font atlas.
    pub fn present(
        &mut self,
        renderer: &Renderer,
        window_size: UVec2,
        (interface, scale): (&[ClippedPrimitive], f32),
    ) -> Result<Presented> {
        let picture = renderer.picture()?;
        let Self { overlay, swapchain, converter, sampler } = self;
        let (format, can_copy) = (swapchain.format(), swapchain.takes_copies());
        Ok(swapchain.present(window_size, |recorder, image| {
            // The sizes differ for a moment while the window is being resized.
            if can_copy && (picture.format(), picture.size()) == (format, image.size()) {
                recorder.image_barrier(picture, Use::FragmentRead, Use::CopySource);
                recorder.discard_barrier(image, Use::ColorAttachment, Use::CopyTarget);
                recorder.copy_image(picture, image);
                recorder.image_barrier(image, Use::CopyTarget, Use::ColorAttachment);
                recorder.image_barrier(picture, Use::CopySource, Use::FragmentRead);
            } else {
                let desc = RenderingDesc {
                    label: c"present",
                    color: Some((image, Load::DontCare)),
                    depth: None,
                    resolve: None,
                };
                recorder.render(&desc, |pass| {
                    pass.bind_pipeline(converter);
                    pass.bind_descriptors(converter, 0, &[Descriptor::Texture(picture, sampler)])
                        .map(|()| pass.draw(0..3))
                })?;
            }
            overlay.record(recorder, image, interface, scale)
        })?)
    }
}

fn new_converter(device: &Arc<Device>, format: vk::Format) -> gpu::Result<Pipeline> {
    let stages = [shaders::FULLSCREEN_VERT, shaders::WINDOW_PRESENT_FRAG];
    let desc = GraphicsPipelineDesc {
        constants: &[gpu::is_srgb(format).into()],
        sets: &[&[vk::DescriptorType::COMBINED_IMAGE_SAMPLER]],
        ..GraphicsPipelineDesc::new("present", &stages, Some(format))
    };
    Pipeline::graphics(device, &desc)
}
