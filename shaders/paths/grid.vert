// For paths that keep every sample in a vertex buffer: `GridVertex` in src/render/paths/shared/grid_mesh.rs.
#version 460
#include "vertex.glsl"

layout(location = 0) in uvec2 inSample;
layout(location = 1) in float inHeight;

void main() {
    emitVertex(sampleFromEye(inSample, inHeight), 0);
}
