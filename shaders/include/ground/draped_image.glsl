// The texture that lies over the layers: `DrapedImage` in src/scene/imagery/mod.rs.
#ifndef DRAPED_IMAGE_GLSL
#define DRAPED_IMAGE_GLSL
#include "ground/layers.glsl"
#include "ground/anisotropy.glsl"

layout(set = 0, binding = DRAPED_IMAGE_BINDING) uniform sampler2DArray drapedImage;

// Its colour at a point, premultiplied by its alpha, which is 0 where it has no data or does not reach.
vec4 drapedAt(GroundPoint point) {
    vec2 scale = ground.drapedUv.xy, uv = point.position.xz * scale + ground.drapedUv.zw;
    vec2 stepX = point.stepX.xz * scale, stepY = point.stepY.xz * scale;
    Taps taps = tapsFor(stepX, stepY);
    vec4 sum = vec4(0.0);
    for (uint tap = 0; tap < taps.count; tap++) {
        sum += textureGrad(drapedImage, vec3(uv + tapOffset(taps, tap), 0.0), taps.longer, taps.shorter);
    }
    // The sampler repeats the border, so the image is faded out over one pixel beyond it.
    vec2 inside = clamp(1.0 - max(-uv, uv - 1.0) / (abs(stepX) + abs(stepY) + 1e-6), 0.0, 1.0);
    return sum / float(taps.count) * (IMAGE_HIDES_ALL ? 1.0 : inside.x * inside.y);
}

#endif
