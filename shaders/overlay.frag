// The panel. egui's colours and glyphs are in sRGB, and premultiplied by their alpha.
#version 460
#include "color.glsl"

layout(constant_id = 0) const bool TARGET_ENCODES_SRGB = true;
layout(set = 0, binding = 0) uniform sampler2D atlas;

layout(location = 0) in vec2 inUv;
layout(location = 1) in vec4 inColor;
layout(location = 0) out vec4 outColor;

void main() {
    vec4 glyph = texture(atlas, inUv);
    // Such a target blends in linear light, where a glyph's coverage is a plain share.
    outColor = TARGET_ENCODES_SRGB ? vec4(fromSrgb(inColor.rgb), inColor.a) * glyph.a : inColor * glyph;
}
