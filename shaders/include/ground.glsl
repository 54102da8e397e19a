// The material at a point: src/scene/ground.rs, and `GroundUniforms` in src/render/ground.rs.
#ifndef GROUND_GLSL
#define GROUND_GLSL

layout(constant_id = 2) const uint LAYER_COUNT = 1;
layout(constant_id = 3) const bool HAS_SPLAT = false;

const uint MAX_LAYERS = 16;
const uint COVER_RULE = 1, COVER_BESIDE = 3;

// A layer with less weight than this is not sampled. It is about what 8-bit weights are off by.
const float LEAST_WEIGHT = 0.008;

struct Layer {
    vec4 uvFromEye; // scale in xy, offset in zw
    vec3 tint;
    uint cover;
    vec3 heightBand; // from, to, fade
    vec3 slopeBand;
};

layout(set = 0, binding = 5) uniform Ground {
    Layer layers[MAX_LAYERS];
    vec4 splatUvFromEye;
} ground;
layout(set = 0, binding = 6) uniform sampler2DArray albedoMaps;
layout(set = 0, binding = 7) uniform sampler2DArray finishMaps; // normal x and y, roughness, specular
layout(set = 0, binding = 8) uniform sampler2DArray splatMaps;

// A point of the terrain, as a pixel sees it.
struct GroundPoint {
    vec2 fromEye; // metres east and south
    vec2 stepX;   // to the next pixel on the right, and the next one down
    vec2 stepY;
    float height;
    vec2 slope;
};

struct Material {
    vec3 albedo;
    vec2 bump; // the normal's lean toward the east and the north
    float roughness;
    float specular;
};

// Explicit gradients, because implicit ones are undefined where neighbouring pixels take different branches.
vec4 sampleMap(sampler2DArray maps, uint index, vec4 uvFromEye, GroundPoint point) {
    vec2 scale = uvFromEye.xy;
    return textureGrad(maps, vec3(point.fromEye * scale + uvFromEye.zw, index), point.stepX * scale, point.stepY * scale);
}

float inBand(vec3 band, float value) {
    return smoothstep(-band.z, band.z, min(value - band.x, band.y - value));
}

// From the top layer down, each takes its share of what the layers above it left uncovered.
float[MAX_LAYERS] layerWeights(GroundPoint point) {
    vec4 splat[MAX_LAYERS / 4];
    for (uint i = 0; 4 * i < LAYER_COUNT; i++) {
        splat[i] = HAS_SPLAT ? sampleMap(splatMaps, i, ground.splatUvFromEye, point) : vec4(0.0);
    }
    float steepness = degrees(atan(length(point.slope)));

    float weights[MAX_LAYERS];
    float uncovered = 1.0, toShare = 1.0;
    for (uint i = LAYER_COUNT - 1; i > 0; i--) {
        Layer layer = ground.layers[i];
        float byRule = inBand(layer.heightBand, point.height) * inBand(layer.slopeBand, steepness);
        weights[i] = toShare * (layer.cover == COVER_RULE ? byRule : splat[i / 4][i % 4]);
        uncovered = max(uncovered - weights[i], 0.0);
        toShare = layer.cover == COVER_BESIDE ? toShare : uncovered;
    }
    weights[0] = uncovered;
    return weights;
}

Material materialAt(GroundPoint point) {
    float weights[MAX_LAYERS] = layerWeights(point);
    uint present = 0;
    for (uint i = 0; i < LAYER_COUNT; i++) {
        present |= uint(weights[i] > LEAST_WEIGHT) << i;
    }

    vec3 albedo = vec3(0.0);
    vec4 finish = vec4(0.0);
    float total = 0.0;
    for (; present != 0; present &= present - 1) {
        uint i = findLSB(present);
        float weight = weights[i] - LEAST_WEIGHT;
        albedo += weight * ground.layers[i].tint * sampleMap(albedoMaps, i, ground.layers[i].uvFromEye, point).rgb;
        finish += weight * sampleMap(finishMaps, i, ground.layers[i].uvFromEye, point);
        total += weight;
    }
    finish /= total;
    // 128 is level. Taking 127.5 for it, as 2x - 1 does, would tilt every flat normal map.
    return Material(albedo / total, (finish.xy * 255.0 - 128.0) / 127.0, finish.z, finish.w);
}

#endif
