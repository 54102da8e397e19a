// What the tiles say of any point, given in samples.
#ifndef LOOKUP_GLSL
#define LOOKUP_GLSL
#include "frame.glsl"
#include "tiles/residency.glsl"

layout(set = 0, binding = SLOPE_TILES_BINDING) uniform sampler2DArray slopeTiles; // dh/dx and dh/dz
layout(set = 0, binding = LIGHT_TILES_BINDING) uniform sampler2DArray lightTiles; // sun visibility, ambient occlusion, curvature, cut
layout(set = 0, binding = PAINT_TILES_BINDING) uniform sampler2DArray paintTiles; // all slots for each group of four layers

// The nearest point of the map, in samples.
vec2 inSamples(vec3 fromEye) {
    vec2 at = vec2(frame.originSample) + (fromEye.xz - frame.originFromEye.xz) / frame.cellSize;
    return clamp(at, vec2(0.0), vec2(tiles.lastSample));
}

// `least_footprint` in src/terrain/tiles/pyramid.rs, at a point.
float leastFootprint(vec3 fromEye) {
    return max(dot(fromEye, frame.forward) * frame.pixelWidth, 1.0);
}

// Where outlines come from: the samples themselves or, streamed, the finest level that is sure to be there.
HeldTile finestTile(vec2 at, vec3 fromEye) {
    return heldTile(uvec2(at), IS_STREAMED ? min(uint(log2(leastFootprint(fromEye)) + 1.0 / 3.0), tiles.topLevel) : 0);
}

// Whether the sample nearest to a point has no data, and is cut out.
bool isVoid(vec3 fromEye) {
    vec2 at = inSamples(fromEye);
    HeldTile tile = finestTile(at, fromEye);
    return texelFetch(lightTiles, texelIn(tile.slot, uvec2(at / float(1u << tile.level) + 0.5) - tile.first), 0).a > 0.5;
}

// The surface between a tile's points, as `interpolate` in src/terrain/grid.rs has it: its slopes, and then its height.
vec3 surfaceIn(HeldTile tile, vec2 at) {
    float spacing = float(1u << tile.level);
    uvec2 cell = min(uvec2(at / spacing), min((tiles.lastSample - 1) >> tile.level, tile.first + TILE_CELLS - 1));
    vec2 within = at / spacing - vec2(cell);
    bool isSecond = within.x + within.y > 1.0;
    // South-west, south-east, north-east, north-west.
    vec4 corners = textureGather(heightTiles, inArray(vec3(vec2(cell - tile.first + 1) / float(TILE_CELLS + 1), tile.slot)));
    float corner = isSecond ? corners.y : corners.w;
    vec2 rises = corners.zx - corner;
    vec2 slopes = (isSecond ? -rises.yx : rises) / (spacing * frame.cellSize);
    return vec3(slopes, corner + dot(isSecond ? 1.0 - within.yx : within, rises));
}

// Two lookups and the weight of the second, for a pixel that is `footprint` samples wide. The levels are not mip
// levels of one image, so the last step of trilinear filtering is done by hand.
struct TileLookup {
    vec3 finer;
    vec3 coarser;
    float blend;
    // The slots of the same two tiles among those of paint, which are never streamed.
    vec2 paintSlots;
};

vec3 placeIn(HeldTile tile, vec2 at) {
    return vec3((at / float(1u << tile.level) - vec2(tile.first) + 0.5) / float(TILE_CELLS + 1), tile.slot);
}

// A lookup that blends two levels of the tile pyramid: `blend` is the weight of the coarser one.
TileLookup lookupBetween(HeldTile finer, HeldTile coarser, vec2 at, float blend) {
    uvec2 paintSlots = IS_STREAMED
        ? uvec2(tileSlot(finer.level, finer.first / TILE_CELLS), tileSlot(coarser.level, coarser.first / TILE_CELLS))
        : uvec2(finer.slot, coarser.slot);
    return TileLookup(placeIn(finer, at), placeIn(coarser, at), blend, vec2(paintSlots));
}

TileLookup lookUp(vec2 at, vec3 fromEye, float footprint) {
    float level = min(log2(max(footprint, leastFootprint(fromEye))), float(tiles.topLevel));
    // Blending only in the middle third between two levels is as sharp, and needs far fewer of the finer tiles.
    float blend = clamp(3.0 * fract(level) - 1.0, 0.0, 1.0);
    HeldTile finer = heldTile(uvec2(at), uint(level)), coarser = heldTile(uvec2(at), min(uint(level) + 1, tiles.topLevel));
    return lookupBetween(finer, coarser, at, blend);
}

vec4 filtered(sampler2DArray array, TileLookup lookup) {
    return mix(textureLod(array, inArray(lookup.finer), 0.0), textureLod(array, inArray(lookup.coarser), 0.0), lookup.blend);
}

vec4 paintAt(TileLookup lookup, uint group) {
    vec2 slots = lookup.paintSlots + float(group * (tiles.levels[tiles.topLevel].firstSlot + 1));
    lookup.finer.z = slots.x;
    lookup.coarser.z = slots.y;
    return filtered(paintTiles, lookup);
}

#endif
