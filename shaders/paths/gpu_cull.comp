// Appends an indirect draw for each patch that is in sight.
#version 460
#include "culling.glsl"

layout(local_size_x = 64) in;
layout(constant_id = 0) const uint INDEX_COUNT = 0;

struct IndexedDraw {
    uint indexCount;
    uint instanceCount;
    uint firstIndex;
    int vertexOffset;
    uint firstInstance;
};

layout(set = 0, binding = 1) readonly buffer Candidates {
    Candidate candidates[];
};
layout(set = 0, binding = 2) writeonly buffer Draws {
    IndexedDraw draws[];
};
layout(set = 0, binding = 3) buffer Count {
    uint drawCount;
};

void main() {
    uint index = gl_GlobalInvocationID.x;
    // The candidates come from near to far, and the atomic keeps that order only roughly.
    if (index < candidates.length() && maySee(candidates[index].low, candidates[index].high)) {
        draws[atomicAdd(drawCount, 1)] = IndexedDraw(INDEX_COUNT, 1, 0, 0, index);
    }
}
