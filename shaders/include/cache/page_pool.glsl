// The page table and the pool's slots, which the compute passes keep: src/render/passes/surface_cache/pool.rs.
#ifndef PAGE_POOL_GLSL
#define PAGE_POOL_GLSL
#include "cache/pages.glsl"

struct Slot {
    ivec2 page;
    uint level;
    uint life; // frames that it is kept without being seen, if others will do; 0 if it is empty
};
const uint FULL_LIFE = 120;

// Two lists of slots, side by side.
struct Listed {
    uint spare; // not seen in this frame: empty ones from the front, and those with life from the back
    uint fresh; // to be filled
};

// Samples that have changed, in the levels of tiles up to `level`.
struct StalePart {
    vec2 first;
    vec2 last;
    uint level;
};

struct Draw {
    uint vertexCount;
    uint instanceCount;
    uint firstVertex;
    uint firstInstance;
};

layout(set = 1, binding = TABLE_BINDING) buffer Table {
    uint table[];
};
layout(set = 1, binding = SLOTS_BINDING) buffer Slots {
    Slot slots[];
};
layout(set = 1, binding = LISTS_BINDING) buffer Lists {
    Listed lists[];
};
layout(set = 1, binding = WORK_BINDING) buffer Work {
    Draw fromCache;
    Draw direct;
    uint fill[3]; // workgroups
    uint emptyCount;
    uint livingCount;
    uint missingCount;
    uint staleCount;
    StalePart stale[MAX_STALE_PARTS];
} work;

// The level of tiles that it is made from, unless the map has none so coarse.
uint tileLevel(uint level) {
    return max(level, pages.sampleLevel) - pages.sampleLevel;
}

// In samples.
vec2 pageSide(uint level) {
    return pages.pageSamples * twoTo(int(level));
}

#endif
