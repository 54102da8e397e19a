// The sky and the sun. Below the horizon there is only haze, which darkens downward.
#version 460
#include "light/tone_mapping.glsl"
#include "light/water.glsl"

layout(location = 0) in vec2 inPosition;
layout(location = 0) out vec4 outColor;

// In radians: somewhat more than the real one, as it seems.
const float SUN_RADIUS = 0.007;

void main() {
    vec3 direction = normalize(frame.rayCentre + inPosition.x * frame.rayRight + inPosition.y * frame.rayDown);
    vec3 color = SHADING != FLAT ? skyColor(direction) : vec3(0.0);
    if (SHADING == FLAT || direction.y < 0.05) {
        vec3 haze = hazeColor(direction) * mix(vec3(0.25, 0.25, 0.27), vec3(1.0), exp(5.0 * min(direction.y, 0.0)));
        color = mix(haze, color, SHADING == FLAT ? 0.0 : smoothstep(-0.02, 0.05, direction.y));
    }
    if (dot(direction, frame.toSun) > cos(2.0 * SUN_RADIUS)) {
        float disc = 1.0 - smoothstep(0.8 * SUN_RADIUS, 1.2 * SUN_RADIUS, distance(direction, frame.toSun));
        color += 40.0 * disc * smoothstep(-0.004, 0.004, direction.y) * frame.sunColor;
    }
    outColor = toTarget(IS_UNDER_WATER ? fromUnderWater(color, direction, 1e20) : color);
}
