// The panel. egui's colours and glyphs are in sRGB, and premultiplied by their alpha.
#version 460
#include "color.glsl"

layout(constant_id = 0) const bool TARGET_ENCODES_SRGB = true;
layout(set = 0, binding = 0) uniform sampler2D atlas;

layout(location = 0) in vec2 inUv;
layout(location = 1) in vec4 inColor;
layout(location = 0) out vec4 outColor;

void main() {
    outColor = inColor * texture(atlas, inUv);
    if (TARGET_ENCODES_SRGB) {
        // Such a target blends in linear light, so the alpha must be taken out, and multiplied in again there.
        float alpha = outColor.a > 0.0 ? outColor.a : 1.0;
        outColor.rgb = fromSrgb(outColor.rgb / alpha) * alpha;
    }
}
