//! Shows the renderer's picture in a window.

use std::sync::Arc;

use anyhow::Result;
use egui::ClippedPrimitive;
use glam::UVec2;

use super::overlay::Overlay;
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
    converter: Option<(Pipeline, Sampler)>,
}

impl Presenter {
    /// Presents in `mode` or, where that is not offered, in FIFO.
    pub fn new(device: &Arc<Device>, surface: Surface, mode: vk::PresentModeKHR) -> Result<Self> {
        Ok(Self { swapchain: Swapchain::new(device, surface, mode)?, overlay: Overlay::new(device)?, converter: None })
    }

    /// Has its pipelines compiled again when they are next needed.
    pub fn invalidate_pipelines(&mut self) {
        (self.overlay.pipeline, self.converter) = (None, None);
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
        let Self { overlay, swapchain, converter } = self;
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
                let (pipeline, sampler) = match converter {
                    Some(converter) => converter,
                    None => converter.insert(new_converter(renderer.device(), format)?),
                };
                let desc = RenderingDesc {
                    label: c"present",
                    color: Some((image, Load::DontCare)),
                    depth: None,
                    resolve: None,
                };
                recorder.render(&desc, |pass| {
                    pass.bind_pipeline(pipeline);
                    pass.bind_descriptors(pipeline, 0, &[Descriptor::Texture(picture, sampler)])
                        .map(|()| pass.draw(0..3))
                })?;
            }
            overlay.record(recorder, image, interface, scale)
        })?)
    }
}

fn new_converter(device: &Arc<Device>, format: vk::Format) -> gpu::Result<(Pipeline, Sampler)> {
    let stages = [shaders::FULLSCREEN_VERT, shaders::WINDOW_PRESENT_FRAG];
    let desc = GraphicsPipelineDesc {
        constants: &[gpu::is_srgb(format).into()],
        sets: &[&[vk::DescriptorType::COMBINED_IMAGE_SAMPLER]],
        ..GraphicsPipelineDesc::new("present", &stages, Some(format))
    };
    let sampler = Sampler::new(device, "present", vk::Filter::NEAREST, vk::SamplerAddressMode::CLAMP_TO_EDGE)?;
    Ok((Pipeline::graphics(device, &desc)?, sampler))
}
