// Hands a block's factors to the tessellator.
#version 460

layout(vertices = 1) out;

layout(location = 0) in uvec2 inOrigin[];
layout(location = 1) in vec4 inEdges[];
layout(location = 2) in float inInner[];
layout(location = 0) out uvec2 outOrigin[];

void main() {
    outOrigin[gl_InvocationID] = inOrigin[0];
    for (int side = 0; side < 4; side++) {
        gl_TessLevelOuter[side] = inEdges[0][side];
    }
    gl_TessLevelInner[0] = gl_TessLevelInner[1] = inInner[0];
}
