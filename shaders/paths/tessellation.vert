// Passes a block on as a patch of one vertex: `Block` in src/terrain/lod/blocks.rs.
#version 460

layout(location = 0) in uvec2 inOrigin;
layout(location = 1) in uvec4 inEdges;
layout(location = 2) in uint inInner;

layout(location = 0) out uvec2 outOrigin;
layout(location = 1) out vec4 outEdges;
layout(location = 2) out float outInner;

void main() {
    outOrigin = inOrigin;
    outEdges = inEdges;
    outInner = inInner;
}
