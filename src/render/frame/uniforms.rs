//! The camera, the light and the air, as `shaders/include/frame.glsl` reads them.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, IVec2, Mat4, Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4};

use super::camera::FrameCamera;
use crate::render::passes::surface_cache::window::PageWindow;
use crate::scene::{Sky, View, block_base};
use crate::terrain::{Heightmap, Span, least_footprint};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct FrameUniforms {
    pub view_projection: Mat4,
    pub origin_from_eye: Vec3,
    pub origin_height: f32,
    pub origin_sample: IVec2,
    pub cell_size: Vec2,
    pub forward: Vec3A,
    pub ray_centre: Vec3A,
    pub ray_right: Vec3A,
    pub ray_down: Vec3A,
    pub to_sun: Vec3A,
    pub sun_color: Vec3A,
    pub ambient: Vec3A,
    pub ambient_gradient: Vec3A,
    pub bounce: Vec3A,
    pub haze_colors: [Vec3A; 3],
    pub sun_bearing: Vec2,
    pub haze_density: f32,
    pub haze_thinning: f32,
    pub eye_above_haze: f32,
    pub water_level: f32,
    pub water_clarity: f32,
    pub block_base: f32,
    pub cull_planes: [Vec4; 4],
    pub eye_depth: f32,
    pub pixel_width: f32,
    pub picture_size: Vec2,
    /// Not a block of its own: see [`Workarounds`](crate::gpu::Workarounds).
    pub pages: PageWindow,
}

impl FrameUniforms {
    pub fn new(terrain: &Heightmap, view: &View, camera: &FrameCamera, sky: &Sky, window: Option<&PageWindow>) -> Self {
        let FrameCamera { frustum, culling, view_projection, .. } = camera;
        let (Span { low, high }, side) = (terrain.span(), terrain.extent().max_element() as f32);
        let origin_sample = (frustum.eye.xz() / terrain.cell()).round().clamp(DVec2::ZERO, terrain.last().as_dvec2());
        let origin_height = (frustum.eye.y as f32).clamp(low, high);
        let origin = (origin_sample * terrain.cell()).extend(origin_height.into()).xzy();
        let water_level = view.water_level(terrain).unwrap_or(f32::MIN);
        Self {
            view_projection: view_projection.as_mat4(),
            origin_from_eye: (origin - frustum.eye).as_vec3(),
            origin_height,
            origin_sample: origin_sample.as_ivec2(),
            cell_size: terrain.cell().as_vec2(),
            forward: frustum.forward.as_vec3a(),
            ray_centre: frustum.ray(frustum.picture / 2.0).direction.as_vec3a(),
            ray_right: (frustum.right * frustum.tangents.x).as_vec3a(),
            ray_down: (-frustum.up * frustum.tangents.y).as_vec3a(),
            to_sun: view.light.to_sun().into(),
            sun_color: sky.sun.into(),
            ambient: sky.ambient.into(),
            ambient_gradient: sky.ambient_gradient.into(),
            bounce: sky.bounce.into(),
            haze_colors: sky.haze().map(Vec3A::from),
            sun_bearing: view.light.bearing().as_vec2(),
            // Real air on a map of 20 km. It is thicker on a small map, which would show none, and thinner on a large one.
            haze_density: 1.0 / (60e3 * (side / 20e3).powf(0.8)),
            haze_thinning: 1.0 / (0.7 * (high - low)).max(0.05 * side),
            eye_above_haze: (frustum.eye.y - f64::from(low.max(water_level))) as f32,
            water_level,
            // Many surveys have no sea floor, so the deepest water is opaque however shallow it is.
            water_clarity: ((water_level - low) / 4.0).clamp(1e-6, 5.0 * (side / 20e3).max(1.0)),
            block_base: block_base(terrain),
            cull_planes: culling
                .side_normals()
                .map(|normal| normal.extend(normal.dot(frustum.eye - culling.eye)).as_vec4()),
            eye_depth: view.eye_depth(terrain),
            pixel_width: least_footprint(frustum, terrain.cell()) as f32,
            picture_size: view.size.as_vec2(),
            pages: window.copied().unwrap_or_else(PageWindow::zeroed),
        }
    }
}
