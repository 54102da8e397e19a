// From light to what the target stores.
#ifndef FILM_GLSL
#define FILM_GLSL
#include "effects.glsl"

vec4 develop(vec3 light) {
    if (TONE_MAPPING) {
        // An S-curve that keeps mid-grey about where it was, leaves the shade open, and rolls off toward white.
        light = clamp(light, 1e-8, 1e4);
        vec3 steep = pow(light, vec3(1.35)) + 0.3 * light;
        light = 1.03 * steep / (steep + 0.57);
    }
    if (DITHER) {
        // Up to half a step of sRGB either way, in a pattern with no clumps. Black stays black.
        float noise = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5;
        light += noise * (2.1 / 255.0) * sqrt(max(light, 0.0));
    }
    return vec4(light, 1.0);
}

#endif
