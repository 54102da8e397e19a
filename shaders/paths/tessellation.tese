// Stands each generated vertex on its sample. The factors are powers of two, so there always is one.
#version 460
#include "tiles/pyramid.glsl"
#include "vertex.glsl"

// Vulkan's domain has v running down, as rows do.
layout(quads, equal_spacing, ccw) in;

layout(location = 0) in uvec2 inOrigin[];

void main() {
    uvec2 at = min(inOrigin[0] + uvec2(round(gl_TessCoord.xy * float(BLOCK_CELLS))), tiles.lastSample);
    emitVertex(sampleFromEye(at, heightAt(at)), findMSB(uint(float(BLOCK_CELLS) / gl_TessLevelInner[0])));
}
