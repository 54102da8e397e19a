// The cut side of the block: beds of rock under a line of soil, and the water above them.
#version 460
#include "light/tone_mapping.glsl"
#include "light/water.glsl"

layout(location = 0) in vec3 inFromEye;
layout(location = 1) in vec3 inPlace;
layout(location = 2) flat in vec3 inNormal;
layout(location = 0) out vec4 outColor;

void main() {
    float height = inPlace.y, ground = inPlace.z;
    float unit = max(frame.cellSize.x * float(tiles.lastSample.x), frame.cellSize.y * float(tiles.lastSample.y));
    // Beds lie nearly level, and follow the ground a little.
    vec2 inBeds = vec2(0.04 * inPlace.x, 2.2 * (height - 0.12 * ground)) / unit;
    vec2 beds = SIGNED(texture(noiseMap, vec3(inBeds * 1.1, 0.0)).ba);
    float grain = SIGNED(texture(noiseMap, vec3(inPlace.xy / unit * 14.0, 0.0)).b);
    float deep = (ground - height) / unit, edge = fwidth(deep);

    vec3 albedo = mix(vec3(0.14, 0.125, 0.095), vec3(0.17, 0.135, 0.08), 0.5 + beds.y) * (1.0 + 0.8 * beds.x + 0.15 * grain);
    albedo *= mix(0.4, 1.0, smoothstep(0.0, 0.004, deep));
    if (HAS_WATER) {
        vec3 water = mix(2.0 * DEEP_WATER, vec3(0.04, 0.16, 0.2), exp(-120.0 * max(frame.waterLevel - height, 0.0) / unit));
        albedo = mix(albedo, water, ground < frame.waterLevel ? 1.0 - smoothstep(-edge - 1e-9, edge, deep) : 0.0);
    }
    outColor = toTarget(throughHaze(albedo * diffuseLight(inNormal, 1.0, 0.7), inFromEye));
    // Where the ground dips under the water between two vertices, the top edge passes over both.
    if (HAS_WATER && height > max(ground, frame.waterLevel) + edge * unit) {
        discard;
    }
}
