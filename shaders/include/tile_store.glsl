// Writing to an array of tiles, for the compute shaders.
#ifndef TILE_STORE_GLSL
#define TILE_STORE_GLSL
#include "tile_table.glsl"

layout(set = 0, binding = 3, rgba8) uniform image2DArray storedTiles;

void storeInTile(uint level, uvec2 point, uvec2 tile, uint firstLayer, vec4 value) {
    imageStore(storedTiles, ivec3(point - tile * TILE_CELLS, firstLayer + tileSlot(level, tile)), value);
}

// A point on a tile's border is in its neighbours too. No loop: lavapipe allows an invocation 65535 turns of all.
void storePoint(uint level, uvec2 point, uint firstLayer, vec4 value) {
    uvec2 first = tileOf(level, max(point, 1) - 1), last = tileOf(level, point);
    storeInTile(level, point, last, firstLayer, value);
    if (first != last) {
        storeInTile(level, point, first, firstLayer, value);
        storeInTile(level, point, uvec2(first.x, last.y), firstLayer, value);
        storeInTile(level, point, uvec2(last.x, first.y), firstLayer, value);
    }
}

#endif
