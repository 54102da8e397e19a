// From light to what the target stores.
#ifndef FILM_GLSL
#define FILM_GLSL
#include "effects.glsl"
#include "scatter.glsl"

vec4 develop(vec3 light) {
    if (TONE_MAPPING) {
        // An S-curve that keeps mid-grey about where it was, leaves the shade open, and rolls off toward white.
        light = clamp(light, 0.0, 1e4);
        vec3 steep = light * (0.86 * sqrt(light) + 0.46);
        light = 1.03 * steep / (steep + 0.57);
    }
    if (DITHER) {
        // Up to half a step of sRGB either way. Black stays black.
        float noise = scatter(gl_FragCoord.xy) - 0.5;
        light += noise * (2.1 / 255.0) * sqrt(max(light, 0.0));
    }
    return vec4(light, 1.0);
}

#endif
