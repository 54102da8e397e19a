// A corner of one of the block's sides: `SideVertex` in src/render/passes/sides.rs.
#version 460
#include "frame.glsl"

layout(location = 0) in uvec2 inSample;
layout(location = 1) in float inGround;
layout(location = 2) in uint inKind;

layout(location = 0) out vec3 outFromEye;
layout(location = 1) out vec3 outPlace; // metres along the side, height, and the ground's height above it
layout(location = 2) flat out vec3 outNormal;

invariant gl_Position;

void main() {
    float height = inKind >= AT_FOOT ? frame.blockBase : max(inGround, frame.waterLevel);
    vec4 side = vec4(notEqual(inKind & uvec4(NORTH, WEST, SOUTH, EAST), uvec4(0)));
    outFromEye = sampleFromEye(inSample, height);
    outPlace = vec3(dot(vec2(inSample), frame.cellSize), height, inGround);
    outNormal = vec3(side.w - side.y, 0.0, side.z - side.x);
    gl_Position = toClip(outFromEye);
}
