// Frustum culling on the GPU: `Candidate` in src/render/passes/select.rs.
#ifndef CULLING_GLSL
#define CULLING_GLSL
#include "frame.glsl"
#include "patch_struct.glsl"

struct Candidate {
    Patch part;
    vec3 low; // a box around it, relative to the eye
    vec3 high;
};

layout(set = 1, binding = CANDIDATES_BINDING) readonly buffer Candidates {
    Candidate candidates[];
};

// False only if the box is wholly outside one of the frustum's sides.
bool maySee(vec3 low, vec3 high) {
    for (int side = 0; side < 4; side++) {
        vec4 plane = frame.cullPlanes[side], reach = vec4(max(plane.xyz * low, plane.xyz * high), plane.w);
        // The margin covers rounding, so that the test errs only toward drawing.
        if (dot(reach + 1e-5 * abs(reach), vec4(1.0)) < 0.0) {
            return false;
        }
    }
    return true;
}

#endif
