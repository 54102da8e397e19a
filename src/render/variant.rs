//! Shader variants: what a pipeline is specialised for.

use crate::constants::{self as id, by_index};
use crate::gpu::{is_srgb, vk};
use crate::scene::{Effects, Shading};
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
    pub color_format: vk::Format,
    pub depth_format: vk::Format,
    pub reversed_z: bool,
}

impl Variant {
    /// The specialization constants, by `constant_id`.
    pub fn constants(&self) -> [u32; 18] {
        use vk::Format as F;
        let is_linear =
            matches!(self.color_format, F::R16G16B16A16_SFLOAT | F::R32G32B32A32_SFLOAT | F::B10G11R11_UFLOAT_PACK32);
        by_index([
            (id::SHADING_ID, self.shading as u32),
            (id::WIREFRAME_ID, self.wireframe.into()),
            (id::EFFECTS_ID, self.effects.bits()),
            (id::PATCH_SIZE_ID, self.patch_size.get()),
            (id::LAYER_COUNT_ID, self.layer_count),
            (id::HAS_SPLAT_ID, self.has_splat.into()),
            (id::HAS_NOISE_ID, self.has_noise.into()),
            (id::HAS_WATER_ID, self.has_water.into()),
            (id::CUT_VOIDS_ID, self.cuts_voids.into()),
            (id::TAPS_ID, self.taps),
            (id::HAS_PAINT_ID, self.has_paint.into()),
            (id::IS_STREAMED_ID, self.is_streamed.into()),
            (id::IS_UNDER_WATER_ID, self.is_under_water.into()),
            (id::HAS_IMAGE_ID, self.has_image.into()),
            (id::IMAGE_HIDES_ALL_ID, self.image_hides_all.into()),
            (id::TARGET_IS_LINEAR_ID, is_linear.into()),
            (id::TARGET_IS_UNORM_ID, (!is_linear && !is_srgb(self.color_format)).into()),
            (id::REVERSED_Z_ID, self.reversed_z.into()),
        ])
    }

    /// For all but the terrain's own triangles, so that those pipelines serve every path.
    pub fn for_any_path(self) -> Self {
        Self { wireframe: false, patch_size: PatchSize::default(), ..self }
    }
}
