// The BRDF, in linear light: Lambert's diffuse term, and a microfacet highlight.
//
// The highlight has the GGX distribution (Walter et al. 2007, "Microfacet Models for Refraction through Rough Surfaces"),
// a linear fit to the height-correlated Smith visibility (Heitz 2014, "Understanding the Masking-Shadowing Function in
// Microfacet-Based BRDFs"), and Schlick's Fresnel term.
#ifndef BRDF_GLSL
#define BRDF_GLSL
#include "frame.glsl"

// `sun` is the sun's visibility, and `sky` the ambient occlusion term: 1 where nothing hides them.
vec3 diffuseLight(vec3 normal, float sun, float sky) {
    vec3 ambient = frame.ambient + frame.ambientGradient * dot(normal.xz, frame.sunBearing);
    return frame.sunColor * (sun * max(dot(normal, frame.toSun), 0.0)) + mix(frame.bounce, ambient, sky);
}

// `specular` is 0.5 for the 4% that most materials reflect head-on. The sun's colour already holds a factor of pi.
vec3 highlight(vec3 normal, vec3 toEye, float roughness, float specular) {
    vec3 H = toEye + frame.toSun;
    H *= inversesqrt(max(dot(H, H), 1e-12));
    float NdotL = max(dot(normal, frame.toSun), 0.0);
    float NdotV = max(dot(normal, toEye), 1e-4);
    float NdotH = max(dot(normal, H), 0.0);

    float alpha = max(roughness * roughness, 0.01);
    float sqrtD = alpha / (NdotH * NdotH * (alpha * alpha - 1.0) + 1.0);
    float V = 0.5 / mix(2.0 * NdotL * NdotV, NdotL + NdotV, alpha);
    // Below 2%, F0 stands for crevices that no highlight leaves, at any angle.
    // Rough ground hides its own glancing light too, or land toward a low sun would shine like a wet road.
    float F0 = 0.08 * specular, F90 = max(min(50.0 * F0, 1.0 - roughness), F0);
    float F = mix(F0, F90, pow(clamp(1.0 - dot(toEye, H), 0.0, 1.0), 5.0));
    return frame.sunColor * (sqrtD * sqrtD * V * F * NdotL);
}

#endif
