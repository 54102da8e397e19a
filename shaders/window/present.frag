// Puts the finished picture into a swapchain image that takes no copy, or has another format or size.
#version 460
#include "color.glsl"

layout(constant_id = 0) const bool TARGET_ENCODES_SRGB = true;

layout(set = 0, binding = 0) uniform sampler2D picture;
layout(location = 0) in vec2 inPosition;
layout(location = 0) out vec4 outColor;

void main() {
    vec3 color = textureLod(picture, inPosition * 0.5 + 0.5, 0.0).rgb;
    outColor = vec4(TARGET_ENCODES_SRGB ? color : toSrgb(color), 1.0);
}
