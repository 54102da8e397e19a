// The resolve pass for MSAA. Samples are tone mapped before they are averaged, or one bright sample would fill its pixel.
#version 460
#include "light/tone_mapping.glsl"

layout(set = 1, binding = 0) uniform sampler2DMS light;
layout(location = 0) in vec2 inPosition;
layout(location = 0) out vec4 outColor;

void main() {
    vec3 sum = vec3(0.0);
    for (int i = 0; i < textureSamples(light); i++) {
        sum += min(tonemap(texelFetch(light, ivec2(gl_FragCoord.xy), i).rgb), 1.0);
    }
    outColor = encode(dithered(sum / float(textureSamples(light))));
}
