// Step 4: blends and lights the texels of the new pages, with the very functions that shade a pixel directly.
#version 460
#include "cache/page_pool.glsl"
#include "light/dither.glsl"
#include "light/surface.glsl"

// Several workgroups make a page.
layout(local_size_x = FILL_GROUP_SIZE) in;

layout(set = 1, binding = LIGHT_PAGES_BINDING, rgba8) uniform writeonly image2D lightPages;
layout(set = 1, binding = NORMAL_ROUGHNESS_PAGES_BINDING, rgba8) uniform writeonly image2D normalRoughnessPages;

// Maps are read as for a smaller texel, since they will be filtered once more on their way to the picture.
const float SHARPENING = 0.75;

void main() {
    uint number = gl_WorkGroupID.y * gl_WorkGroupSize.x + gl_LocalInvocationIndex;
    if (number >= PAGE_TEXELS * PAGE_TEXELS) {
        return;
    }
    uint index = lists[gl_WorkGroupID.x].fresh;
    Slot slot = slots[index];
    uvec2 texel = uvec2(number % PAGE_TEXELS, number / PAGE_TEXELS);
    vec2 within = vec2(texel) / float(PAGE_CELLS), side = pageSide(slot.level), metres = side * frame.cellSize;
    vec2 at = clamp((vec2(slot.page) + within) * side, vec2(0.0), vec2(tiles.lastSample));

    // From the page's own tile even on its edge, as for a patch.
    uvec2 ownSample = uvec2(max(min(at, ceil(vec2(slot.page + 1) * side) - 1.0), 0.0));
    HeldTile tile = heldTile(ownSample, min(tileLevel(slot.level), tiles.topLevel));
    float height = surfaceIn(tile, at).z;
    // Nothing here depends on the eye, so a page is the same to the bit whenever it is made.
    ivec2 power = (floatBitsToInt(side) >> 23) - 127, finer = max(-power, 0);
    ivec2 anchor = (slot.page << max(power, 0)) >> finer;
    vec2 fromAnchor = (vec2(slot.page & ((ivec2(1) << finer) - 1)) + within) * metres;
    vec3 step = vec3(SHARPENING * metres / float(PAGE_CELLS), 0.0);
    TileLookup lookup = lookupBetween(tile, tile, at, 0.0);
    Surface surface = litSurface(groundPoint(uvec2(anchor), vec3(fromAnchor, 0.0).xzy, step.xzz, step.zzy, vec3(at * frame.cellSize, height).xzy, lookup));

    ivec2 inPool = ivec2(firstTexel(index) + texel);
    // Neighbouring pages must agree on their border, so the pattern repeats with them.
    float noise = DITHER ? (ditherNoise(vec2(texel % PAGE_CELLS)) - 0.5) / 255.0 : 0.0;
    imageStore(lightPages, inPool, vec4(packLight(max(surface.diffuse, 0.0)) + noise, surface.sun));
    if (SPECULAR) {
        // An octahedral normal, which two bytes hold evenly well in all directions.
        vec2 octahedral = surface.normal.xz / dot(abs(surface.normal), vec3(1.0));
        imageStore(normalRoughnessPages, inPool, vec4((128.0 + 127.0 * octahedral) / 255.0, surface.roughness, surface.specular));
    }
}
