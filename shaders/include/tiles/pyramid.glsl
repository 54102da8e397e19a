// Where tiles live, and their heights: src/terrain/tiles/pyramid.rs, and `TileUniforms` in src/render/gpu_terrain/tile_arrays.rs.
#ifndef PYRAMID_GLSL
#define PYRAMID_GLSL
#include "constants.glsl"

struct TileLevel {
    uvec2 lastTile;
    uint firstSlot;
    uint tilesAcross;
};

layout(set = 0, binding = TILES_BINDING) uniform Tiles {
    TileLevel levels[MAX_TILE_LEVELS];
    uvec2 lastSample;
    uint topLevel;
} tiles;
layout(set = 0, binding = HEIGHT_TILES_BINDING) uniform sampler2DArray heightTiles;

// A tile's number, which is its array layer unless the terrain is streamed: see tiles/residency.glsl.
uint tileSlot(uint level, uvec2 tile) {
    return tiles.levels[level].firstSlot + tile.y * tiles.levels[level].tilesAcross + tile.x;
}

uvec2 tileOf(uint level, uvec2 point) {
    return min(point / TILE_CELLS, tiles.levels[level].lastTile);
}

// The texel of a level's point, in any of the arrays.
ivec3 texelOf(uint level, uvec2 point) {
    uvec2 tile = tileOf(level, point);
    return ivec3(point - tile * TILE_CELLS, tileSlot(level, tile));
}

// The height of a sample, while all tiles are on the GPU.
float heightAt(uvec2 at) {
    return texelFetch(heightTiles, texelOf(0, at), 0).r;
}

// Bytes with their 0 at 128. Taking 127.5 for it, as 2x - 1 does, would leave no way to say "level".
#define SIGNED(unorm) (((unorm) * 255.0 - 128.0) / 127.0)

#endif
