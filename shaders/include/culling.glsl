// Frustum culling on the GPU: `Candidate` in src/render/paths/candidates.rs.
#ifndef CULLING_GLSL
#define CULLING_GLSL
#include "frame.glsl"
#include "patch_struct.glsl"

struct Candidate {
    Patch part;
    vec3 low; // a box around it, relative to the eye
    vec3 high;
};

// False only if the box is wholly outside one of the frustum's sides, which are sums of the matrix's rows.
bool maySee(vec3 low, vec3 high) {
    mat4 rows = transpose(frame.viewProjection);
    for (int side = 0; side < 4; side++) {
        vec3 inward = rows[3].xyz + (side < 2 ? 1.0 : -1.0) * rows[side % 2].xyz;
        vec3 reach = max(inward * low, inward * high);
        // The margin covers rounding, so that the test errs only toward drawing.
        if (dot(reach + 1e-5 * abs(reach), vec3(1.0)) < 0.0) {
            return false;
        }
    }
    return true;
}

#endif
