// Makes one level of the light tiles from the level below it. Each layer of the dispatch is a tile.
#version 460
#include "tile_table.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform Average {
    uint level;
};
layout(set = 0, binding = 3, rgba8) uniform image2DArray lightTiles;

void main() {
    uvec2 texel = gl_GlobalInvocationID.xy;
    if (max(texel.x, texel.y) > TILE_CELLS) {
        return;
    }
    uint across = tiles.levels[level].tilesAcross;
    uvec2 tile = uvec2(gl_GlobalInvocationID.z % across, gl_GlobalInvocationID.z / across);
    ivec2 middle = 2 * ivec2(tile * TILE_CELLS + texel), last = ivec2(tiles.lastSample >> (level - 1));

    vec4 sum = vec4(0.0);
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            uvec2 point = uvec2(clamp(middle + ivec2(x, y), ivec2(0), last));
            sum += float((2 - abs(x)) * (2 - abs(y))) * imageLoad(lightTiles, texelOf(level - 1, point));
        }
    }
    imageStore(lightTiles, ivec3(texel, tileSlot(level, tile)), sum / 16.0);
}
