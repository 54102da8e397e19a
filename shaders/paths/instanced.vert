// One vertex of the shared patch mesh, placed by its instance.
#version 460
#include "patch.glsl"
#include "vertex.glsl"

layout(location = 0) in uvec2 inVertex;
layout(location = 1) in uvec4 inPatch;

void main() {
    Patch part = Patch(inPatch.xy, inPatch.z, inPatch.w);
    emitVertex(patchVertexFromEye(part, inVertex), part.level);
}
