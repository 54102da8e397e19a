//! Terrain pipelines: a path's geometry stages joined to the shared fragment shader, compiled when first needed.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use anyhow::Result;

use super::ground::GroundMaps;
use super::shaders;
use super::targets::COLOR_FORMAT;
use super::tiles::Tiles;
use crate::gpu::vk::{self, DescriptorType as Kind};
use crate::gpu::{DepthTest, Device, GraphicsPipelineDesc, Pipeline, Shader, VertexBinding};
use crate::scene::Shading;
use crate::terrain::PatchSize;

/// Set 0, which the renderer binds: `frame.glsl`, `tiles.glsl`, then `ground.glsl`.
pub(super) const SHARED_SET: [Kind; 9] = {
    const UNIFORM: Kind = Kind::UNIFORM_BUFFER;
    const TEXTURE: Kind = Kind::COMBINED_IMAGE_SAMPLER;
    [UNIFORM, UNIFORM, TEXTURE, TEXTURE, TEXTURE, UNIFORM, TEXTURE, TEXTURE, TEXTURE]
};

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

/// What the renderer's half depends on, from frame to frame.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub shading: Shading,
    pub wireframe: bool,
}

/// The pipelines of one prepared path.
pub(super) struct Pipelines {
    device: Arc<Device>,
    layer_count: u32,
    has_splat: bool,
    cuts_voids: bool,
    patch_size: PatchSize,
    made: HashMap<(&'static str, Variant), Pipeline>,
}

impl Pipelines {
    pub fn new(device: &Arc<Device>, tiles: &Tiles, ground: &GroundMaps, patch_size: PatchSize) -> Self {
        let (layer_count, has_splat, cuts_voids) = (ground.layer_count(), ground.has_splat, tiles.cuts_voids);
        Self { device: device.clone(), layer_count, has_splat, cuts_voids, patch_size, made: HashMap::new() }
    }

    pub fn get(&mut self, geometry: &Geometry, variant: Variant) -> Result<&Pipeline> {
        let slot = match self.made.entry((geometry.name, variant)) {
            Entry::Occupied(made) => return Ok(made.into_mut()),
            Entry::Vacant(slot) => slot,
        };
        let stages = [geometry.shaders, &[shaders::TERRAIN_FRAG]].concat();
        let sets = [&SHARED_SET, geometry.own_set];
        let desc = GraphicsPipelineDesc {
            // In the order of the shaders' `constant_id`s.
            constants: &[
                variant.shading as u32,
                variant.wireframe.into(),
                self.layer_count,
                self.has_splat.into(),
                self.patch_size.get(),
                self.cuts_voids.into(),
            ],
            sets: &sets[..if geometry.own_set.is_empty() { 1 } else { 2 }],
            push_constant_bytes: geometry.push_constant_bytes,
            primitive_restart: geometry.primitive_restart,
            vertex_bindings: geometry.vertex_bindings,
            topology: geometry.topology,
            wireframe: variant.wireframe,
            depth: DepthTest::Nearest,
            ..GraphicsPipelineDesc::new(geometry.name, &stages, COLOR_FORMAT)
        };
        Ok(slot.insert(Pipeline::graphics(&self.device, &desc)?))
    }
}
