// From a pixel of the depth buffer to its point, and to its place in the surface cache.
//
// One pass asks for pages and another reads them, and both must arrive at the same ones. Hence `precise`,
// and no `dot`, which that does not reach into. Where `precise` is removed, shade.frag searches for its page instead.
#ifndef PIXEL_PAGE_GLSL
#define PIXEL_PAGE_GLSL
#include "variant.glsl"
#include "cache/pages.glsl"
#include "light/dither.glsl"

layout(set = 1, binding = DEPTH_BUFFER_BINDING) uniform sampler2D depthBuffer;

// How many times wider than face on a pixel is taken to be, at most.
const float MAX_SLANT = 6.0;

struct PagePlace {
    uint entry;
    vec2 within; // from 0 to 1
};

// A float's bits are its logarithm, to within 0.09. This is never below it.
float roughLog2(float value) {
    precise float power = float(floatBitsToInt(value)) / float(1 << 23) - 126.91;
    return power;
}

// The point, and then its depth.
vec4 pixelFromEye() {
    // The helpers that fill a quad may lie in the sky, or outside the picture.
    float stored = texelFetch(depthBuffer, ivec2(min(gl_FragCoord.xy, frame.pictureSize - 0.5)), 0).r;
    precise vec3 ray = pages.firstRay + gl_FragCoord.x * pages.rayStepX + gl_FragCoord.y * pages.rayStepY;
    precise vec4 fromEye = vec4(ray, 1.0) * (pages.depthScale / max(stored - pages.depthOffset, 1e-15));
    return fromEye;
}

// The squares of the steps over the ground to the next two pixels, in widths of a pixel that is seen face on.
vec2 squaredSteps(vec4 fromEye) {
    precise vec2 eastward = vec2(dFdxFine(fromEye.x), dFdyFine(fromEye.x)), southward = vec2(dFdxFine(fromEye.z), dFdyFine(fromEye.z));
    precise vec2 inDepths = (eastward * eastward + southward * southward) * (1.0 / (fromEye.w * fromEye.w));
    // One of over a third of the depth has leapt off a ridge, and says nothing of this ground.
    precise vec2 squares = mix(inDepths * (1.0 / (pages.leastWidth * pages.leastWidth)), vec2(2.0), greaterThan(inDepths, vec2(1.0 / 9.0)));
    return squares;
}

// One level twice, or two neighbouring ones.
struct Levels {
    uint finer;
    uint coarser;
    float blend; // the weight of the coarser one
};

Levels levelsOf(vec4 fromEye) {
    // As with a layer's maps, the level is that of the pixel's area, unless it is very long. Fourth powers spare the roots.
    precise vec2 squares = squaredSteps(fromEye);
    precise float longer = max(squares.x, squares.y) * (1.0 / 9.0);
    precise float slant = 0.25 * roughLog2(clamp(max(squares.x * squares.y, longer * longer), 1.0, pow(MAX_SLANT, 4.0)));
    // Where the change from one level to the next starts and ends. It never starts under a third: only the tiles for
    // that are streamed in, and only such pages fit the window. Without blending, pixels take the two by turns.
    precise vec2 change = PAGE_BLENDING ? max(slant + vec2(-0.05, 0.6), 0.35) : vec2(slant + 0.35 + 0.2 * ditherNoise(gl_FragCoord.xy));
    precise vec2 exact = clamp(pages.levelOfMetre + roughLog2(fromEye.w * pages.leastWidth) + change, 0.0, float(PAGE_LEVELS - 1));
    uvec2 levels = uvec2(ivec2(exact));
    return Levels(levels.x, levels.y, PAGE_BLENDING && levels.y > levels.x ? fract(exact.y) / (change.y - change.x) : 0.0);
}

// Within `nudge` pages of a border, the page is the one across it.
PagePlace pagePlace(uint level, vec4 fromEye, vec2 nudge) {
    precise vec2 place = eyeInWindow(level) + fromEye.xz * pages.pagesPerMetre * twoTo(-int(level));
    vec2 inWindow = clamp(floor(place + nudge), vec2(0.0), vec2(pages.windowSize - 1));
    return PagePlace(entryOf(level, uvec2(ivec2(inWindow))), clamp(place - inWindow, 0.0, 1.0));
}

PagePlace pagePlace(uint level, vec4 fromEye) {
    return pagePlace(level, fromEye, vec2(0.0));
}

#endif
