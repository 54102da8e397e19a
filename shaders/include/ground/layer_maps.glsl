// One layer's maps at a point, laid so that they neither repeat nor stretch: texture bombing against visible tiling,
// and triplanar mapping (the effect `cliff-projection`) on steep ground. With both, a layer takes up to 12 lookups in each map.
#ifndef LAYER_MAPS_GLSL
#define LAYER_MAPS_GLSL
#include "variant.glsl"
#include "ground/layers.glsl"
#include "ground/anisotropy.glsl"

struct Texel {
    vec4 albedo; // and height
    vec4 normalRoughness; // the tangent-space normal's x and y, roughness, specular
};

// A plane that a texture is laid on.
struct Projection {
    vec2 uv;
    vec2 stepX;
    vec2 stepY;
    vec2 onMap; // the same, in metres from the map's corner
};

Texel mixTexels(Texel a, Texel b, float weight) {
    return Texel(mix(a.albedo, b.albedo, weight), mix(a.normalRoughness, b.normalRoughness, weight));
}

// Explicit gradients: implicit ones are undefined where neighbouring pixels take different branches.
Texel fetch(uint layer, vec2 uv, vec2 stepX, vec2 stepY) {
    Taps taps = tapsFor(stepX, stepY);
    Texel sum = Texel(vec4(0.0), vec4(0.0));
    for (uint tap = 0; tap < taps.count; tap++) {
        vec3 place = vec3(uv + tapOffset(taps, tap), layer);
        sum.albedo += textureGrad(albedoMaps, place, taps.longer, taps.shorter);
        sum.normalRoughness += NORMAL_MAPS || SPECULAR ? textureGrad(normalRoughnessMaps, place, taps.longer, taps.shorter) : vec4(0.0);
    }
    float count = float(taps.count);
    return Texel(sum.albedo / count, vec4(SIGNED(sum.normalRoughness.xy / count), sum.normalRoughness.zw / count));
}

// Noise divides the ground into patches, each of which shifts the texture by its own amount. They meet by height.
Texel shuffled(uint layer, Projection plane) {
    vec2 inRepeats = plane.onMap * ground.layers[layer].uvFromEye.xy;
    float which = 8.0 * textureLod(noiseMap, vec3(inRepeats / 23.0, 0.0), 3.0).a;
    const vec2 SHIFT = vec2(0.7549, 0.5698);
    Texel first = fetch(layer, plane.uv + floor(which) * SHIFT, plane.stepX, plane.stepY);
    Texel second = fetch(layer, plane.uv + (floor(which) + 1.0) * SHIFT, plane.stepX, plane.stepY);
    return mixTexels(first, second, smoothstep(0.3, 0.7, fract(which) + 0.3 * (second.albedo.a - first.albedo.a)));
}

// From afar a texture is only its mean. Enlarged until a repeat is some hundreds of pixels wide, it serves as detail.
Texel enlarged(uint layer, Projection plane, float octave) {
    float scale = exp2(-2.0 * octave);
    vec2 uv = plane.onMap * ground.layers[layer].uvFromEye.xy * scale + 0.37 * octave;
    return fetch(layer, uv, plane.stepX * scale, plane.stepY * scale);
}

Texel onPlane(uint layer, Projection plane, float repeatsPerPixel) {
    if (!ANTI_TILING) {
        return fetch(layer, plane.uv, plane.stepX, plane.stepY);
    }
    Texel texel = shuffled(layer, plane);
    float octave = max(0.5 * log2(repeatsPerPixel * 500.0), 0.0);
    Texel far = mixTexels(enlarged(layer, plane, floor(octave) + 1.0), enlarged(layer, plane, floor(octave) + 2.0), fract(octave));
    float strength = mix(0.25, 0.85, ground.layers[layer].ruggedness) * min(0.4 + octave, 1.0);
    texel.albedo.rgb *= mix(vec3(1.0), clamp(far.albedo.rgb / max(ground.layers[layer].meanAlbedo, 0.002), 0.55, 1.7), strength);
    texel.albedo.a += strength * (far.albedo.a - 0.5);
    texel.normalRoughness.xy += strength * far.normalRoughness.xy;
    return texel;
}

struct LayerSample {
    vec4 albedo; // and height
    vec3 bump;   // what to add to the normal
    vec2 roughnessSpecular;
};

LayerSample sampleLayer(uint layer, GroundPoint point) {
    Layer settings = ground.layers[layer];
    vec2 scale = settings.uvFromEye.xy;
    float repeatsPerPixel = min(length(point.stepX), length(point.stepY)) * scale.x;

    // Triplanar weights: how much is seen from above, from east or west, and from north or south.
    vec3 weights = vec3(1.0, 0.0, 0.0);
    if (CLIFF_PROJECTION) {
        vec3 facing = abs(point.normal.yxz) * vec3(1.15, 1.0, 1.0);
        weights = max(facing - 0.8 * max(facing.x, max(facing.y, facing.z)), 0.0);
        weights /= weights.x + weights.y + weights.z;
    }

    LayerSample result = LayerSample(vec4(0.0), vec3(0.0), vec2(0.0));
    for (uint axis = 0; axis < (CLIFF_PROJECTION ? 3 : 1); axis++) {
        if (CLIFF_PROJECTION && weights[axis] == 0.0) {
            continue;
        }
        // The directions of the image's right and bottom.
        mat2x3 axes = mat2x3(axis == 1 ? vec3(0, 0, 1) : vec3(1, 0, 0), axis == 0 ? vec3(0, 0, 1) : vec3(0, -1, 0));
        vec2 offset = vec2(axis == 1 ? settings.sideOffset.x : settings.uvFromEye.z, axis == 0 ? settings.uvFromEye.w : settings.sideOffset.y);
        offset = SURFACE_CACHE ? vec2(point.anchor * settings.repeatsPerSample) / exp2(32.0) : offset;
        vec2 uv = point.nearby * axes * scale + offset;
        Projection plane = Projection(uv, point.stepX * axes * scale, point.stepY * axes * scale, point.position * axes);
        Texel texel = onPlane(layer, plane, repeatsPerPixel);

        // Those directions, bent to lie along the surface.
        vec3 right = axes[0] - point.normal * dot(axes[0], point.normal), down = axes[1] - point.normal * dot(axes[1], point.normal);
        vec3 bump = texel.normalRoughness.x * right * inversesqrt(dot(right, right) + 1e-12) - texel.normalRoughness.y * down * inversesqrt(dot(down, down) + 1e-12);
        result = LayerSample(result.albedo + weights[axis] * texel.albedo, result.bump + weights[axis] * bump, result.roughnessSpecular + weights[axis] * texel.normalRoughness.zw);
    }
    return result;
}

#endif
