// A patch of the level-of-detail surface: `Patch` in src/terrain/lod/patch.rs.
#ifndef PATCH_STRUCT_GLSL
#define PATCH_STRUCT_GLSL

struct Patch {
    uvec2 origin;
    uint level;
    uint stitch;
};

#endif
