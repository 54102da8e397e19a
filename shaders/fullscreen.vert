// One triangle that covers the picture, on the far plane.
#version 460
#include "variant.glsl"

layout(location = 0) out vec2 outPosition; // from -1 to 1, rightward and downward

void main() {
    outPosition = vec2(gl_VertexIndex == 2 ? 3.0 : -1.0, gl_VertexIndex == 1 ? 3.0 : -1.0);
    gl_Position = vec4(outPosition, REVERSED_Z ? 0.0 : 1.0, 1.0);
}
