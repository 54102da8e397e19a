// The camera, the light and the air: `FrameUniforms` in src/render/frame/uniforms.rs.
#ifndef FRAME_GLSL
#define FRAME_GLSL
#include "constants.glsl"

// For the surface cache: `PageWindow` in src/render/passes/surface_cache/window.rs.
struct Pages {
    vec3 firstRay; // through the picture's corner, at a depth of 1 m
    float depthScale; // the depth buffer holds depthOffset + depthScale / metres
    vec3 rayStepX;    // from pixel to pixel
    float leastWidth; // of a pixel at that depth, in metres
    vec3 rayStepY;
    float levelOfMetre; // the level whose texels are a metre wide
    ivec2 eyePage;      // these four are of level 0
    vec2 eyeInPage;
    vec2 pageSamples;
    vec2 pagesPerMetre;
    ivec2 windowFirst;
    uvec2 windowSize;
    uint sampleLevel; // the level whose texels are the samples
    float depthOffset;
};

layout(set = 0, binding = FRAME_BINDING) uniform Frame {
    mat4 viewProjection; // of points relative to the eye
    vec3 originFromEye;  // the origin is the map's nearest point to the eye, rounded to a sample
    float originHeight;
    ivec2 originSample;
    vec2 cellSize;
    vec3 forward;   // the axis that depth is measured along
    vec3 rayCentre; // a pixel's ray is rayCentre + x rayRight + y rayDown, for x and y from -1 to 1
    vec3 rayRight;
    vec3 rayDown;
    vec3 toSun;
    vec3 sunColor;
    vec3 ambient; // these four are `Sky` in src/scene/view/sky.rs
    vec3 ambientGradient;
    vec3 bounce;
    vec3 hazeColors[3];
    vec2 sunBearing;
    float hazeDensity;  // per metre, on the lowest ground
    float hazeThinning; // per metre of height
    float eyeAboveHaze;
    float waterLevel;
    float waterClarity; // metres
    float blockBase;
    vec4 cullPlanes[4]; // inward, of points relative to the eye
    float eyeDepth;     // metres under the water, if above 0
    float pixelWidth;   // in samples, at a depth of 1 m
    vec2 pictureSize;   // in pixels
    Pages pages;
} frame;

// Large coordinates cancel exactly, as integers, before anything is rounded. So a point near the eye is placed to a
// fraction of a millimetre however far it is from the map's corner.
vec3 sampleFromEye(uvec2 at, float height) {
    precise vec2 ground = vec2(ivec2(at) - frame.originSample) * frame.cellSize;
    precise vec3 fromEye = vec3(ground.x, height - frame.originHeight, ground.y) + frame.originFromEye;
    return fromEye;
}

vec4 toClip(vec3 fromEye) {
    precise vec4 clip = frame.viewProjection * vec4(fromEye, 1.0);
    return clip;
}

#endif
