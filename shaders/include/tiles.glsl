// What the tiles say of any point, given in samples.
#ifndef TILES_GLSL
#define TILES_GLSL
#include "tile_table.glsl"

layout(set = 0, binding = 3) uniform sampler2DArray slopeTiles; // dh/dx and dh/dz
layout(set = 0, binding = 4) uniform sampler2DArray voidTiles;  // level 0 only
layout(set = 0, binding = 5) uniform sampler2DArray lightTiles; // sun, sky, curvature, smoothing
layout(set = 0, binding = 12) uniform sampler2DArray paintTiles; // all slots for each group of four layers

// Whether the sample nearest to a point has no data.
bool isVoid(vec2 at) {
    return texelFetch(voidTiles, texelOf(0, uvec2(clamp(at + 0.5, vec2(0.0), vec2(tiles.lastSample)))), 0).r > 0.5;
}

// The full-resolution surface: `interpolate` in src/terrain/grid.rs.
float surfaceAt(vec2 at) {
    at = clamp(at, vec2(0.0), vec2(tiles.lastSample));
    uvec2 cell = min(uvec2(at), tiles.lastSample - 1);
    vec2 within = at - vec2(cell);
    bool isSecond = within.x + within.y > 1.0;
    vec2 shares = isSecond ? 1.0 - within.yx : within;
    float corner = heightAt(cell + uint(isSecond), 0);
    return corner + dot(shares, vec2(heightAt(cell + uvec2(1, 0), 0), heightAt(cell + uvec2(0, 1), 0)) - corner);
}

// Two lookups and the share of the second, for a pixel that is `footprint` samples wide. The levels are not mip
// levels of one image, so the last step of trilinear filtering is done by hand.
struct TileLookup {
    vec3 finer;
    vec3 coarser;
    float share;
};

vec3 placeInLevel(vec2 at, uint level) {
    vec2 point = at / float(1u << level);
    uvec2 tile = tileOf(level, uvec2(point));
    return vec3((point - vec2(tile * TILE_CELLS) + 0.5) / float(TILE_CELLS + 1), tileSlot(level, tile));
}

TileLookup lookUp(vec2 at, float footprint) {
    at = clamp(at, vec2(0.0), vec2(tiles.lastSample));
    float level = min(log2(max(footprint, 1.0)), float(tiles.topLevel));
    return TileLookup(placeInLevel(at, uint(level)), placeInLevel(at, min(uint(level) + 1, tiles.topLevel)), fract(level));
}

vec4 filtered(sampler2DArray array, TileLookup lookup) {
    return mix(textureLod(array, lookup.finer, 0.0), textureLod(array, lookup.coarser, 0.0), lookup.share);
}

vec4 paintAt(TileLookup lookup, uint group) {
    vec3 first = vec3(0.0, 0.0, group * (tiles.levels[tiles.topLevel].firstSlot + 1));
    return filtered(paintTiles, TileLookup(lookup.finer + first, lookup.coarser + first, lookup.share));
}

#endif
