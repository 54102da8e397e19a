// Dither noise, which hides rounding.
#ifndef DITHER_GLSL
#define DITHER_GLSL

// From 0 to 1, with no clumps: the R2 low-discrepancy sequence.
float ditherNoise(vec2 pixel) {
    precise float noise = fract(pixel.x * 0.7548777 + pixel.y * 0.5698403);
    return noise;
}

#endif
