//! The sky. It is drawn last, so that it costs nothing where terrain hides it.

use std::sync::Arc;

use anyhow::Result;

use super::frame::Frame;
use super::shaders;
use super::targets::COLOR_FORMAT;
use crate::gpu::{DepthTest, Device, GraphicsPipelineDesc, Pipeline, vk};

pub(super) struct Sky(Pipeline);

impl Sky {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let stages = [shaders::FULLSCREEN_VERT, shaders::SKY_FRAG];
        let desc = GraphicsPipelineDesc {
            sets: &[&[vk::DescriptorType::UNIFORM_BUFFER]],
            depth: DepthTest::Background,
            ..GraphicsPipelineDesc::new("sky", &stages, COLOR_FORMAT)
        };
        Ok(Self(Pipeline::graphics(device, &desc)?))
    }

    pub fn record(&self, frame: &mut Frame) -> Result<()> {
        let desc = frame.next_pass(frame.targets, c"sky");
        let uniforms = frame.uniforms();
        frame.recorder.render(&desc, |pass| {
            pass.bind_pipeline(&self.0);
            pass.bind_descriptors(&self.0, 0, &[uniforms])?;
            pass.draw(0..3);
            Ok(())
        })
    }
}
