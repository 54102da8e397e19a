//! The host's own mesh: a red pyramid, drawn against the depth that Oreum has left.

use anyhow::Result;
use ash::vk;
use oreum::glam::Mat4;

use crate::{COLOR_FORMAT, DEPTH_FORMAT, SIZE, glsl};

const VERTEX_SHADER: &str = "#version 460
    layout(push_constant) uniform Pushed { mat4 viewProjection; };
    layout(location = 0) flat out float outLight;

    const vec3 FOOT = vec3(2048, 0, 2300);
    const vec3 CORNERS[4] = {{0, 0, 130}, {130, 0, 0}, {0, 0, -130}, {-130, 0, 0}};

    void main() {
        int face = gl_VertexIndex / 3, corner = gl_VertexIndex % 3;
        vec3 position = FOOT + (corner == 2 ? vec3(0, 560, 0) : CORNERS[(face + corner) % 4]);
        gl_Position = viewProjection * vec4(position, 1.0);
        outLight = face < 2 ? 0.35 : 0.8;
    }";
const FRAGMENT_SHADER: &str = "#version 460
    layout(location = 0) flat in float inLight;
    layout(location = 0) out vec4 outColor;
    void main() { outColor = vec4(inLight, 0.0, 0.0, 1.0); }";

const AREA: vk::Rect2D =
    vk::Rect2D { offset: vk::Offset2D { x: 0, y: 0 }, extent: vk::Extent2D { width: SIZE.x, height: SIZE.y } };

pub struct Tower {
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
}

impl Tower {
    pub unsafe fn new(device: &ash::Device, reversed_z: bool) -> Result<Self> {
        let pushed = [vk::PushConstantRange { stage_flags: vk::ShaderStageFlags::VERTEX, offset: 0, size: 64 }];
        let layout = device
            .create_pipeline_layout(&vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&pushed), None)?;
        let mut stages = Vec::new();
        for shader in [glsl::compile("tower.vert", VERTEX_SHADER)?, glsl::compile("tower.frag", FRAGMENT_SHADER)?] {
            let module =
                device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(shader.words), None)?;
            stages.push(vk::PipelineShaderStageCreateInfo::default().stage(shader.stage).module(module).name(c"main"));
        }

        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewports = [vk::Viewport::default().width(SIZE.x as f32).height(SIZE.y as f32).max_depth(1.0)];
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&[AREA]);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(true)
            .depth_compare_op(if reversed_z { vk::CompareOp::GREATER } else { vk::CompareOp::LESS });
        let opaque = [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&opaque);
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&[COLOR_FORMAT])
            .depth_attachment_format(DEPTH_FORMAT);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&vertex_input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .layout(layout)
            .push_next(&mut formats);
        let pipelines = device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
        stages.iter().for_each(|stage| device.destroy_shader_module(stage.module, None));
        Ok(Self { layout, pipeline: pipelines.map_err(|(_, error)| error)?[0] })
    }

    /// Oreum has left both targets in their attachment layouts, behind a barrier, so the pass can simply load them.
    pub unsafe fn draw(
        &self,
        device: &ash::Device,
        commands: vk::CommandBuffer,
        [color, depth]: [vk::ImageView; 2],
        view_projection: Mat4,
    ) {
        let loaded = vk::RenderingAttachmentInfo::default().load_op(vk::AttachmentLoadOp::LOAD);
        let color = [loaded.image_view(color).image_layout(vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL)];
        let depth = loaded.image_view(depth).image_layout(vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL);
        let info = vk::RenderingInfo::default().render_area(AREA).layer_count(1);
        device.cmd_begin_rendering(commands, &info.color_attachments(&color).depth_attachment(&depth));
        device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, self.pipeline);
        device.cmd_push_constants(
            commands,
            self.layout,
            vk::ShaderStageFlags::VERTEX,
            0,
            bytemuck::bytes_of(&view_projection),
        );
        device.cmd_draw(commands, 12, 1, 0, 0);
        device.cmd_end_rendering(commands);
    }

    pub unsafe fn destroy(self, device: &ash::Device) {
        device.destroy_pipeline(self.pipeline, None);
        device.destroy_pipeline_layout(self.layout, None);
    }
}
