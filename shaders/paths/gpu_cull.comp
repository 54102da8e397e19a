// Appends an indirect draw for each patch that is in sight.
#version 460
#include "culling.glsl"

layout(local_size_x = CULL_GROUP_SIZE) in;
layout(push_constant) uniform Pushed {
    uint indexCount; // of the patch mesh
};

struct IndexedDraw {
    uint indexCount;
    uint instanceCount;
    uint firstIndex;
    int vertexOffset;
    uint firstInstance;
};

layout(set = 1, binding = DRAWS_BINDING) writeonly buffer Draws {
    IndexedDraw draws[];
};
layout(set = 1, binding = COUNT_BINDING) buffer Count {
    uint drawCount;
};

void main() {
    uint index = gl_GlobalInvocationID.x;
    // The candidates come from near to far, and the atomic keeps that order only roughly.
    if (index < candidates.length() && maySee(candidates[index].low, candidates[index].high)) {
        draws[atomicAdd(drawCount, 1)] = IndexedDraw(indexCount, 1, 0, 0, index);
    }
}
