// The ground's layers: src/scene/ground/mod.rs, and `GroundUniforms` in src/render/gpu_terrain/ground.rs.
#ifndef LAYERS_GLSL
#define LAYERS_GLSL
#include "tiles/pyramid.glsl"

struct Layer {
    vec4 uvFromEye;    // from above: scale in xy, offset in zw
    vec2 sideOffset;   // the offsets that the other two axes need
    float variation;
    float ruggedness;
    uvec2 repeatsPerSample; // the fraction, in 32 bits, so that a product with it drops whole repeats exactly
    vec3 tint;
    uint cover;
    vec3 meanAlbedo;
    vec3 heightBand;   // from, to, fade
    vec3 slopeBand;
    vec3 curvatureBand;
    vec3 bias;
    float noise;
};

layout(set = 0, binding = GROUND_BINDING) uniform Ground {
    Layer layers[MAX_LAYERS];
    vec4 splatUv; // from metres on the map: scale in xy, offset in zw
    vec4 drapedUv; // from metres on the map to the draped image: scale in xy, offset in zw
} ground;
layout(set = 0, binding = ALBEDO_MAPS_BINDING) uniform sampler2DArray albedoMaps; // colour, and height
layout(set = 0, binding = NORMAL_ROUGHNESS_MAPS_BINDING) uniform sampler2DArray normalRoughnessMaps; // normal x and y, roughness, specular
layout(set = 0, binding = SPLAT_MAPS_BINDING) uniform sampler2DArray splatMaps;
layout(set = 0, binding = NOISE_MAP_BINDING) uniform sampler2DArray noiseMap;

// A point of the terrain, as a pixel or a texel of the surface cache sees it.
struct GroundPoint {
    vec3 nearby;  // from the eye or, in the cache, from the anchor
    uvec2 anchor; // a sample
    vec3 stepX; // to the next pixel on the right, and the next one down
    vec3 stepY;
    vec3 position; // on the map: too coarse for a texture's texels, but enough for noise
    vec3 normal;
    float curvature;
    float sun; // the visibility of each, from 0 to 1
    float sky;
    vec4 noise; // a gradient, then two values from -1 to 1
    vec4 paint[MAX_LAYERS / 4];
};

// The mip level is that of the pixel's area, not of its longer side: noise may shimmer a little, but must not blur.
vec4 noiseAt(vec2 at, vec2 stepX, vec2 stepY, float period) {
    float texels = float(NOISE_SIDE) / period;
    float level = 0.5 * log2(max(length(stepX) * length(stepY) * texels * texels, 1.0));
    return SIGNED(textureLod(noiseMap, vec3(at / period, 0.0), level));
}

#endif
