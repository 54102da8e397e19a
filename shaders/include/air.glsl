// The sky, and the haze between the eye and the ground. src/scene/sky.rs computes their colours.
#ifndef AIR_GLSL
#define AIR_GLSL
#include "effects.glsl"
#include "frame.glsl"

layout(set = 0, binding = 11) uniform sampler2D skyDome;

// The cosine of the angle, seen from above, between a direction and the sun.
float towardSun(vec3 direction) {
    return dot(direction.xz, frame.sunBearing) * inversesqrt(dot(direction.xz, direction.xz) + 1e-12);
}

vec3 skyColor(vec3 direction) {
    vec2 size = vec2(textureSize(skyDome, 0));
    vec2 place = sqrt(max(vec2(0.5 - 0.5 * towardSun(direction), direction.y), 0.0));
    return textureLod(skyDome, (place * (size - 1.0) + 0.5) / size, 0.0).rgb;
}

vec3 hazeColor(vec3 direction) {
    float side = dot(direction.xz, frame.sunBearing);
    return mix(frame.hazeColors[1], frame.hazeColors[side > 0.0 ? 0 : 2], side * side);
}

// The air thins exponentially with height, so its amount along a straight line has a closed form.
vec3 throughHaze(vec3 color, vec3 fromEye) {
    if (!HAZE) {
        return color;
    }
    vec2 ends = max(frame.eyeAboveHaze + vec2(0.0, fromEye.y), 0.0) * frame.hazeThinning;
    float rise = max(abs(ends.x - ends.y), 0.01), range = length(fromEye);
    float amount = frame.hazeDensity * range * exp(-min(ends.x, ends.y)) * (1.0 - exp(-rise)) / rise;
    // Blue scatters most, so near haze is blue and only far haze has the horizon's colour.
    return mix(hazeColor(fromEye / range), color, exp(-amount * vec3(0.62, 0.9, 1.45)));
}

#endif
