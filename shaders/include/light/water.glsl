// Water, as seen over a point of the ground.
#ifndef WATER_GLSL
#define WATER_GLSL
#include "light/air.glsl"
#include "ground/layers.glsl"
#include "light/brdf.glsl"

// What deep water scatters back.
const vec3 DEEP_WATER = vec3(0.006, 0.023, 0.029);

// What is left of the bottom's colour. Red goes first, which turns shallows green.
vec3 throughWater(float depth) {
    return exp(-depth / frame.waterClarity * vec3(2.3, 1.25, 1.2));
}

// What an eye under water sees of something `range` metres away. From below, the surface lets light in only when it is steep.
vec3 fromUnderWater(vec3 color, vec3 direction, float range) {
    vec3 murk = 3.0 * DEEP_WATER * diffuseLight(vec3(0.0, 1.0, 0.0), 1.0, 1.0) * exp2(direction.y);
    float toSurface = frame.eyeDepth / max(direction.y, 1e-6);
    color = toSurface < range ? mix(murk, color, smoothstep(0.45, 0.7, direction.y)) : color;
    return mix(murk, color, throughWater(0.15 * min(range, toSurface)));
}

// `bottom` is the lit ground. The rest are of the water's surface, and `sun` is the sun's visibility there.
vec3 waterOver(vec3 bottom, float depth, vec3 fromEye, vec2 onMap, vec2 stepX, vec2 stepY, float sun) {
    vec3 toEye = -normalize(fromEye);
    vec2 swell = noiseAt(onMap, stepX, stepY, 310.0).xy, ripples = noiseAt(onMap, stepX, stepY, 43.0).xy;
    vec3 normal = normalize(vec3(0.07 * swell + 0.1 * ripples, 1.0).xzy);

    // Waves too small to see still tilt the surface, so far water is rougher, and mirrors a higher part of the sky.
    float unseen = smoothstep(0.05, 6.0, length(stepX) + length(stepY));
    vec3 mirrored = reflect(-toEye, normal);
    mirrored.y = abs(mirrored.y) + 0.02 + 0.05 * unseen;
    // Schlick's Fresnel term, with the F0 of water.
    float fresnel = 0.025 + (0.95 - 0.15 * unseen) * pow(1.0 - clamp(dot(normal, toEye), 0.0, 1.0), 5.0);

    // Wet ground is darker.
    vec3 body = mix(DEEP_WATER * diffuseLight(vec3(0.0, 1.0, 0.0), sun, 1.0), 0.6 * bottom, throughWater(depth));
    return mix(body, skyColor(normalize(mirrored)), fresnel) + sun * highlight(normal, toEye, mix(0.2, 0.42, unseen), 0.25);
}

#endif
