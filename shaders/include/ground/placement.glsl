// How much of each layer lies at a point: splat maps, rules and paint. src/scene/ground/weights.rs does the same on the CPU.
#ifndef PLACEMENT_GLSL
#define PLACEMENT_GLSL
#include "variant.glsl"
#include "ground/layers.glsl"

float inBand(vec3 band, float value, float shift) {
    value += shift * band.z;
    return smoothstep(-band.z, band.z, min(value - band.x, band.y - value));
}

float byRule(Layer layer, uint index, GroundPoint point, float steepness) {
    // Neighbouring layers take different noise, so that their borders do not run side by side.
    vec2 noise = layer.noise * (index % 2 == 0 ? point.noise.zw : point.noise.wz * vec2(1.0, -1.0));
    float northness = -1.414 * point.normal.z;
    return inBand(layer.heightBand, point.position.y, noise.x + layer.bias.x * point.curvature + layer.bias.z * northness)
        * inBand(layer.slopeBand, steepness, noise.y + layer.bias.y * point.curvature)
        * inBand(layer.curvatureBand, point.curvature, 0.3 * noise.y);
}

// The sum of the layers' paint, which is 1 where it hides all that lies beneath.
float paintAmount(GroundPoint point) {
    float painted = 0.0;
    for (uint i = 0; HAS_PAINT && i < LAYER_COUNT; i++) {
        painted += point.paint[i / 4][i % 4];
    }
    return painted;
}

// From the top layer down, each takes its fraction of what the layers above it left uncovered.
float[MAX_LAYERS] layerWeights(GroundPoint point) {
    vec4 splat[MAX_LAYERS / 4];
    vec2 scale = ground.splatUv.xy, uv = point.position.xz * scale + ground.splatUv.zw;
    for (uint i = 0; 4 * i < LAYER_COUNT; i++) {
        splat[i] = HAS_SPLAT ? textureGrad(splatMaps, vec3(uv, i), point.stepX.xz * scale, point.stepY.xz * scale) : vec4(0.0);
    }
    float steepness = degrees(atan(length(point.normal.xz), point.normal.y));

    float weights[MAX_LAYERS];
    float uncovered = 1.0, available = 1.0;
    for (uint i = LAYER_COUNT - 1; i > 0; i--) {
        Layer layer = ground.layers[i];
        weights[i] = available * (layer.cover == COVER_RULE ? byRule(layer, i, point, steepness) : splat[i / 4][i % 4]);
        uncovered = max(uncovered - weights[i], 0.0);
        available = layer.cover == COVER_BESIDE ? available : uncovered;
    }
    weights[0] = uncovered;

    float painted = paintAmount(point);
    for (uint i = 0; HAS_PAINT && i < LAYER_COUNT; i++) {
        weights[i] = (point.paint[i / 4][i % 4] + weights[i] * max(1.0 - painted, 0.0)) / max(painted, 1.0);
    }
    return weights;
}

#endif
