// The specialization constants of a shader variant: `Variant` in src/render/pipelines/variant.rs. What is off is not even compiled.
#ifndef VARIANT_GLSL
#define VARIANT_GLSL
#include "constants.glsl"

layout(constant_id = SHADING_ID) const uint SHADING = FULL;
layout(constant_id = WIREFRAME_ID) const bool WIREFRAME = false;
layout(constant_id = EFFECTS_ID) const uint EFFECTS = 0;
layout(constant_id = PATCH_SIZE_ID) const uint PATCH_SIZE = 8;
layout(constant_id = LAYER_COUNT_ID) const uint LAYER_COUNT = 1;
layout(constant_id = HAS_SPLAT_ID) const bool HAS_SPLAT = false;
layout(constant_id = HAS_NOISE_ID) const bool HAS_NOISE = false;
layout(constant_id = HAS_WATER_ID) const bool HAS_WATER = false;
layout(constant_id = CUT_VOIDS_ID) const bool CUT_VOIDS = false;
layout(constant_id = TAPS_ID) const uint TAPS = 1;
layout(constant_id = HAS_PAINT_ID) const bool HAS_PAINT = false;
layout(constant_id = IS_STREAMED_ID) const bool IS_STREAMED = false;
layout(constant_id = IS_UNDER_WATER_ID) const bool IS_UNDER_WATER = false; // the eye
layout(constant_id = HAS_IMAGE_ID) const bool HAS_IMAGE = false;
layout(constant_id = IMAGE_HIDES_ALL_ID) const bool IMAGE_HIDES_ALL = false;
layout(constant_id = TARGET_IS_LINEAR_ID) const bool TARGET_IS_LINEAR = false;
layout(constant_id = TARGET_IS_UNORM_ID) const bool TARGET_IS_UNORM = false;
layout(constant_id = REVERSED_Z_ID) const bool REVERSED_Z = true;
layout(constant_id = IS_PRECISE_ID) const bool IS_PRECISE = true;   // false where the qualifier `precise` is removed
layout(constant_id = PACKS_TILES_ID) const bool PACKS_TILES = true; // false only spares arithmetic, so true is always right

// `Effect` in src/scene/view/quality.rs. Those that are missing need no shader code.
const bool HAZE = (EFFECTS & 1u << HAZE_BIT) != 0;
const bool TONE_MAPPING = (EFFECTS & 1u << TONE_MAPPING_BIT) != 0;
const bool DITHER = (EFFECTS & 1u << DITHER_BIT) != 0;
const bool NORMAL_MAPS = (EFFECTS & 1u << NORMAL_MAPS_BIT) != 0;
const bool SPECULAR = (EFFECTS & 1u << SPECULAR_BIT) != 0;
const bool HEIGHT_BLENDING = (EFFECTS & 1u << HEIGHT_BLENDING_BIT) != 0;
const bool SHADOWS = (EFFECTS & 1u << SHADOWS_BIT) != 0;
const bool SKY_OCCLUSION = (EFFECTS & 1u << SKY_OCCLUSION_BIT) != 0;
const bool ANTI_TILING = (EFFECTS & 1u << ANTI_TILING_BIT) != 0;
const bool CLIFF_PROJECTION = (EFFECTS & 1u << CLIFF_PROJECTION_BIT) != 0;
const bool SURFACE_CACHE = (EFFECTS & 1u << SURFACE_CACHE_BIT) != 0;
const bool PAGE_BLENDING = (EFFECTS & 1u << PAGE_BLENDING_BIT) != 0;

#endif
