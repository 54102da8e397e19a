// The half of shading that does depend on the eye: highlights, water and haze.
#ifndef APPEARANCE_GLSL
#define APPEARANCE_GLSL
#include "light/tone_mapping.glsl"
#include "light/surface.glsl"
#include "light/water.glsl"

// The water over a pixel's point.
struct Flooding {
    float depth;
    float coverage; // of the pixel
    vec2 stepX;  // along its surface, to the next pixels
    vec2 stepY;
};

Flooding floodingAt(vec3 fromEye) {
    if (!HAS_WATER || IS_UNDER_WATER) {
        return Flooding(0.0, 0.0, vec2(0.0), vec2(0.0));
    }
    // From the samples, not from this triangle, so that the shore does not move with the level of detail.
    vec2 at = inSamples(fromEye);
    vec3 bottom = surfaceIn(finestTile(at, fromEye), at);
    float depth = frame.waterLevel - bottom.z;

    vec2 spread = 2.0 * dot(fromEye, frame.forward) / frame.pictureSize;
    vec2 perMetreDown = fromEye.xz / max(abs(fromEye.y), 1e-6);
    vec2 stepX = spread.x * (frame.rayRight.xz + perMetreDown * frame.rayRight.y);
    vec2 stepY = spread.y * (frame.rayDown.xz + perMetreDown * frame.rayDown.y);
    // The first is too wide where the next pixel shows a nearer hill, and the second where the shore is steep.
    float edge = min(fwidth(depth), abs(dot(bottom.xy, stepX)) + abs(dot(bottom.xy, stepY)));
    float coverage = clamp(0.5 + depth / max(edge, 1e-9), 0.0, 1.0);
    // Surveys store a sea or a lake as dead-flat ground at its surface, with no depth. `View::water_level` puts the
    // water a hair above the level that was given, and over such ground it is drawn as deep.
    float hair = max(1e-4 * frame.cellSize.x, 2e-6 * abs(frame.waterLevel));
    bool isStoredWater = bottom.xy == vec2(0.0) && depth > 0.0 && depth < 2.0 * hair;
    return Flooding(isStoredWater ? 4.0 * frame.waterClarity : max(depth, 0.0), coverage, stepX, stepY);
}

// `litSurface`, unless deep water hides the ground, which then costs nothing.
Surface litUnder(Flooding water, GroundPoint point) {
    bool isHidden = water.coverage == 1.0 && throughWater(water.depth).b < 0.03;
    return isHidden ? Surface(vec3(0.0), point.sun, point.normal, 1.0, 0.0) : litSurface(point);
}

// The linear light that reaches the eye.
vec3 appearance(Surface surface, Flooding water, vec3 fromEye) {
    vec3 color = surface.diffuse;
    if (SPECULAR) {
        color += surface.sun * highlight(surface.normal, -normalize(fromEye), surface.roughness, surface.specular);
    }
    if (water.coverage > 0.0) {
        vec3 onTop = vec3(fromEye.x, frame.waterLevel - frame.originHeight + frame.originFromEye.y, fromEye.z);
        vec2 onMap = inSamples(fromEye) * frame.cellSize;
        color = mix(color, waterOver(color, water.depth, onTop, onMap, water.stepX, water.stepY, surface.sun), water.coverage);
    }
    return IS_UNDER_WATER ? fromUnderWater(color, normalize(fromEye), length(fromEye)) : throughHaze(color, fromEye);
}

#endif
