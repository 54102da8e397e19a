// The resolve pass: tone mapping of a picture of linear light.
#version 460
#include "light/tone_mapping.glsl"

layout(set = 1, binding = 0) uniform sampler2D light;
layout(location = 0) in vec2 inPosition;
layout(location = 0) out vec4 outColor;

void main() {
    outColor = toTarget(texelFetch(light, ivec2(gl_FragCoord.xy), 0).rgb);
}
