// Shades the terrain, for every draw path.
#version 460
#include "color.glsl"
#include "frame.glsl"
#include "ground.glsl"
#include "lighting.glsl"
#include "tiles.glsl"

// `Shading` in src/scene/drawing.rs. A pipeline holds the code of its own mode only.
const uint FULL = 0, FLAT = 1, NORMALS = 2, LOD = 3, WEIGHTS = 4;
layout(constant_id = 0) const uint SHADING = FULL;
layout(constant_id = 1) const bool WIREFRAME = false;
layout(constant_id = 5) const bool CUT_VOIDS = false;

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

GroundPoint groundPoint() {
    vec2 stepX = dFdx(inFromEye.xz), stepY = dFdy(inFromEye.xz);
    float footprint = sqrt(length(stepX / frame.cellSize) * length(stepY / frame.cellSize));
    float height = frame.originHeight + (inFromEye.y - frame.originFromEye.y);
    return GroundPoint(inFromEye.xz, stepX, stepY, height, slopeAt(inSamples(), footprint));
}

vec3 litGround(GroundPoint point, vec3 normal) {
    Material material = materialAt(point);
    vec3 east = normalize(vec3(1.0, point.slope.x, 0.0)), north = cross(normal, east);
    float upright = sqrt(max(1.0 - dot(material.bump, material.bump), 0.01));
    normal = normalize(east * material.bump.x + north * material.bump.y + normal * upright);
    return material.albedo * diffuseLight(normal)
        + highlight(normal, -normalize(inFromEye), material.roughness, material.specular);
}

vec3 shade() {
    if (SHADING == FLAT) {
        return (WIREFRAME ? 0.05 : 0.5) * diffuseLight(faceNormal());
    }
    GroundPoint point = groundPoint();
    vec3 normal = normalize(vec3(-point.slope.x, 1.0, -point.slope.y));
    if (SHADING == NORMALS) {
        // The target encodes what it is given, so this leaves the plain values in the picture.
        return fromSrgb(normal * 0.5 + 0.5);
    } else if (SHADING == LOD) {
        return mix(falseColor(inLevel), vec3(0.5), 0.25) * 0.8 * diffuseLight(normal);
    } else if (SHADING == WEIGHTS) {
        float weights[MAX_LAYERS] = layerWeights(point);
        vec3 color = vec3(0.0);
        for (uint i = 0; i < LAYER_COUNT; i++) {
            color += weights[i] * falseColor(i);
        }
        return fromSrgb(color);
    }
    return litGround(point, normal);
}

void main() {
    outColor = vec4(shade(), 1.0);
    // Last, so that this pixel still helps its neighbours to their derivatives.
    if (CUT_VOIDS && isVoid(inSamples())) {
        discard;
    }
}
