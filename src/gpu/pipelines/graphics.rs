//! Graphics pipelines: shaders and all the fixed-function state that Direct3D 9 set one render state at a time.

use std::sync::Arc;

use ash::vk;

use crate::gpu::commands::rendering::MAX_COLOR_ATTACHMENTS;
use crate::gpu::device::Device;
use crate::gpu::error::{Error, Result};
use crate::gpu::pipelines::pipeline::Pipeline;
use crate::gpu::pipelines::shader::Shader;

/// The layout of one vertex buffer: Direct3D's vertex declaration, for one stream.
#[derive(Clone, Copy, Debug)]
pub struct VertexBinding<'a> {
    /// Bytes from one element to the next.
    pub stride: usize,
    /// Whether it steps per vertex or per instance.
    pub rate: vk::VertexInputRate,
    /// Each attribute's format and offset. Locations count up from 0, across all bindings.
    pub attributes: &'a [(vk::Format, usize)],
}

impl<'a> VertexBinding<'a> {
    /// For a buffer with a `T` for each vertex.
    pub const fn per_vertex<T>(attributes: &'a [(vk::Format, usize)]) -> Self {
        Self { stride: size_of::<T>(), rate: vk::VertexInputRate::VERTEX, attributes }
    }

    /// For a buffer with a `T` for each instance.
    pub const fn per_instance<T>(attributes: &'a [(vk::Format, usize)]) -> Self {
        Self { stride: size_of::<T>(), rate: vk::VertexInputRate::INSTANCE, attributes }
    }
}

/// What a pipeline does with the depth buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DepthTest {
    /// The pass has no depth buffer.
    None,
    /// Keep the nearest fragment, and record its depth.
    Nearest,
    /// Draw only where nothing has been drawn.
    Background,
    /// Draw only where something has been, and record nothing. For geometry that is infinitely far.
    Foreground,
}

/// What a graphics [`Pipeline`] is to be.
#[derive(Clone, Copy, Debug)]
pub struct GraphicsPipelineDesc<'a> {
    /// For debuggers and messages.
    pub name: &'a str,
    /// Its stages.
    pub shaders: &'a [Shader<'a>],
    /// The value of each specialization constant, by `constant_id`.
    pub constants: &'a [u32],
    /// The kind of each binding of each descriptor set.
    pub sets: &'a [&'a [vk::DescriptorType]],
    /// The size of its push constants; 128 bytes are always allowed.
    pub push_constant_bytes: usize,
    /// Its vertex buffers, by binding.
    pub vertex_bindings: &'a [VertexBinding<'a>],
    /// How indices make triangles. A patch for tessellation is one vertex.
    pub topology: vk::PrimitiveTopology,
    /// Whether an index of all ones starts a new strip.
    pub primitive_restart: bool,
    /// Draw edges only.
    pub wireframe: bool,
    /// Leave out back faces, whose corners run clockwise.
    pub culls: bool,
    /// Lay its colours, which are premultiplied by their alpha, over what is there.
    pub blends: bool,
    /// The formats of its colour attachments, followed by `UNDEFINED`.
    pub color_formats: [vk::Format; MAX_COLOR_ATTACHMENTS],
    /// Its samples in each pixel.
    pub samples: u32,
    /// How it uses the depth buffer.
    pub depth: DepthTest,
    /// The depth buffer's format. The default is `D32_SFLOAT`.
    pub depth_format: vk::Format,
    /// Reversed Z, the default: depth is 1 at the near plane, and 0 far away.
    pub reversed_z: bool,
}

impl<'a> GraphicsPipelineDesc<'a> {
    /// A filled, culled and opaque triangle list with no inputs and no depth buffer.
    pub fn new(name: &'a str, shaders: &'a [Shader<'a>], color_formats: impl IntoIterator<Item = vk::Format>) -> Self {
        let mut color_formats = color_formats.into_iter();
        Self {
            name,
            shaders,
            constants: &[],
            sets: &[],
            vertex_bindings: &[],
            topology: vk::PrimitiveTopology::TRIANGLE_LIST,
            primitive_restart: false,
            push_constant_bytes: 0,
            wireframe: false,
            culls: true,
            blends: false,
            color_formats: std::array::from_fn(|_| color_formats.next().unwrap_or_default()),
            samples: 1,
            depth: DepthTest::None,
            depth_format: vk::Format::D32_SFLOAT,
            reversed_z: true,
        }
    }
}

impl Pipeline {
    /// Compiles a graphics pipeline for dynamic rendering. The viewport and scissor are set by the pass.
    pub fn graphics(device: &Arc<Device>, desc: &GraphicsPipelineDesc) -> Result<Self> {
        if desc.wireframe && !device.features().fill_mode_non_solid {
            return Err(Error::Unsupported("this device cannot draw wireframes: it lacks fillModeNonSolid".into()));
        }
        let (bindings, attributes) = describe_vertices(desc.vertex_bindings);
        for attribute in &attributes {
            device.trace_unlisted_format(attribute.format, vk::FormatFeatureFlags::VERTEX_BUFFER);
        }
        let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&bindings)
            .vertex_attribute_descriptions(&attributes);
        let input_assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(desc.topology)
            .primitive_restart_enable(desc.primitive_restart);
        let tessellation = vk::PipelineTessellationStateCreateInfo::default().patch_control_points(1);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let rasterization = vk::PipelineRasterizationStateCreateInfo::default()
            .polygon_mode(if desc.wireframe { vk::PolygonMode::LINE } else { vk::PolygonMode::FILL })
            .cull_mode(if desc.culls { vk::CullModeFlags::BACK } else { vk::CullModeFlags::NONE })
            .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
            .line_width(1.0);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(desc.samples));
        let depth_stencil = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(desc.depth != DepthTest::None)
            .depth_write_enable(desc.depth == DepthTest::Nearest)
            .depth_compare_op(match (desc.depth, desc.reversed_z) {
                (DepthTest::Foreground, true) => vk::CompareOp::LESS,
                (DepthTest::Foreground, false) => vk::CompareOp::GREATER,
                (_, true) => vk::CompareOp::GREATER_OR_EQUAL,
                (_, false) => vk::CompareOp::LESS_OR_EQUAL,
            });
        let colors = desc.color_formats.iter().take_while(|&&format| format != vk::Format::UNDEFINED).count();
        let blend = [describe_blending(desc.blends); MAX_COLOR_ATTACHMENTS];
        let color_blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blend[..colors]);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let depth_format = if desc.depth == DepthTest::None { vk::Format::UNDEFINED } else { desc.depth_format };
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&desc.color_formats[..colors])
            .depth_attachment_format(depth_format);

        // State for stages that the pipeline lacks is ignored.
        let info = vk::GraphicsPipelineCreateInfo::default()
            .flags(device.pipeline_flags())
            .vertex_input_state(&vertex_input)
            .input_assembly_state(&input_assembly)
            .tessellation_state(&tessellation)
            .viewport_state(&viewport)
            .rasterization_state(&rasterization)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth_stencil)
            .color_blend_state(&color_blend)
            .dynamic_state(&dynamic)
            .push_next(&mut rendering);
        let GraphicsPipelineDesc { name, shaders, sets, push_constant_bytes, constants, .. } = *desc;
        let call = (name, "vkCreateGraphicsPipelines");
        let pipeline = Self::new(device, call, shaders, (sets, push_constant_bytes), constants, |stages, layout| {
            let info = [info.stages(stages).layout(layout)];
            // SAFETY: the modules and the layout are alive. That they agree is asked of the caller; see the module `gpu`.
            unsafe { device.raw.create_graphics_pipelines(device.raw_pipeline_cache(), &info, None) }
        })?;
        Ok(Self { graphics: Some((desc.topology, desc.depth)), ..pipeline })
    }
}

fn describe_blending(blends: bool) -> vk::PipelineColorBlendAttachmentState {
    vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::RGBA)
        .blend_enable(blends)
        .src_color_blend_factor(vk::BlendFactor::ONE)
        .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
        .src_alpha_blend_factor(vk::BlendFactor::ONE)
        .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
}

fn describe_vertices(
    layouts: &[VertexBinding],
) -> (Vec<vk::VertexInputBindingDescription>, Vec<vk::VertexInputAttributeDescription>) {
    let (mut bindings, mut attributes) = (Vec::new(), Vec::new());
    for (binding, layout) in (0..).zip(layouts) {
        bindings.push(vk::VertexInputBindingDescription {
            binding,
            stride: layout.stride as u32,
            input_rate: layout.rate,
        });
        for &(format, offset) in layout.attributes {
            let location = attributes.len() as u32;
            attributes.push(vk::VertexInputAttributeDescription { location, binding, format, offset: offset as u32 });
        }
    }
    (bindings, attributes)
}
