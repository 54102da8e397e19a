//! The camera and the light, as `shaders/include/frame.glsl` reads them.

use bytemuck::{Pod, Zeroable};
use glam::dcamera::rh::{proj::vulkan::perspective_infinite_reverse, view::look_to_mat4};
use glam::{DVec2, DVec3, IVec2, Mat4, Vec2, Vec3, Vec3A, Vec3Swizzles};

use crate::scene::View;
use crate::terrain::Heightmap;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct FrameUniforms {
    pub view_projection: Mat4,
    pub origin_from_eye: Vec3,
    pub origin_height: f32,
    pub origin_sample: IVec2,
    pub cell_size: Vec2,
    pub ray_forward: Vec3A,
    pub ray_right: Vec3A,
    pub ray_down: Vec3A,
    pub to_sun: Vec3A,
    pub sun_color: Vec3A,
    pub ambient: Vec3A,
}

impl FrameUniforms {
    pub fn new(terrain: &Heightmap, view: &View) -> Self {
        let frustum = view.camera.frustum(view.size);
        let aspect = frustum.tangents.x / frustum.tangents.y;
        let projection = perspective_infinite_reverse(view.camera.fov.to_radians(), aspect, near_plane(terrain));

        let origin_sample = (frustum.eye.xz() / terrain.cell()).round().clamp(DVec2::ZERO, terrain.last().as_dvec2());
        let origin_height = (frustum.eye.y as f32).clamp(terrain.span().low, terrain.span().high);
        let origin = (origin_sample * terrain.cell()).extend(origin_height.into()).xzy();
        Self {
            view_projection: (projection * look_to_mat4(DVec3::ZERO, frustum.forward, frustum.up)).as_mat4(),
            origin_from_eye: (origin - frustum.eye).as_vec3(),
            origin_height,
            origin_sample: origin_sample.as_ivec2(),
            cell_size: terrain.cell().as_vec2(),
            ray_forward: frustum.forward.as_vec3a(),
            ray_right: (frustum.right * frustum.tangents.x).as_vec3a(),
            ray_down: (-frustum.up * frustum.tangents.y).as_vec3a(),
            to_sun: view.light.to_sun().into(),
            sun_color: view.light.sunlight().into(),
            ambient: view.light.ambient.into(),
        }
    }
}

/// In metres. Reversed float depth keeps its precision however near this is, so it is nearer than anyone looks.
pub(super) fn near_plane(terrain: &Heightmap) -> f64 {
    (terrain.cell().min_element() / 256.0).min(0.05)
}
