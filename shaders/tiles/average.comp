// Makes part of one level of tiles from the level below it: `Job` in src/render/tile_filters.rs.
#version 460
#include "tile_store.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform Job {
    uvec2 first;
    uvec2 last;
    uint level;
    uint firstLayer;
} job;

void main() {
    uvec2 point = job.first + gl_GlobalInvocationID.xy;
    if (any(greaterThan(point, job.last))) {
        return;
    }
    ivec2 last = ivec2(tiles.lastSample >> (job.level - 1));
    // In whole numbers, so that every device rounds as src/stream/builder.rs does.
    uvec4 sum = uvec4(8);
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            ivec3 finer = texelOf(job.level - 1, uvec2(clamp(2 * ivec2(point) + ivec2(x, y), ivec2(0), last)));
            sum += (2 - abs(x)) * (2 - abs(y)) * uvec4(255.0 * imageLoad(storedTiles, finer + ivec3(0, 0, job.firstLayer)) + 0.5);
        }
    }
    storePoint(job.level, point, job.firstLayer, vec4(sum / 16) / 255.0);
}
