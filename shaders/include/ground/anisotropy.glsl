// Anisotropic filtering in the shader, for where the sampler does none: a pixel is cut into rounder parts along its
// longer side, and each part takes one texture sample.
#ifndef ANISOTROPY_GLSL
#define ANISOTROPY_GLSL
#include "variant.glsl"

struct Taps {
    uint count;
    vec2 longer; // the two gradients of one part, in texture coordinates
    vec2 shorter;
};

Taps tapsFor(vec2 stepX, vec2 stepY) {
    bool isXLonger = dot(stepX, stepX) > dot(stepY, stepY);
    vec2 longer = isXLonger ? stepX : stepY, shorter = isXLonger ? stepY : stepX;
    float slant = length(longer) / (length(shorter) + 1e-12);
    uint count = TAPS <= 1 ? 1 : uint(clamp(round(slant), 1.0, float(TAPS)));
    // With one tap, a little shimmer is better than ground that is a blur from a few metres on.
    return Taps(count, longer / (TAPS == 1 ? clamp(sqrt(slant), 1.0, 3.0) : float(count)), shorter);
}

// From the pixel's middle to that of one part.
vec2 tapOffset(Taps taps, uint tap) {
    return taps.longer * (float(tap) - 0.5 * float(taps.count - 1));
}

#endif
