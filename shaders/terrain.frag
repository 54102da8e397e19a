// Shades the terrain and its water as they are drawn, for every draw path: direct splatting, and the debug views.
#version 460
#include "light/appearance.glsl"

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

vec4 shade() {
    if (SHADING == FLAT) {
        return toTarget((WIREFRAME ? 0.03 : 0.25) * diffuseLight(faceNormal(), 1.0, 1.0));
    }
    GroundPoint point = underPixel(inFromEye, dFdx(inFromEye), dFdy(inFromEye));
    if (SHADING == NORMALS) {
        // The target encodes what it is given, so this leaves the plain values in the picture.
        return encode(fromSrgb(point.normal * 0.5 + 0.5));
    } else if (SHADING == LOD) {
        return toTarget(mix(falseColor(inLevel), vec3(0.5), 0.25) * 0.5 * diffuseLight(point.normal, 1.0, 1.0));
    } else if (SHADING == WEIGHTS) {
        float weights[MAX_LAYERS] = layerWeights(point);
        vec3 color = vec3(0.0);
        for (uint i = 0; i < LAYER_COUNT; i++) {
            color += weights[i] * falseColor(i);
        }
        return encode(fromSrgb(color));
    }
    Flooding water = floodingAt(inFromEye);
    return toTarget(appearance(litUnder(water, point), water, inFromEye));
}

void main() {
    outColor = shade();
    // Last, so that this pixel still helps its neighbours to their derivatives.
    if (CUT_VOIDS && isVoid(inFromEye)) {
        discard;
    }
}
