//! Shader variants: what a pipeline is specialised for.

use crate::constants::{self as id, by_index};
use crate::gpu::{Device, is_srgb, vk};
use crate::render::frame::targets::TargetFormats;
use crate::render::gpu_terrain::tile_layout::TileLayout;
use crate::scene::{Cover, Drawing, Effect, Effects, Layer, Scene, Shading, View};
use crate::terrain::{Heightmap, PatchSize};

/// What a scene has, as far as that decides which code its shaders need.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Contents {
    pub cuts_voids: bool,
    pub has_paint: bool,
    pub is_streamed: bool,
    layers: u32,
    has_splat: bool,
    has_noise: bool,
    has_image: bool,
    image_hides_layers: bool,
    packs_tiles: bool,
}

impl Contents {
    pub fn of(scene @ Scene { ground, terrain, .. }: &Scene, tiles: TileLayout) -> Self {
        let is_noisy =
            |layer: &Layer| layer.variation > 0.0 || matches!(layer.cover, Cover::Rule(rule) if rule.noise > 0.0);
        Self {
            cuts_voids: scene.cuts_voids(),
            has_paint: scene.paint.is_some(),
            is_streamed: terrain.stream().is_some(),
            layers: ground.layers.len() as u32,
            has_splat: ground.splat.is_some(),
            has_noise: ground.layers.iter().any(is_noisy),
            has_image: ground.image.is_some(),
            image_hides_layers: ground.image.as_ref().is_some_and(|image| image.hides_all(terrain.size())),
            packs_tiles: tiles.is_packed(),
        }
    }
}

/// All that the renderer's half of a pipeline depends on. Most of it becomes the specialization constants of
/// `shaders/include/variant.glsl`, so that a pipeline holds no code for what is switched off.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub shading: Shading,
    pub wireframe: bool,
    pub effects: Effects,
    /// Texture samples that the shader takes along a slanting pixel; 0 if the sampler sees to that.
    pub taps: u32,
    pub patch_size: PatchSize,
    pub has_water: bool,
    pub is_under_water: bool,
    pub is_precise: bool,
    pub contents: Contents,
    pub formats: TargetFormats,
}

impl Variant {
    /// `is_cached` is whether this frame can go through the surface cache.
    pub fn new(
        device: &Device,
        contents: Contents,
        terrain: &Heightmap,
        view: &View,
        formats: TargetFormats,
        patch_size: PatchSize,
        is_cached: bool,
    ) -> Self {
        let (Drawing { shading, wireframe, effects, anisotropy, .. }, workarounds) =
            (view.drawing, device.adapter().workarounds);
        let is_compiled = |&effect: &Effect| view.drawing.applies(effect) && effect != Effect::HorizonCulling;
        let effects: Effects = effects.iter().filter(is_compiled).collect();
        Self {
            shading,
            wireframe,
            effects: effects.switched(&[Effect::SurfaceCache], is_cached),
            taps: if anisotropy > 1 && !workarounds.anisotropy_in_shader { 0 } else { anisotropy },
            patch_size,
            has_water: view.water_level(terrain).is_some(),
            is_under_water: view.eye_depth(terrain) > 0.0,
            is_precise: !workarounds.no_precise,
            contents,
            formats,
        }
    }

    /// The specialization constants, by `constant_id`.
    pub fn constants(&self) -> [u32; 20] {
        use vk::Format as F;
        let Self { contents, formats, .. } = *self;
        let is_linear =
            matches!(formats.color, F::R16G16B16A16_SFLOAT | F::R32G32B32A32_SFLOAT | F::B10G11R11_UFLOAT_PACK32);
        by_index([
            (id::SHADING_ID, self.shading as u32),
            (id::WIREFRAME_ID, self.wireframe.into()),
            (id::EFFECTS_ID, self.effects.bits()),
            (id::PATCH_SIZE_ID, self.patch_size.get()),
            (id::TAPS_ID, self.taps),
            (id::HAS_WATER_ID, self.has_water.into()),
            (id::IS_UNDER_WATER_ID, self.is_under_water.into()),
            (id::IS_PRECISE_ID, self.is_precise.into()),
            (id::LAYER_COUNT_ID, contents.layers),
            (id::HAS_SPLAT_ID, contents.has_splat.into()),
            (id::HAS_NOISE_ID, contents.has_noise.into()),
            (id::CUT_VOIDS_ID, contents.cuts_voids.into()),
            (id::HAS_PAINT_ID, contents.has_paint.into()),
            (id::IS_STREAMED_ID, contents.is_streamed.into()),
            (id::PACKS_TILES_ID, contents.packs_tiles.into()),
            (id::HAS_IMAGE_ID, contents.has_image.into()),
            // Where the draped image hides every layer, no code for those is compiled.
            (id::IMAGE_HIDES_ALL_ID, (contents.image_hides_layers && !contents.has_paint).into()),
            (id::TARGET_IS_LINEAR_ID, is_linear.into()),
            (id::TARGET_IS_UNORM_ID, (!is_linear && !is_srgb(formats.color)).into()),
            (id::REVERSED_Z_ID, formats.reversed_z.into()),
        ])
    }

    /// For shaders that do not colour what the eye sees, so that those pipelines serve above and under water alike.
    pub fn for_any_eye(self) -> Self {
        Self { is_under_water: false, ..self }
    }

    /// For all but the terrain's own triangles, so that those pipelines serve every path.
    pub fn for_any_path(self) -> Self {
        Self { wireframe: false, patch_size: PatchSize::default(), ..self }
    }
}
