// The half of shading that does not depend on where the eye is, and that the surface cache can so keep.
#ifndef SURFACE_GLSL
#define SURFACE_GLSL
#include "light/brdf.glsl"
#include "ground/material.glsl"
#include "tiles/lookup.glsl"

struct Surface {
    vec3 diffuse; // the light that it scatters
    float sun;    // the sun's visibility
    vec3 normal;
    float roughness;
    float specular;
};

// Noise at two scales, from a fraction of a cell to some tens. Height shears each its own way, so that on no cliff
// do both run in streaks.
vec4 groundNoise(GroundPoint point) {
    float cell = max(frame.cellSize.x, frame.cellSize.y), height = point.position.y;
    vec4 broad = noiseAt(point.position.xz + vec2(0.8, 0.5) * height, point.stepX.xz, point.stepY.xz, 211.0 * cell);
    vec4 fine = noiseAt(point.position.xz + vec2(-0.7, 0.9) * height + 2.0 * cell * broad.zw, point.stepX.xz, point.stepY.xz, 23.0 * cell);
    return broad * vec4(0.6, 0.6, 1.0, 1.0) + fine * vec4(1.0, 1.0, 0.8, 0.7);
}

GroundPoint groundPoint(uvec2 anchor, vec3 nearby, vec3 stepX, vec3 stepY, vec3 position, TileLookup lookup) {
    GroundPoint point;
    point.anchor = anchor;
    point.nearby = nearby;
    point.stepX = stepX;
    point.stepY = stepY;
    point.position = position;
    vec2 slope = filtered(slopeTiles, lookup).rg;
    point.normal = normalize(vec3(-slope.x, 1.0, -slope.y));
    vec4 light = filtered(lightTiles, lookup);
    point.sun = SHADOWS ? smoothstep(0.0, 1.0, light.r) : 1.0;
    point.sky = SKY_OCCLUSION ? light.g : 1.0;
    point.curvature = SIGNED(light.b);
    point.noise = HAS_NOISE ? groundNoise(point) : vec4(0.0);
    for (uint group = 0; HAS_PAINT && 4 * group < LAYER_COUNT; group++) {
        point.paint[group] = paintAt(lookup, group);
    }
    return point;
}

// The point under a pixel, given the steps to the next pixels.
GroundPoint underPixel(vec3 fromEye, vec3 stepX, vec3 stepY) {
    vec2 at = inSamples(fromEye);
    float footprint = sqrt(length(stepX.xz / frame.cellSize) * length(stepY.xz / frame.cellSize));
    vec3 position = vec3(at * frame.cellSize, frame.originHeight + (fromEye.y - frame.originFromEye.y)).xzy;
    return groundPoint(uvec2(0), fromEye, stepX, stepY, position, lookUp(at, fromEye, footprint));
}

Surface litSurface(GroundPoint point) {
    Material material = materialAt(point);
    // A bump cannot catch a sun that its slope has turned away from.
    float facing = NORMAL_MAPS ? smoothstep(-0.12, 0.0, dot(point.normal, frame.toSun)) : 1.0;
    vec3 light = diffuseLight(material.normal, facing * point.sun, point.sky * (1.0 + 0.5 * (material.normal.y - point.normal.y)));
    return Surface(material.albedo * light, point.sun, material.normal, material.roughness, facing * material.specular);
}

#endif
