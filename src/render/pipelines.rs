//! Pipelines that draw into the targets: geometry stages joined to a fragment shader, compiled when first needed.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use anyhow::Result;

use super::gpu_terrain::SHARED_SET;
use super::variant::Variant;
use crate::gpu::vk::{self, DescriptorType as Kind};
use crate::gpu::{DepthTest, Device, GraphicsPipelineDesc, Pipeline, Shader, VertexBinding};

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

pub(crate) struct Pipelines {
    device: Arc<Device>,
    /// By the names of the geometry and of the fragment shader.
    made: HashMap<(&'static str, &'static str, Variant), Pipeline>,
}

impl Pipelines {
    pub fn new(device: &Arc<Device>) -> Self {
        Self { device: device.clone(), made: HashMap::new() }
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }

    pub fn get(&mut self, geometry: &Geometry, pixels: Pixels, variant: Variant) -> Result<&Pipeline> {
        Ok(match self.made.entry((geometry.name, pixels.shader.name, variant)) {
            Entry::Occupied(made) => made.into_mut(),
            Entry::Vacant(slot) => slot.insert(compile(&self.device, geometry, pixels, variant)?),
        })
    }
}

pub(crate) fn compile(device: &Arc<Device>, geometry: &Geometry, pixels: Pixels, variant: Variant) -> Result<Pipeline> {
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
        samples: variant.samples,
        depth: pixels.depth,
        depth_format: variant.depth_format,
        reversed_z: variant.reversed_z,
        ..GraphicsPipelineDesc::new(geometry.name, &stages, pixels.writes_color.then_some(variant.color_format))
    };
    Ok(Pipeline::graphics(device, &desc)?)
}
