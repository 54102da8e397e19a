// How the surface cache, a runtime virtual texture, cuts the map into pages: src/render/passes/surface_cache/window.rs.
//
// A page's side doubles from each level to the next. The table has a window of pages for each level, which lies the
// same way round the eye's own page in all of them, because a level is only ever seen from within so many of its pages.
#ifndef PAGES_GLSL
#define PAGES_GLSL
#include "frame.glsl"

// An entry of the table, which is cleared to 0. Any greater one is a slot of the pool, plus FIRST_SLOT.
const uint WANTED = 1, FIRST_SLOT = 2;

Pages pages = frame.pages;

// Powers of two exactly, which exp2 does not promise.
float twoTo(int power) {
    return intBitsToFloat((127 + power) << 23);
}

// The page in the window's north-west corner.
ivec2 firstPage(uint level) {
    return (pages.eyePage >> level) + pages.windowFirst;
}

// Where the eye is from that corner, in pages.
vec2 eyeInWindow(uint level) {
    return (vec2(pages.eyePage & ((1 << level) - 1)) + pages.eyeInPage) * twoTo(-int(level)) - vec2(pages.windowFirst);
}

uint entryOf(uint level, uvec2 inWindow) {
    return (level * pages.windowSize.y + inWindow.y) * pages.windowSize.x + inWindow.x;
}

uvec2 firstTexel(uint slot) {
    return uvec2(slot % POOL_COLUMNS, slot / POOL_COLUMNS) * PAGE_TEXELS;
}

// Light of any strength as a byte, with steps about as fine as those of the finished picture.
vec3 packLight(vec3 light) {
    return sqrt(light / (1.0 + light));
}

vec3 unpackLight(vec3 stored) {
    return stored * stored / max(1.0 - stored * stored, 1.0 / 256.0);
}

#endif
