// Shades the terrain, for every draw path, and the water over it.
#version 460
#include "color.glsl"
#include "film.glsl"
#include "material.glsl"
#include "tiles.glsl"
#include "water.glsl"

layout(location = 0) in vec3 inFromEye;
layout(location = 1) flat in uint inLevel;
layout(location = 0) out vec4 outColor;

// Red, green and blue, as in a splat map, then hues between them, then all of those darker.
vec3 falseColor(uint index) {
    const vec3 HUES[8] = {
        {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 0}, {1, 0, 1}, {0, 1, 1}, {1, 0.25, 0}, {1, 1, 1},
    };
    return HUES[index % 8] * (index % 16 < 8 ? 1.0 : 0.25);
}

vec3 faceNormal() {
    vec3 across = cross(dFdy(inFromEye), dFdx(inFromEye));
    // A line has no face.
    return WIREFRAME || dot(across, across) == 0.0 ? vec3(0.0, 1.0, 0.0) : normalize(across);
}

vec2 inSamples() {
    return vec2(frame.originSample) + (inFromEye.xz - frame.originFromEye.xz) / frame.cellSize;
}

// Noise at two scales, from a fraction of a cell to some tens. Height shears each its own way, so that on no cliff
// do both run in streaks.
vec4 groundNoise(GroundPoint point) {
    float cell = max(frame.cellSize.x, frame.cellSize.y), height = point.position.y;
    vec4 broad = noiseAt(point.position.xz + vec2(0.8, 0.5) * height, point.stepX.xz, point.stepY.xz, 211.0 * cell);
    vec4 fine = noiseAt(point.position.xz + vec2(-0.7, 0.9) * height + 2.0 * cell * broad.zw, point.stepX.xz, point.stepY.xz, 23.0 * cell);
    return broad * vec4(0.6, 0.6, 1.0, 1.0) + fine * vec4(1.0, 1.0, 0.8, 0.7);
}

vec3 litGround(GroundPoint point, float sun, float sky) {
    Material material = materialAt(point);
    // A bump cannot catch a sun that its slope has turned away from.
    sun *= NORMAL_MAPS ? smoothstep(-0.12, 0.0, dot(point.normal, frame.toSun)) : 1.0;
    vec3 color = material.albedo * diffuseLight(material.normal, sun, sky * (1.0 + 0.5 * (material.normal.y - point.normal.y)));
    return SPECULAR ? color + sun * highlight(material.normal, -normalize(inFromEye), material.roughness, material.specular) : color;
}

vec3 groundAndWater(GroundPoint point, float sun, float sky) {
    // From the samples, not from this triangle, so that the shore does not move with the level of detail.
    float depth = HAS_WATER && !isEyeUnderWater() ? frame.waterLevel - surfaceAt(inSamples(), inFromEye) : -1.0;
    float wet = HAS_WATER ? clamp(0.5 + depth / max(fwidth(depth), 1e-9), 0.0, 1.0) : 0.0;
    vec3 color = throughWater(max(depth, 0.0)).b > 0.03 || wet < 1.0 ? litGround(point, sun, sky) : vec3(0.0);
    return wet > 0.0 ? mix(color, waterOver(color, max(depth, 0.0), point, sun), wet) : color;
}

vec4 shade() {
    if (SHADING == FLAT) {
        return develop((WIREFRAME ? 0.03 : 0.25) * diffuseLight(faceNormal(), 1.0, 1.0));
    }
    GroundPoint point;
    point.fromEye = inFromEye;
    point.stepX = dFdx(inFromEye);
    point.stepY = dFdy(inFromEye);
    point.position = vec3(inSamples() * frame.cellSize, frame.originHeight + (inFromEye.y - frame.originFromEye.y)).xzy;

    float footprint = sqrt(length(point.stepX.xz / frame.cellSize) * length(point.stepY.xz / frame.cellSize));
    TileLookup lookup = lookUp(inSamples(), inFromEye, footprint);
    vec2 slope = filtered(slopeTiles, lookup).rg;
    point.normal = normalize(vec3(-slope.x, 1.0, -slope.y));
    if (SHADING == NORMALS) {
        // The target encodes what it is given, so this leaves the plain values in the picture.
        return vec4(fromSrgb(point.normal * 0.5 + 0.5), 1.0);
    } else if (SHADING == LOD) {
        return develop(mix(falseColor(inLevel), vec3(0.5), 0.25) * 0.5 * diffuseLight(point.normal, 1.0, 1.0));
    }

    vec4 light = filtered(lightTiles, lookup);
    point.curvature = SIGNED(light.b);
    point.noise = HAS_NOISE ? groundNoise(point) : vec4(0.0);
    for (uint group = 0; HAS_PAINT && 4 * group < LAYER_COUNT; group++) {
        point.paint[group] = paintAt(lookup, group);
    }
    if (SHADING == WEIGHTS) {
        float weights[MAX_LAYERS] = layerWeights(point);
        vec3 color = vec3(0.0);
        for (uint i = 0; i < LAYER_COUNT; i++) {
            color += weights[i] * falseColor(i);
        }
        return vec4(fromSrgb(color), 1.0);
    }
    float sun = SHADOWS ? smoothstep(0.0, 1.0, light.r) : 1.0, sky = SKY_OCCLUSION ? light.g : 1.0;
    vec3 color = groundAndWater(point, sun, sky);
    return develop(isEyeUnderWater() ? fromUnderWater(color, normalize(inFromEye), length(inFromEye)) : throughHaze(color, inFromEye));
}

void main() {
    outColor = shade();
    // Last, so that this pixel still helps its neighbours to their derivatives.
    if (CUT_VOIDS && isVoid(inSamples(), inFromEye)) {
        discard;
    }
}
