// Replaces one channel in part of the finest tiles: `ChannelJob` in src/render/tile_filters.rs.
// A copy writes whole texels, and would wipe out the shadows, which only the GPU has.
#version 460
#include "tile_store.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = 0, binding = 0) uniform ChannelJob {
    uvec2 first;
    uvec2 size;
    uint channel;
} job;
layout(set = 0, binding = 2) readonly buffer Bytes {
    uint words[];
};

void main() {
    uvec2 offset = gl_GlobalInvocationID.xy, point = job.first + offset;
    if (all(lessThan(offset, job.size))) {
        uint index = offset.y * job.size.x + offset.x;
        vec4 texel = imageLoad(storedTiles, texelOf(0, point));
        texel[job.channel] = unpackUnorm4x8(words[index / 4])[index % 4];
        storePoint(0, point, 0, texel);
    }
}
