// What every path's last geometry stage hands to terrain.frag.
#ifndef VERTEX_GLSL
#define VERTEX_GLSL
#include "frame.glsl"

layout(location = 0) out vec3 outFromEye;
layout(location = 1) flat out uint outLevel;

// Different paths must put the same vertex on the very same spot.
invariant gl_Position;

void emitVertex(vec3 fromEye, uint level) {
    gl_Position = toClip(fromEye);
    outFromEye = fromEye;
    outLevel = level;
}

#endif
