// One vertex of the shared patch mesh, placed by push constants.
#version 460
#include "patch.glsl"
#include "vertex.glsl"

layout(location = 0) in uvec2 inVertex;
layout(push_constant) uniform Pushed {
    Patch part;
};

void main() {
    emitVertex(patchVertexFromEye(part, inVertex), part.level);
}
