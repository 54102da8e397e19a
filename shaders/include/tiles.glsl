// The pyramid of height and slope tiles: src/terrain/tiles.rs, and `TileUniforms` in src/render/tiles.rs.
#ifndef TILES_GLSL
#define TILES_GLSL

const uint TILE_CELLS = 256;
const uint MAX_TILE_LEVELS = 24;

struct TileLevel {
    uvec2 lastTile;
    uint firstSlot;
    uint tilesAcross;
};

layout(set = 0, binding = 1) uniform Tiles {
    TileLevel levels[MAX_TILE_LEVELS];
    uvec2 lastSample;
    uint topLevel;
} tiles;
layout(set = 0, binding = 2) uniform sampler2DArray heightTiles;
layout(set = 0, binding = 3) uniform sampler2DArray slopeTiles;
layout(set = 0, binding = 4) uniform sampler2DArray voidTiles; // level 0 only

// The array layer that holds a tile. Nothing else knows where tiles live.
uint tileSlot(uint level, uvec2 tile) {
    return tiles.levels[level].firstSlot + tile.y * tiles.levels[level].tilesAcross + tile.x;
}

uvec2 tileOf(uint level, uvec2 point) {
    return min(point / TILE_CELLS, tiles.levels[level].lastTile);
}

// The height of a sample that `level` keeps: a multiple of 1 << level, or the map's last.
float heightAt(uvec2 at, uint level) {
    level = min(level, tiles.topLevel);
    uvec2 point = (at + (1u << level) - 1) >> level;
    uvec2 tile = tileOf(level, point);
    return texelFetch(heightTiles, ivec3(point - tile * TILE_CELLS, tileSlot(level, tile)), 0).r;
}

// Whether the sample nearest to a point has no data.
bool isVoid(vec2 at) {
    uvec2 point = uvec2(clamp(at + 0.5, vec2(0.0), vec2(tiles.lastSample)));
    uvec2 tile = tileOf(0, point);
    return texelFetch(voidTiles, ivec3(point - tile * TILE_CELLS, tileSlot(0, tile)), 0).r > 0.5;
}

vec2 slopeInLevel(vec2 at, uint level) {
    vec2 point = at / float(1u << level);
    uvec2 tile = tileOf(level, uvec2(point));
    vec2 uv = (point - vec2(tile * TILE_CELLS) + 0.5) / float(TILE_CELLS + 1);
    return textureLod(slopeTiles, vec3(uv, tileSlot(level, tile)), 0.0).rg;
}

// dh/dx and dh/dz at a point given in samples, averaged over a pixel that is `footprint` samples wide. The levels are
// not mip levels of one image, so the last step of trilinear filtering is done here.
vec2 slopeAt(vec2 at, float footprint) {
    at = clamp(at, vec2(0.0), vec2(tiles.lastSample));
    float level = min(log2(max(footprint, 1.0)), float(tiles.topLevel));
    uint finer = uint(level);
    return mix(slopeInLevel(at, finer), slopeInLevel(at, min(finer + 1, tiles.topLevel)), fract(level));
}

#endif
