// Which slot holds a tile. While all are on the GPU that is arithmetic; streamed, it is a table: src/terrain/tiles/pool.rs.
#ifndef RESIDENCY_GLSL
#define RESIDENCY_GLSL
#include "variant.glsl"
#include "tiles/pyramid.glsl"

// An image, and not a storage buffer: see src/gpu/device/workarounds.rs.
layout(set = 0, binding = RESIDENCY_BINDING) uniform usampler2D residency;

struct HeldTile {
    uvec2 first; // its north-west point, among its level's
    uint level;
    uint slot;
};

// The tile of `level` that has a sample or, until that arrives, its finest ancestor that has arrived.
HeldTile heldTile(uvec2 at, uint level) {
    uvec2 tile = tileOf(level, at >> level);
    if (!IS_STREAMED) {
        return HeldTile(tile * TILE_CELLS, level, tileSlot(level, tile));
    }
    uint number = tileSlot(level, tile);
    uint entry = texelFetch(residency, ivec2(number % RESIDENCY_WIDTH, number / RESIDENCY_WIDTH), 0).r, found = entry >> 16;
    return HeldTile((tile >> (found - level)) * TILE_CELLS, found, entry & 0xFFFF);
}

// The height of a point of a held tile's level.
float heightIn(HeldTile tile, uvec2 point) {
    return texelFetch(heightTiles, texelIn(tile.slot, point - tile.first), 0).r;
}

#endif
