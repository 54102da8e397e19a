// Step 3: each page that is wanted and has no slot takes a spare one, and is listed to be filled.
#version 460
#include "cache/page_pool.glsl"

layout(local_size_x = CLAIM_GROUP_SIDE, local_size_y = CLAIM_GROUP_SIDE) in;

void main() {
    uvec2 inWindow = gl_GlobalInvocationID.xy;
    uint level = gl_GlobalInvocationID.z, entry = entryOf(level, inWindow);
    if (any(greaterThanEqual(inWindow, pages.windowSize)) || table[entry] != WANTED) {
        return;
    }
    uint turn = atomicAdd(work.missingCount, 1);
    if (turn >= work.emptyCount + work.livingCount) {
        // The view needs more pages than the pool has, so this frame does without it.
        atomicAnd(work.fromCache.instanceCount, 0);
        atomicOr(work.direct.instanceCount, 1);
        return;
    }
    uint index = lists[turn < work.emptyCount ? turn : lists.length() - 1 - (turn - work.emptyCount)].spare;
    slots[index] = Slot(firstPage(level) + ivec2(inWindow), level, FULL_LIFE);
    table[entry] = FIRST_SLOT + index;
    lists[turn].fresh = index;
    atomicAdd(work.fill[0], 1);
}
