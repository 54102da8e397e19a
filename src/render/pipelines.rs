//! Pipelines that draw into the targets: geometry stages joined to a fragment shader, compiled when first needed.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use anyhow::Result;

use super::shaders;
use super::targets::COLOR_FORMAT;
use crate::gpu::vk::{self, DescriptorType as Kind};
use crate::gpu::{DepthTest, Device, GraphicsPipelineDesc, Pipeline, Shader, VertexBinding};
use crate::scene::{Effect, Effects, Shading};
use crate::terrain::PatchSize;

/// Set 0, which the renderer binds: `frame.glsl`, `tiles.glsl`, `ground.glsl`, `air.glsl`, the paint, `residency.glsl`
/// and `draped_image.glsl`.
pub(super) const SHARED_SET: [Kind; 15] = {
    let mut kinds = [Kind::COMBINED_IMAGE_SAMPLER; 15];
    (kinds[0], kinds[1], kinds[6]) = (Kind::UNIFORM_BUFFER, Kind::UNIFORM_BUFFER, Kind::UNIFORM_BUFFER);
    kinds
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

/// All that the renderer's half depends on. Most of it becomes the constants of `shaders/include/effects.glsl`, so that
/// a pipeline holds no code for what is switched off.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    pub shading: Shading,
    pub wireframe: bool,
    pub effects: Effects,
    pub samples: u32,
    /// Texture samples that the shader takes along a slanting pixel; 0 if the sampler sees to that.
    pub taps: u32,
    pub patch_size: PatchSize,
    pub layer_count: u32,
    pub has_splat: bool,
    pub has_noise: bool,
    pub has_water: bool,
    pub cuts_voids: bool,
    pub has_paint: bool,
    pub is_streamed: bool,
    pub is_under_water: bool,
    pub has_image: bool,
    /// Whether the draped image hides every layer, so that no code for those is compiled.
    pub image_hides_all: bool,
}

/// The renderer's half of a pipeline.
#[derive(Clone, Copy)]
pub(super) struct Pixels {
    pub shader: Shader<'static>,
    pub depth: DepthTest,
    pub writes_color: bool,
}

impl Pixels {
    pub fn shaded(shader: Shader<'static>, depth: DepthTest) -> Self {
        Self { shader, depth, writes_color: true }
    }
}

impl Variant {
    /// In the order of their `constant_id`s.
    pub fn constants(&self) -> [u32; 15] {
        [
            self.shading as u32,
            self.wireframe.into(),
            self.effects.bits(),
            self.patch_size.get(),
            self.layer_count,
            self.has_splat.into(),
            self.has_noise.into(),
            self.has_water.into(),
            self.cuts_voids.into(),
            self.taps,
            self.has_paint.into(),
            self.is_streamed.into(),
            self.is_under_water.into(),
            self.has_image.into(),
            self.image_hides_all.into(),
        ]
    }

    /// For all but the terrain's own triangles, so that those pipelines serve every path.
    pub fn for_any_path(self) -> Self {
        Self { wireframe: false, patch_size: PatchSize::default(), ..self }
    }
}

pub(super) struct Pipelines {
    device: Arc<Device>,
    made: HashMap<(&'static str, Variant), Pipeline>,
}

impl Pipelines {
    pub fn new(device: &Arc<Device>) -> Self {
        Self { device: device.clone(), made: HashMap::new() }
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }

    /// With the surface cache, terrain leaves only its depth, and is shaded from that afterwards.
    pub fn terrain(&mut self, geometry: &Geometry, variant: Variant) -> Result<&Pipeline> {
        let is_cached = variant.effects.has(Effect::SurfaceCache);
        let shader = if is_cached { shaders::DEPTH_FRAG } else { shaders::TERRAIN_FRAG };
        self.get(geometry, Pixels { shader, depth: DepthTest::Nearest, writes_color: !is_cached }, variant)
    }

    pub fn get(&mut self, geometry: &Geometry, pixels: Pixels, variant: Variant) -> Result<&Pipeline> {
        Ok(match self.made.entry((geometry.name, variant)) {
            Entry::Occupied(made) => made.into_mut(),
            Entry::Vacant(slot) => slot.insert(compile(&self.device, geometry, pixels, variant)?),
        })
    }
}

pub(super) fn compile(device: &Arc<Device>, geometry: &Geometry, pixels: Pixels, variant: Variant) -> Result<Pipeline> {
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
        ..GraphicsPipelineDesc::new(geometry.name, &stages, pixels.writes_color.then_some(COLOR_FORMAT))
    };
    Ok(Pipeline::graphics(device, &desc)?)
}
