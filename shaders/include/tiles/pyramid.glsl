// Where tiles live, and their heights: src/terrain/tiles/pyramid.rs, and `TileUniforms` in src/render/gpu_terrain/tile_arrays.rs.
#ifndef PYRAMID_GLSL
#define PYRAMID_GLSL
#include "variant.glsl"

struct TileLevel {
    uvec2 lastTile;
    uint firstSlot;
    uint tilesAcross;
};

layout(set = 0, binding = TILES_BINDING) uniform Tiles {
    TileLevel levels[MAX_TILE_LEVELS];
    uvec2 lastSample;
    uint topLevel;
    uvec2 grid;   // tiles across and down in each layer of an array: src/render/gpu_terrain/tile_layout.rs
    vec2 perGrid; // 1 / grid
} tiles;
layout(set = 0, binding = HEIGHT_TILES_BINDING) uniform sampler2DArray heightTiles;

// A slot's first texel, and its layer. GPUs have no integer division, so this multiplies floats.
uvec3 slotOrigin(uint slot) {
    if (!PACKS_TILES) {
        return uvec3(0, 0, slot);
    }
    uint line = uint((float(slot) + 0.5) * tiles.perGrid.x), layer = uint((float(line) + 0.5) * tiles.perGrid.y);
    return uvec3(uvec2(slot - line * tiles.grid.x, line - layer * tiles.grid.y) * (TILE_CELLS + 1), layer);
}

// A texel of the tile in a slot, for texelFetch.
ivec3 texelIn(uint slot, uvec2 texel) {
    return ivec3(slotOrigin(slot) + uvec3(texel, 0));
}

// Texture coordinates in an array, from those within a tile, whose z is its slot.
vec3 inArray(vec3 inTile) {
    if (!PACKS_TILES) {
        return inTile;
    }
    // A GPU's samplers filter in 256ths of a texel. A quarter of that past a whole 256th, rounding cannot make the result depend
    // on the slot. The clamp keeps the filter off the neighbouring slots.
    const float SIDE = float(TILE_CELLS + 1);
    vec2 texel = (clamp(round(inTile.xy * (256.0 * SIDE)), 128.0, 256.0 * SIDE - 129.0) + 0.25) / 256.0;
    vec3 origin = vec3(slotOrigin(uint(inTile.z)));
    return vec3((origin.xy + texel) * (tiles.perGrid / SIDE), origin.z);
}

// A tile's number, which is its slot unless the terrain is streamed: see tiles/residency.glsl.
uint tileSlot(uint level, uvec2 tile) {
    return tiles.levels[level].firstSlot + tile.y * tiles.levels[level].tilesAcross + tile.x;
}

uvec2 tileOf(uint level, uvec2 point) {
    return min(point / TILE_CELLS, tiles.levels[level].lastTile);
}

// The texel of a level's point, in any of the arrays.
ivec3 texelOf(uint level, uvec2 point) {
    uvec2 tile = tileOf(level, point);
    return texelIn(tileSlot(level, tile), point - tile * TILE_CELLS);
}

// The height of a sample, while all tiles are on the GPU.
float heightAt(uvec2 at) {
    return texelFetch(heightTiles, texelOf(0, at), 0).r;
}

// Bytes with their 0 at 128. Taking 127.5 for it, as 2x - 1 does, would leave no way to say "level".
#define SIGNED(unorm) (((unorm) * 255.0 - 128.0) / 127.0)

#endif
