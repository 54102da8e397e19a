// Where a patch's vertices stand. `Patch::sample` in src/terrain/lod/patch.rs explains the stitching.
#ifndef PATCH_GLSL
#define PATCH_GLSL
#include "variant.glsl"
#include "frame.glsl"
#include "patch_struct.glsl"
#include "tiles/residency.glsl"

uvec2 patchSample(Patch part, uvec2 vertex) {
    bvec4 isStitched = notEqual(part.stitch & uvec4(NORTH, WEST, SOUTH, EAST), uvec4(0));
    bvec4 isOnEdge = equal(vertex.yxyx, uvec4(0, 0, PATCH_SIZE, PATCH_SIZE));
    uvec4 slide = uvec4(isStitched) & uvec4(isOnEdge) & vertex.xyxy;
    return min(part.origin + ((vertex - slide.xy + slide.zw) << part.level), tiles.lastSample);
}

vec3 patchVertexFromEye(Patch part, uvec2 vertex) {
    uvec2 at = patchSample(part, vertex);
    // From the patch's own tile even on its edge: the neighbour's has the same height there, but may not have arrived.
    HeldTile tile = heldTile(part.origin, min(part.level, tiles.topLevel));
    return sampleFromEye(at, heightIn(tile, (at + (1u << tile.level) - 1) >> tile.level));
}

#endif
