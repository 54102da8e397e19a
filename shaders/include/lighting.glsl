// Light, in linear space: Lambert's diffuse term, and a GGX highlight.
#ifndef LIGHTING_GLSL
#define LIGHTING_GLSL
#include "frame.glsl"

// `sun` and `sky` are the shares of each that nothing hides.
vec3 diffuseLight(vec3 normal, float sun, float sky) {
    vec3 ambient = frame.ambient + frame.ambientLean * dot(normal.xz, frame.sunBearing);
    return frame.sunColor * (sun * max(dot(normal, frame.toSun), 0.0)) + mix(frame.bounce, ambient, sky);
}

// `specular` is 0.5 for the 4% that most materials reflect head-on. The sun's colour already holds a factor of pi.
vec3 highlight(vec3 normal, vec3 toEye, float roughness, float specular) {
    vec3 halfway = toEye + frame.toSun;
    halfway *= inversesqrt(max(dot(halfway, halfway), 1e-12));
    float toLight = max(dot(normal, frame.toSun), 0.0), toView = max(dot(normal, toEye), 1e-4);
    float toHalfway = max(dot(normal, halfway), 0.0);

    float alpha = max(roughness * roughness, 0.01);
    float peak = alpha / (toHalfway * toHalfway * (alpha * alpha - 1.0) + 1.0);
    float visibility = 0.5 / mix(2.0 * toLight * toView, toLight + toView, alpha);
    // Below 2%, the value stands for crevices that no highlight leaves, at any angle.
    // Rough ground hides its own glancing light too, or land toward a low sun would shine like a wet road.
    float headOn = 0.08 * specular, grazing = max(min(50.0 * headOn, 1.0 - roughness), headOn);
    float fresnel = mix(headOn, grazing, pow(clamp(1.0 - dot(toEye, halfway), 0.0, 1.0), 5.0));
    return frame.sunColor * (peak * peak * visibility * fresnel * toLight);
}

#endif
