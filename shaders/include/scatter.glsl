// The pattern that rounding is hidden in.
#ifndef SCATTER_GLSL
#define SCATTER_GLSL

// From 0 to 1, in a pattern with no clumps.
float scatter(vec2 pixel) {
    precise float share = fract(pixel.x * 0.7548777 + pixel.y * 0.5698403);
    return share;
}

#endif
