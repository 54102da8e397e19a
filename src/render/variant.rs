//! Shader variants: what a pipeline is specialised for.

use super::{frame::targets::Targets, gpu_terrain::GpuTerrain};
use crate::constants::{self as id, by_index};
use crate::gpu::{Device, is_srgb, vk};
use crate::scene::{Drawing, Effect, Effects, Shading, View};
use crate::terrain::PatchSize;

/// All that the renderer's half of a pipeline depends on. Most of it becomes the specialization constants of
/// `shaders/include/variant.glsl`, so that a pipeline holds no code for what is switched off.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub shading: Shading,
    pub wireframe: bool,
    pub effects: Effects,
    pub samples: u32,
    /// Texture samples that the shader takes along a slanting pixel; 0 if the sampler sees to that.
    pub taps: u32,
    pub patch_size: PatchSize,
    pub is_under_water: bool,
    /// The constants that follow from what the scene has, each with its id.
    pub scene: [(u32, u32); 9],
    pub color_format: vk::Format,
    pub depth_format: vk::Format,
    pub reversed_z: bool,
}

impl Variant {
    /// `is_cached` is whether this frame can go through the surface cache.
    pub fn new(
        device: &Device,
        gpu: &GpuTerrain,
        view: &View,
        targets: &Targets,
        patch_size: PatchSize,
        is_cached: bool,
    ) -> Self {
        let (terrain, Drawing { shading, wireframe, effects, msaa, anisotropy, .. }) =
            (gpu.store.terrain(), view.drawing);
        let is_compiled = |&effect: &Effect| view.drawing.applies(effect) && effect != Effect::HorizonCulling;
        let effects: Effects = effects.iter().filter(is_compiled).collect();
        Self {
            shading,
            wireframe,
            effects: effects.switched(&[Effect::SurfaceCache], is_cached),
            samples: msaa,
            taps: if anisotropy > 1 && !device.adapter().workarounds.anisotropy_in_shader { 0 } else { anisotropy },
            patch_size,
            is_under_water: view.eye_depth(terrain) > 0.0,
            scene: [
                (id::LAYER_COUNT_ID, gpu.ground.layers.len() as u32),
                (id::HAS_SPLAT_ID, gpu.ground.has_splat.into()),
                (id::HAS_NOISE_ID, gpu.ground.has_noise.into()),
                (id::HAS_WATER_ID, view.water_level(terrain).is_some().into()),
                (id::CUT_VOIDS_ID, gpu.cuts_voids.into()),
                (id::HAS_PAINT_ID, gpu.paint.exist().into()),
                (id::IS_STREAMED_ID, terrain.stream().is_some().into()),
                (id::HAS_IMAGE_ID, gpu.ground.image.is_some().into()),
                // Where the draped image hides every layer, no code for those is compiled.
                (id::IMAGE_HIDES_ALL_ID, (gpu.ground.image_hides_all && !gpu.paint.exist()).into()),
            ],
            color_format: targets.color.format(),
            depth_format: targets.depth.format(),
            reversed_z: targets.reversed_z,
        }
    }

    /// The specialization constants, by `constant_id`.
    pub fn constants(&self) -> [u32; 18] {
        use vk::Format as F;
        let is_linear =
            matches!(self.color_format, F::R16G16B16A16_SFLOAT | F::R32G32B32A32_SFLOAT | F::B10G11R11_UFLOAT_PACK32);
        let frame = [
            (id::SHADING_ID, self.shading as u32),
            (id::WIREFRAME_ID, self.wireframe.into()),
            (id::EFFECTS_ID, self.effects.bits()),
            (id::PATCH_SIZE_ID, self.patch_size.get()),
            (id::TAPS_ID, self.taps),
            (id::IS_UNDER_WATER_ID, self.is_under_water.into()),
            (id::TARGET_IS_LINEAR_ID, is_linear.into()),
            (id::TARGET_IS_UNORM_ID, (!is_linear && !is_srgb(self.color_format)).into()),
            (id::REVERSED_Z_ID, self.reversed_z.into()),
        ];
        by_index([frame, self.scene].concat().try_into().expect("there is a constant for each id"))
    }

    /// For all but the terrain's own triangles, so that those pipelines serve every path.
    pub fn for_any_path(self) -> Self {
        Self { wireframe: false, patch_size: PatchSize::default(), ..self }
    }
}
