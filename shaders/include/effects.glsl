// What a pipeline is specialised for: `Variant` in src/render/pipelines.rs. What is off is not even compiled.
#ifndef EFFECTS_GLSL
#define EFFECTS_GLSL

// `Shading` in src/scene/drawing.rs.
const uint FULL = 0, FLAT = 1, NORMALS = 2, LOD = 3, WEIGHTS = 4;

layout(constant_id = 0) const uint SHADING = FULL;
layout(constant_id = 1) const bool WIREFRAME = false;
layout(constant_id = 2) const uint EFFECTS = 0;
layout(constant_id = 3) const uint PATCH_SIZE = 8;
layout(constant_id = 4) const uint LAYER_COUNT = 1;
layout(constant_id = 5) const bool HAS_SPLAT = false;
layout(constant_id = 6) const bool HAS_NOISE = false;
layout(constant_id = 7) const bool HAS_WATER = false;
layout(constant_id = 8) const bool CUT_VOIDS = false;
layout(constant_id = 9) const uint TAPS = 1;
layout(constant_id = 10) const bool HAS_PAINT = false;
layout(constant_id = 11) const bool IS_STREAMED = false;
layout(constant_id = 12) const bool IS_UNDER_WATER = false; // the eye
layout(constant_id = 13) const bool HAS_IMAGE = false;
layout(constant_id = 14) const bool IMAGE_HIDES_ALL = false;

// `Effect` in src/scene/quality.rs. Those that are missing need no shader code.
const bool HAZE = (EFFECTS & 1u << 0) != 0;
const bool TONE_MAPPING = (EFFECTS & 1u << 1) != 0;
const bool DITHER = (EFFECTS & 1u << 2) != 0;
const bool NORMAL_MAPS = (EFFECTS & 1u << 5) != 0;
const bool SPECULAR = (EFFECTS & 1u << 6) != 0;
const bool HEIGHT_BLENDING = (EFFECTS & 1u << 7) != 0;
const bool SHADOWS = (EFFECTS & 1u << 8) != 0;
const bool SKY_OCCLUSION = (EFFECTS & 1u << 9) != 0;
const bool ANTI_TILING = (EFFECTS & 1u << 10) != 0;
const bool CLIFF_PROJECTION = (EFFECTS & 1u << 11) != 0;
const bool SURFACE_CACHE = (EFFECTS & 1u << 12) != 0;
const bool PAGE_BLENDING = (EFFECTS & 1u << 13) != 0;

#endif
