// A corner of one of the panel's triangles: egui's `Vertex`.
#version 460

layout(location = 0) in vec2 inPoint;
layout(location = 1) in vec2 inUv;
layout(location = 2) in vec4 inColor;
layout(location = 0) out vec2 outUv;
layout(location = 1) out vec4 outColor;

layout(push_constant) uniform Pushed {
    vec2 windowInPoints;
};

void main() {
    gl_Position = vec4(2.0 * inPoint / windowInPoints - 1.0, 0.0, 1.0);
    outUv = inUv;
    outColor = inColor;
}
