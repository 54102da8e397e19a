// The material at a point: the strongest layers, blended, and the draped image over them.
#ifndef MATERIAL_GLSL
#define MATERIAL_GLSL
#include "ground/draped_image.glsl"
#include "ground/layer_maps.glsl"
#include "ground/placement.glsl"

// A layer with less weight than this is not sampled. It is about what 8-bit weights are off by.
const float LEAST_WEIGHT = 0.008;
// Doublings of a layer's weight, from the bottom of its height map to the top.
const float HEIGHT_CONTRAST = 14.0;

struct Material {
    vec3 albedo;
    vec3 normal;
    float roughness;
    float specular;
};

// The fifth greatest weight. Only the four layers above it are sampled, and by how far they are above it, so that one
// fades out before another takes its place.
float cutOff(float weights[MAX_LAYERS]) {
    vec4 top = vec4(0.0);
    float fifth = 0.0;
    for (uint i = 0; LAYER_COUNT > 4 && i < LAYER_COUNT; i++) {
        fifth = max(fifth, min(top.w, weights[i]));
        top = max(top, min(vec4(1.0, top.xyz), weights[i]));
    }
    // Where five tie, all are taken.
    return max(min(fifth, 0.98 * top.x), LEAST_WEIGHT);
}

Material layersAt(GroundPoint point) {
    float weights[MAX_LAYERS] = layerWeights(point);
    float least = cutOff(weights);
    uint present = 0;
    for (uint i = 0; i < LAYER_COUNT; i++) {
        present |= uint(weights[i] > least) << i;
    }

    LayerSample sum = LayerSample(vec4(0.0), vec3(0.0), vec2(0.0));
    vec2 unevenness = vec2(0.0);
    for (; present != 0; present &= present - 1) {
        uint i = findLSB(present);
        LayerSample layer = sampleLayer(i, point);
        float weight = (weights[i] - least) * (HEIGHT_BLENDING ? exp2(HEIGHT_CONTRAST * (layer.albedo.a - 0.5)) : 1.0);
        sum.albedo += weight * vec4(ground.layers[i].tint * layer.albedo.rgb, 1.0);
        sum.bump += weight * layer.bump;
        sum.roughnessSpecular += weight * layer.roughnessSpecular;
        unevenness += weight * ground.layers[i].variation * vec2(1.0, ground.layers[i].ruggedness);
    }
    float normalizer = 1.0 / sum.albedo.a;
    vec3 albedo = sum.albedo.rgb * normalizer, bump = sum.bump * normalizer;

    if (HAS_NOISE) {
        // Real ground is drier on ridges and in patches, and is broken at every scale that the heights leave out.
        unevenness *= normalizer;
        float dryness = point.noise.w + 0.6 * point.curvature;
        albedo *= exp2(unevenness.x * (dryness * mix(vec3(0.42, 0.24, 0.16), vec3(0.24, 0.17, 0.1), unevenness.y) + 0.2 * point.noise.z) + 0.35 * unevenness.y * point.noise.z);
        vec3 crags = vec3(point.noise.x, 0.0, point.noise.y);
        bump -= 0.55 * unevenness.y * (crags - point.normal * dot(crags, point.normal));
    }
    vec3 normal = NORMAL_MAPS ? normalize(point.normal * sqrt(max(1.0 - dot(bump, bump), 0.15)) + bump) : point.normal;
    return Material(albedo, normal, sum.roughnessSpecular.x * normalizer, sum.roughnessSpecular.y * normalizer);
}

// The draped image lies over the rules and splat maps, and under the paint. It is flat and matte.
Material materialAt(GroundPoint point) {
    if (!HAS_IMAGE) {
        return layersAt(point);
    }
    vec4 image = drapedAt(point) * max(1.0 - paintAmount(point), 0.0);
    float shown = 1.0 - image.a;
    if (IMAGE_HIDES_ALL || shown < LEAST_WEIGHT) {
        return Material(image.rgb / image.a, point.normal, 0.5, 0.0);
    }
    // Paint takes its fraction of all that the image leaves, so that no other layer shows at a stroke's soft edge.
    for (uint group = 0; HAS_PAINT && 4 * group < LAYER_COUNT; group++) {
        point.paint[group] /= shown;
    }
    Material layers = layersAt(point);
    vec3 normal = normalize(mix(point.normal, layers.normal, shown));
    return Material(image.rgb + shown * layers.albedo, normal, mix(0.5, layers.roughness, shown), shown * layers.specular);
}

#endif
