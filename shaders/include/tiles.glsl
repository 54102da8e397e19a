// What the tiles say of any point, given in samples.
#ifndef TILES_GLSL
#define TILES_GLSL
#include "frame.glsl"
#include "residency.glsl"

layout(set = 0, binding = 3) uniform sampler2DArray slopeTiles; // dh/dx and dh/dz
layout(set = 0, binding = 4) uniform sampler2DArray voidTiles;  // level 0 only, unless streamed
layout(set = 0, binding = 5) uniform sampler2DArray lightTiles; // sun, sky, curvature, smoothing
layout(set = 0, binding = 12) uniform sampler2DArray paintTiles; // all slots for each group of four layers

// `least_footprint` in src/terrain/tiles.rs, at a point.
float leastFootprint(vec3 fromEye) {
    return max(dot(fromEye, frame.rayForward) * frame.pixelWidth, 1.0);
}

// Where outlines come from: the samples themselves or, streamed, the finest level that is sure to be there.
HeldTile finestTile(vec2 at, vec3 fromEye) {
    return heldTile(uvec2(at), IS_STREAMED ? min(uint(log2(leastFootprint(fromEye)) + 1.0 / 3.0), tiles.topLevel) : 0);
}

// Whether the sample nearest to a point has no data.
bool isVoid(vec2 at, vec3 fromEye) {
    at = clamp(at, vec2(0.0), vec2(tiles.lastSample));
    HeldTile tile = finestTile(at, fromEye);
    return texelFetch(voidTiles, ivec3(uvec2(at / float(1u << tile.level) + 0.5) - tile.first, tile.slot), 0).r > 0.5;
}

// The surface between the samples: `interpolate` in src/terrain/grid.rs.
float surfaceAt(vec2 at, vec3 fromEye) {
    at = clamp(at, vec2(0.0), vec2(tiles.lastSample));
    HeldTile tile = finestTile(at, fromEye);
    vec2 point = at / float(1u << tile.level);
    uvec2 cell = min(uvec2(point), (tiles.lastSample - 1) >> tile.level);
    vec2 within = point - vec2(cell);
    bool isSecond = within.x + within.y > 1.0;
    vec2 shares = isSecond ? 1.0 - within.yx : within;
    float corner = heightIn(tile, cell + uint(isSecond));
    return corner + dot(shares, vec2(heightIn(tile, cell + uvec2(1, 0)), heightIn(tile, cell + uvec2(0, 1))) - corner);
}

// Two lookups and the share of the second, for a pixel that is `footprint` samples wide. The levels are not mip
// levels of one image, so the last step of trilinear filtering is done by hand.
struct TileLookup {
    vec3 finer;
    vec3 coarser;
    float share;
};

vec3 placeInLevel(vec2 at, uint level) {
    HeldTile tile = heldTile(uvec2(at), level);
    return vec3((at / float(1u << tile.level) - vec2(tile.first) + 0.5) / float(TILE_CELLS + 1), tile.slot);
}

TileLookup lookUp(vec2 at, vec3 fromEye, float footprint) {
    at = clamp(at, vec2(0.0), vec2(tiles.lastSample));
    float level = min(log2(max(footprint, leastFootprint(fromEye))), float(tiles.topLevel));
    // Blending only in the middle third between two levels is as sharp, and needs far fewer of the finer tiles.
    float share = clamp(3.0 * fract(level) - 1.0, 0.0, 1.0);
    return TileLookup(placeInLevel(at, uint(level)), placeInLevel(at, min(uint(level) + 1, tiles.topLevel)), share);
}

vec4 filtered(sampler2DArray array, TileLookup lookup) {
    return mix(textureLod(array, lookup.finer, 0.0), textureLod(array, lookup.coarser, 0.0), lookup.share);
}

vec4 paintAt(TileLookup lookup, uint group) {
    vec3 first = vec3(0.0, 0.0, group * (tiles.levels[tiles.topLevel].firstSlot + 1));
    return filtered(paintTiles, TileLookup(lookup.finer + first, lookup.coarser + first, lookup.share));
}

#endif
