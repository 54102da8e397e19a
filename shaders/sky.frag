// A plain sky: pale at the horizon, deep overhead, and grey below.
#version 460
#include "frame.glsl"

layout(location = 0) in vec2 inPosition;
layout(location = 0) out vec4 outColor;

const vec3 ZENITH = vec3(0.13, 0.29, 0.65), HORIZON = vec3(0.6, 0.72, 0.86), NADIR = vec3(0.26, 0.33, 0.42);

void main() {
    float rise = normalize(frame.rayForward + inPosition.x * frame.rayRight + inPosition.y * frame.rayDown).y;
    outColor = vec4(mix(rise > 0.0 ? ZENITH : NADIR, HORIZON, exp(-3.5 * abs(rise))), 1.0);
}
