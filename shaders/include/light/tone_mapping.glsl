// Tone mapping: the one step from linear light to what a display shows. It costs a square root and a division.
//
// Every fragment shader ends in `toTarget`. Where light must stay linear for later passes, the target holds floats, and
// resolve.frag does this step. Otherwise it is folded into the shader, and no pass is spent on it.
#ifndef TONE_MAPPING_GLSL
#define TONE_MAPPING_GLSL
#include "color.glsl"
#include "light/dither.glsl"
#include "variant.glsl"

// An S-curve that keeps mid-grey about where it was, leaves the shade open, and rolls off toward white.
vec3 tonemap(vec3 light) {
    light = clamp(light, 0.0, 1e4);
    vec3 steep = light * (0.86 * sqrt(light) + 0.46);
    return TONE_MAPPING ? 1.03 * steep / (steep + 0.57) : light;
}

// An sRGB target encodes by itself, and a UNORM one does not.
vec4 encode(vec3 color) {
    return vec4(TARGET_IS_UNORM ? toSrgb(clamp(color, 0.0, 1.0)) : color, 1.0);
}

// Adds up to half a step of sRGB either way. Black stays black.
vec3 dithered(vec3 color) {
    return DITHER ? color + (ditherNoise(gl_FragCoord.xy) - 0.5) * (2.1 / 255.0) * sqrt(color) : color;
}

// What a fragment shader writes for some linear light. The limit keeps it within a half float.
vec4 toTarget(vec3 light) {
    return TARGET_IS_LINEAR ? vec4(min(light, 1e4), 1.0) : encode(dithered(tonemap(light)));
}

#endif
