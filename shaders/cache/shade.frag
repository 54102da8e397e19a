// Step 5: shades each pixel of ground once, from its page or, if the pool has run out, directly.
#version 460
#include "light/appearance.glsl"
#include "cache/pixel_page.glsl"

layout(set = 1, binding = TABLE_BINDING) readonly buffer Table {
    uint table[];
};
layout(set = 1, binding = LIGHT_PAGES_BINDING) uniform sampler2D lightPages;  // diffuse light, and the sun's visibility
layout(set = 1, binding = NORMAL_ROUGHNESS_PAGES_BINDING) uniform sampler2D normalRoughnessPages; // normal, roughness, specular

layout(location = 0) in vec2 inPosition;
layout(location = 0) out vec4 outColor;

// The place of a point in a page that the pool holds. Without `precise`, the feedback pass may have rounded this pixel
// into the next page, or to another level. So this tries both sides of a near border, in the levels 0, +1, -1, +2 and so
// on from its own. The slant changes the level by less than 4, so it always finds the page that was asked for, or a closer one.
PagePlace heldPlace(uint level, vec4 fromEye) {
    PagePlace place = pagePlace(level, fromEye);
    for (int turn = 0; !IS_PRECISE && turn < 4 * 9 && table[place.entry] < FIRST_SLOT; turn++) {
        int levelsAway = (turn & 4) == 0 ? -(turn >> 3) : (turn >> 3) + 1;
        vec2 nudge = (vec2(turn & 1, turn >> 1 & 1) - 0.5) / 64.0;
        place = pagePlace(uint(clamp(int(level) + levelsAway, 0, int(PAGE_LEVELS) - 1)), fromEye, nudge);
    }
    return place;
}

// A texel of each of the two images.
mat2x4 readPage(PagePlace place) {
    // In whole 256ths of a texel the sum is exact, so the colour does not depend on which slot the page has come to.
    vec2 inPool = vec2(firstTexel(table[place.entry] - FIRST_SLOT)) + 0.5 + round(place.within * float(256 * PAGE_CELLS)) / 256.0;
    return mat2x4(textureLod(lightPages, inPool, 0.0), SPECULAR ? textureLod(normalRoughnessPages, inPool, 0.0) : vec4(0.0));
}

Surface fromCache(vec4 fromEye) {
    Levels levels = levelsOf(fromEye);
    mat2x4 texel = readPage(heldPlace(levels.finer, fromEye));
    if (levels.blend > 0.0) {
        texel += (readPage(heldPlace(levels.coarser, fromEye)) - texel) * levels.blend;
    }
    vec4 light = texel[0], normalRoughness = texel[1];
    vec2 octahedral = SIGNED(normalRoughness.xy);
    return Surface(unpackLight(light.rgb), light.a, normalize(vec3(octahedral.x, 1.0 - abs(octahedral.x) - abs(octahedral.y), octahedral.y)), normalRoughness.z, normalRoughness.w);
}

Surface direct(vec4 fromEye, Flooding water) {
    vec3 stepX = dFdxFine(fromEye.xyz), stepY = dFdyFine(fromEye.xyz);
    vec2 wanted = min(sqrt(squaredSteps(fromEye)), 3.0 * MAX_SLANT) * fromEye.w * pages.leastWidth;
    vec2 scales = wanted / max(vec2(length(stepX.xz), length(stepY.xz)), 1e-20);
    return litUnder(water, underPixel(fromEye.xyz, stepX * scales.x, stepY * scales.y));
}

void main() {
    vec4 fromEye = pixelFromEye();
    Flooding water = floodingAt(fromEye.xyz);
    outColor = toTarget(appearance(SURFACE_CACHE ? fromCache(fromEye) : direct(fromEye, water), water, fromEye.xyz));
}
