// The sky, from a lookup table, and exponential height fog: the haze between the eye and the ground. src/scene/view/sky.rs computes their colours.
#ifndef AIR_GLSL
#define AIR_GLSL
#include "variant.glsl"
#include "frame.glsl"

layout(set = 0, binding = SKY_LUT_BINDING) uniform sampler2D skyLut;
const vec2 LUT_SIZE = vec2(SKY_LUT_WIDTH, SKY_LUT_HEIGHT);

// The cosine of the angle, seen from above, between a direction and the sun.
float towardSun(vec3 direction) {
    return dot(direction.xz, frame.sunBearing) * inversesqrt(dot(direction.xz, direction.xz) + 1e-12);
}

vec3 skyColor(vec3 direction) {
    vec2 place = sqrt(max(vec2(0.5 - 0.5 * towardSun(direction), direction.y), 0.0));
    return textureLod(skyLut, (place * (LUT_SIZE - 1.0) + 0.5) / LUT_SIZE, 0.0).rgb;
}

vec3 hazeColor(vec3 direction) {
    float side = dot(direction.xz, frame.sunBearing);
    return mix(frame.hazeColors[1], mix(frame.hazeColors[2], frame.hazeColors[0], bvec3(side > 0.0)), side * side);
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
    float root = exp(-0.3 * amount), red = root * root, green = red * root;
    return mix(hazeColor(fromEye * (1.0 / range)), color, vec3(red, green, red * green));
}

#endif
