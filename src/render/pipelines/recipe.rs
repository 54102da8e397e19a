//! What a pipeline is made from: a draw path's geometry stages joined to a fragment shader, or a compute shader.

use std::sync::Arc;

use anyhow::Result;

use crate::gpu::vk::{self, DescriptorType as Kind};
use crate::gpu::{DepthTest, Device, GraphicsPipelineDesc, Pipeline, Shader, VertexBinding};
use crate::render::SHARED_SET;
use crate::render::pipelines::variant::Variant;

/// A draw path's half of a pipeline: everything up to the rasteriser.
#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    /// Names the pipeline, and tells a path's geometries apart.
    pub name: &'static str,
    /// The stages before the fragment shader. The last one writes the outputs of `shaders/include/vertex.glsl`.
    pub shaders: &'static [Shader<'static>],
    /// Its vertex buffers.
    pub vertex_bindings: &'static [VertexBinding<'static>],
    /// How indices make triangles.
    pub topology: vk::PrimitiveTopology,
    /// Whether an index of all ones starts a new strip.
    pub primitive_restart: bool,
    /// The bindings of descriptor set 1, which is the path's own.
    pub own_set: &'static [Kind],
    /// The size of its push constants.
    pub push_constant_bytes: usize,
}

impl Geometry {
    /// A triangle list with no inputs.
    pub const fn new(name: &'static str, shaders: &'static [Shader<'static>]) -> Self {
        let topology = vk::PrimitiveTopology::TRIANGLE_LIST;
        Self {
            name,
            shaders,
            vertex_bindings: &[],
            topology,
            primitive_restart: false,
            own_set: &[],
            push_constant_bytes: 0,
        }
    }
}

/// The renderer's half of a pipeline.
#[derive(Clone, Copy)]
pub(crate) struct Pixels {
    pub shader: Shader<'static>,
    pub depth: DepthTest,
    pub writes_color: bool,
}

impl Pixels {
    pub fn shaded(shader: Shader<'static>, depth: DepthTest) -> Self {
        Self { shader, depth, writes_color: true }
    }
}

/// A compute shader that binds descriptor set 0, and a set 1 of its own.
#[derive(Clone, Copy)]
pub(crate) struct Compute {
    pub shader: Shader<'static>,
    pub own_set: &'static [Kind],
    pub push_constant_bytes: usize,
}

/// All that it takes to compile one pipeline.
#[derive(Clone, Copy)]
pub(crate) enum Recipe {
    Graphics(Geometry, Pixels, Variant),
    /// With no variant, the shader has no specialization constants.
    Compute(Compute, Option<Variant>),
}

/// Tells recipes apart: the pipeline's name, that of its last shader, and its variant.
pub(super) type Key = (&'static str, &'static str, Option<Variant>);

impl Recipe {
    /// For all but the terrain's own triangles, so that the pipeline serves every path.
    pub fn for_any_path(geometry: &Geometry, pixels: Pixels, variant: Variant) -> Self {
        Self::Graphics(*geometry, pixels, variant.for_any_path())
    }

    pub(super) fn key(&self) -> Key {
        match self {
            Self::Graphics(geometry, pixels, variant) => (geometry.name, pixels.shader.name, Some(*variant)),
            Self::Compute(compute, variant) => ("", compute.shader.name, *variant),
        }
    }

    pub(super) fn compile(&self, device: &Arc<Device>) -> Result<Pipeline> {
        match *self {
            Self::Graphics(geometry, pixels, variant) => compile_graphics(device, &geometry, pixels, variant),
            Self::Compute(Compute { shader, own_set, push_constant_bytes, .. }, variant) => {
                let constants = variant.map_or(Vec::new(), |variant| variant.constants().into());
                Ok(Pipeline::compute(device, &shader, &[&SHARED_SET, own_set], push_constant_bytes, &constants)?)
            }
        }
    }
}

fn compile_graphics(device: &Arc<Device>, geometry: &Geometry, pixels: Pixels, variant: Variant) -> Result<Pipeline> {
    let stages = [geometry.shaders, &[pixels.shader]].concat();
    let sets = [&SHARED_SET, geometry.own_set];
    let desc = GraphicsPipelineDesc {
        constants: &variant.constants(),
        sets: &sets[..if geometry.own_set.is_empty() { 1 } else { 2 }],
        push_constant_bytes: geometry.push_constant_bytes,
        primitive_restart: geometry.primitive_restart,
        vertex_bindings: geometry.vertex_bindings,
        topology: geometry.topology,
        wireframe: variant.wireframe,
        samples: variant.formats.samples,
        depth: pixels.depth,
        depth_format: variant.formats.depth,
        reversed_z: variant.formats.reversed_z,
        ..GraphicsPipelineDesc::new(geometry.name, &stages, pixels.writes_color.then_some(variant.formats.color))
    };
    Ok(Pipeline::graphics(device, &desc)?)
}
