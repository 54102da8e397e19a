// Step 2: a slot whose page is wanted, and still true, enters itself in the table. The others are spare.
#version 460
#include "cache/page_pool.glsl"

layout(local_size_x = POOL_COLUMNS) in;

bool isStale(Slot slot) {
    // Its border texels are filtered from what lies two texels further out.
    vec2 side = pageSide(slot.level), margin = 2.0 * side / float(PAGE_CELLS) + 1.0;
    vec2 first = vec2(slot.page) * side - margin, last = vec2(slot.page + 1) * side + margin;
    for (uint i = 0; i < work.staleCount; i++) {
        StalePart stale = work.stale[i];
        if (tileLevel(slot.level) <= stale.level && all(lessThanEqual(first, stale.last)) && all(lessThanEqual(stale.first, last))) {
            return true;
        }
    }
    return false;
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    Slot slot = slots[index];
    uint life = slot.life == 0 || isStale(slot) ? 0 : slot.life - 1;
    uvec2 inWindow = uvec2(slot.page - firstPage(slot.level));
    if (life > 0 && all(lessThan(inWindow, pages.windowSize)) && table[entryOf(slot.level, inWindow)] == WANTED) {
        table[entryOf(slot.level, inWindow)] = FIRST_SLOT + index;
        life = FULL_LIFE;
    } else if (life > 0) {
        lists[lists.length() - 1 - atomicAdd(work.livingCount, 1)].spare = index;
    } else {
        lists[atomicAdd(work.emptyCount, 1)].spare = index;
    }
    slots[index].life = life;
}
