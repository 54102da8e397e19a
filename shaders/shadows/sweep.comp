// Carries the height of the shadow across the map, away from the sun: `Sweep` in src/terrain/sweep.rs.
//
// Along a line, the shadow's top sinks by the sun's slope in each step, and any ground above it lifts it again. Doing
// that for the sun's lower and upper edge gives a penumbra that widens with distance. Lines run between the samples,
// so each invocation follows two neighbours, and gives each sample that lies between them its share of both.
#version 460
#include "tile_store.glsl"

layout(local_size_x = 32) in;

layout(set = 0, binding = 0) uniform Sweep {
    ivec2 start;
    ivec2 ahead;
    ivec2 aside;
    vec2 drops;  // metres in a step, for the sun's lower and upper edge
    float drift; // samples aside in a step, from 0 to 1
    int steps;
    int firstLine;
    int width;
    float waterLevel;
} sweep;

uvec2 sampleAt(int step, int across) {
    return uvec2(sweep.start + sweep.ahead * step + sweep.aside * clamp(across, 0, sweep.width - 1));
}

// Without its terraces, which would cast shadows of their own. Stores leave that channel as it was.
float litHeight(uvec2 at) {
    float smoothing = tiles.heightStep > 0.0 ? SIGNED(imageLoad(storedTiles, texelOf(0, at)).a) * tiles.heightStep : 0.0;
    return max(heightAt(at) + smoothing, sweep.waterLevel);
}

void storeSun(uvec2 at, float sun) {
    storePoint(0, at, 0, vec4(sun, imageLoad(storedTiles, texelOf(0, at)).gba));
}

void main() {
    int line = sweep.firstLine + int(gl_GlobalInvocationID.x);
    // For each of the two lines, how far the shadow stands above the ground: where the sun starts to be hidden, and
    // where all of it is. Kept relative, they lose no precision at altitude.
    vec2 partial = vec2(-1e30), total = vec2(-1e30), before = vec2(0.0);
    for (int step = 0; step < sweep.steps; step++) {
        float offset = float(step) * sweep.drift, share = fract(offset);
        int across = line + int(offset);
        if (across < -1 || across >= sweep.width) {
            continue;
        }
        vec3 heights = vec3(litHeight(sampleAt(step, across)), litHeight(sampleAt(step, across + 1)), litHeight(sampleAt(step, across + 2)));
        vec2 ground = mix(heights.xy, heights.yz, share);
        vec2 closing = ground - before + sweep.drops.x;
        partial -= closing;
        total -= ground - before + sweep.drops.y;
        before = ground;

        // No edge is sharper than the samples, which is also what leaves an open slope fully lit.
        vec2 reach = max((partial - total) / 2.0, 0.9 * abs(closing) + 1e-20);
        vec2 sun = clamp(0.5 - (partial + total) / (4.0 * reach), 0.0, 1.0);
        if (across + 1 < sweep.width) {
            storeSun(sampleAt(step, across + 1), mix(sun.y, sun.x, share));
        }
        partial = max(partial, 0.0);
        total = max(total, 0.0);
    }
}
