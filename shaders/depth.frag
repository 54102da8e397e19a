// Takes the place of terrain.frag where the surface cache shades the picture afterwards, from its depth alone.
#version 460
#include "tiles/lookup.glsl"

layout(location = 0) in vec3 inFromEye;
layout(location = 1) flat in uint inLevel;

void main() {
    if (CUT_VOIDS && isVoid(inFromEye)) {
        discard;
    }
}
