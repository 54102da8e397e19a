// What mesh.task and mesh.mesh share. A meshlet is a square of a patch, small enough for any mesh shader.
#ifndef MESHLET_GLSL
#define MESHLET_GLSL
#extension GL_EXT_mesh_shader : require
#include "culling.glsl"
#include "patch.glsl"

const uint MESHLET_CELLS = PATCH_SIZE < MAX_MESHLET_CELLS ? PATCH_SIZE : MAX_MESHLET_CELLS;
const uint MESHLETS_ACROSS = PATCH_SIZE / MESHLET_CELLS;

struct Survivors {
    uint meshlets[MESHLETS_PER_TASK];
};

// Meshlets are numbered patch by patch, and row by row within one.
uint candidateOf(uint meshlet) {
    return meshlet / (MESHLETS_ACROSS * MESHLETS_ACROSS);
}

uvec2 firstVertexOf(uint meshlet) {
    return uvec2(meshlet, meshlet / MESHLETS_ACROSS) % MESHLETS_ACROSS * MESHLET_CELLS;
}

#endif
