// The numbers that GLSL and Rust must agree on. This is their only declaration: build.rs turns each into a Rust
// constant of the same name, in `crate::constants`.
#ifndef CONSTANTS_GLSL
#define CONSTANTS_GLSL

// Descriptor set 0, which the renderer writes once a frame: src/render/gpu_terrain/mod.rs.
const uint FRAME_BINDING = 0;
const uint TILES_BINDING = 1;
const uint GROUND_BINDING = 2;
const uint HEIGHT_TILES_BINDING = 3;
const uint SLOPE_TILES_BINDING = 4;
const uint LIGHT_TILES_BINDING = 5;
const uint PAINT_TILES_BINDING = 6;
const uint RESIDENCY_BINDING = 7;
const uint ALBEDO_MAPS_BINDING = 8;
const uint NORMAL_ROUGHNESS_MAPS_BINDING = 9;
const uint SPLAT_MAPS_BINDING = 10;
const uint NOISE_MAP_BINDING = 11;
const uint DRAPED_IMAGE_BINDING = 12;
const uint SKY_LUT_BINDING = 13;

// Set 1 of the surface cache's passes. The first three are in all of them.
const uint TABLE_BINDING = 0, LIGHT_PAGES_BINDING = 1, NORMAL_ROUGHNESS_PAGES_BINDING = 2;
const uint DEPTH_BUFFER_BINDING = 3;                                   // fragment shaders
const uint SLOTS_BINDING = 3, LISTS_BINDING = 4, WORK_BINDING = 5; // compute shaders

// Set 1 of the paths that cull on the GPU.
const uint CANDIDATES_BINDING = 0, DRAWS_BINDING = 1, COUNT_BINDING = 2;

// The ids of the specialization constants in variant.glsl.
const uint SHADING_ID = 0, WIREFRAME_ID = 1, EFFECTS_ID = 2, PATCH_SIZE_ID = 3, LAYER_COUNT_ID = 4;
const uint HAS_SPLAT_ID = 5, HAS_NOISE_ID = 6, HAS_WATER_ID = 7, CUT_VOIDS_ID = 8, TAPS_ID = 9;
const uint HAS_PAINT_ID = 10, IS_STREAMED_ID = 11, IS_UNDER_WATER_ID = 12, HAS_IMAGE_ID = 13, IMAGE_HIDES_ALL_ID = 14;
const uint TARGET_IS_LINEAR_ID = 15, TARGET_IS_UNORM_ID = 16, REVERSED_Z_ID = 17, IS_PRECISE_ID = 18, PACKS_TILES_ID = 19;

// The values of SHADING.
const uint FULL = 0, FLAT = 1, NORMALS = 2, LOD = 3, WEIGHTS = 4;

// The bits of EFFECTS.
const uint HAZE_BIT = 0, TONE_MAPPING_BIT = 1, DITHER_BIT = 2, SIDES_BIT = 3, SMOOTH_TERRACES_BIT = 4;
const uint NORMAL_MAPS_BIT = 5, SPECULAR_BIT = 6, HEIGHT_BLENDING_BIT = 7, SHADOWS_BIT = 8, SKY_OCCLUSION_BIT = 9;
const uint ANTI_TILING_BIT = 10, CLIFF_PROJECTION_BIT = 11, SURFACE_CACHE_BIT = 12, PAGE_BLENDING_BIT = 13;
const uint HORIZON_CULLING_BIT = 14;

// How a layer is laid over those under it.
const uint COVER_BASE = 0, COVER_RULE = 1, COVER_OVER = 2, COVER_BESIDE = 3;

// The sides of a patch or of the map, as bits. A vertex at the foot of the map's side has AT_FOOT too.
const uint NORTH = 1, WEST = 2, SOUTH = 4, EAST = 8, AT_FOOT = 16;

const uint TILE_CELLS = 256;      // along a tile's side
const uint MAX_TILE_LEVELS = 24;  // enough for the longest map that has a legal number of samples
const uint RESIDENCY_WIDTH = 256; // of the image that holds the residency table
const uint BLOCK_CELLS = 64;      // along the side of a tessellated block
const uint MAX_LAYERS = 16;
const uint NOISE_SIDE = 256;
const uint SKY_LUT_WIDTH = 48, SKY_LUT_HEIGHT = 32;

// The surface cache. Neighbouring pages share their border texels, so a bilinear lookup never needs two of them.
const uint PAGE_CELLS = 32, PAGE_TEXELS = PAGE_CELLS + 1, PAGE_LEVELS = 30;
const uint POOL_COLUMNS = 64, MAX_STALE_PARTS = 16;

// Workgroup sizes. A device need not run more than 128 invocations in one.
const uint CLAIM_GROUP_SIDE = 8, FILL_GROUP_SIZE = 128, CULL_GROUP_SIZE = 64;
const uint MESHLETS_PER_TASK = 32, MAX_MESHLET_CELLS = 8;

#endif
