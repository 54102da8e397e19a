// Step 1, the virtual texture's feedback pass: each pixel of ground marks the page that it needs.
#version 460
#include "cache/pixel_page.glsl"

// A shader that writes to memory would otherwise run for the sky too, and be tested afterwards.
layout(early_fragment_tests) in;

layout(set = 1, binding = TABLE_BINDING) writeonly buffer Table {
    uint table[];
};
layout(location = 0) in vec2 inPosition;

void main() {
    vec4 fromEye = pixelFromEye();
    Levels levels = levelsOf(fromEye);
    // Many pixels write to one entry, but all of them the same value.
    table[pagePlace(levels.finer, fromEye).entry] = WANTED;
    if (levels.blend > 0.0) {
        table[pagePlace(levels.coarser, fromEye).entry] = WANTED;
    }
}
