//! Which pages a view can need at all. `shaders/include/cache/pages.glsl` is the other half.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, IVec2, UVec2, Vec2, Vec3, Vec3Swizzles};

use crate::constants::{PAGE_CELLS, PAGE_LEVELS};
use crate::render::frame::camera::FrameCamera;
use crate::scene::{Effect, View};
use crate::terrain::{Heightmap, grid, least_footprint};

/// The table is cleared and searched in every frame. Only a lens of a few degrees needs more.
const MAX_ENTRIES: f64 = (1 << 22) as f64;
/// Pages are counted in 32 bits, with room to subtract.
const MAX_PAGE: f64 = (1 << 30) as f64;

/// The rectangle of pages, counted from the eye's, that the table has entries for in every level, and all else that
/// shaders need to find a pixel's page.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct PageWindow {
    pub first_ray: Vec3,
    pub depth_scale: f32,
    pub ray_step_x: Vec3,
    pub least_width: f32,
    pub ray_step_y: Vec3,
    pub level_of_metre: f32,
    pub eye_page: IVec2,
    pub eye_in_page: Vec2,
    pub page_samples: Vec2,
    pub pages_per_metre: Vec2,
    pub window_first: IVec2,
    pub window_size: UVec2,
    pub sample_level: u32,
    pub depth_offset: f32,
    padding: [u32; 2],
}

impl PageWindow {
    /// `None` if the view does without the cache, or the eye is too far from the map, or the view is too narrow.
    pub(crate) fn for_view(terrain: &Heightmap, view: &View, camera: &FrameCamera) -> Option<Self> {
        let frustum = view.drawing.applies(Effect::SurfaceCache).then_some(&camera.frustum)?;
        // Texels stand on samples, and are as nearly square as that allows.
        let (cell, widest) = (terrain.cell(), terrain.cell().max_element());
        let stretch = (widest / cell).map(|ratio| ratio.log2().round().exp2());
        let sample_level = sample_level(terrain);
        let page_samples = stretch * f64::from(PAGE_CELLS) / f64::from(1 << sample_level);
        let eye = frustum.eye.xz() / (page_samples * cell);

        // A pixel takes no texel under 2^(-2/3) of its own width, so a level ends at this depth, in texels of it.
        let depth = 2_f64.powf(2.0 / 3.0) / least_footprint(frustum, cell);
        let corners = grid::CORNERS.map(|corner| {
            let ray = frustum.ray(corner.as_dvec2() * frustum.picture);
            ray.direction.xz() * depth / (stretch * cell * f64::from(PAGE_CELLS))
        });
        // The eye may be anywhere in its page, and floats round.
        let first = (corners.into_iter().fold(DVec2::ZERO, DVec2::min) - 0.5).floor();
        let size = (corners.into_iter().fold(DVec2::ZERO, DVec2::max) + 1.5).ceil() - first;
        let furthest =
            frustum.eye.distance(terrain.bounds().centre()) + terrain.bounds().min.distance(terrain.bounds().max);
        let fits = size.element_product() * f64::from(PAGE_LEVELS) <= MAX_ENTRIES
            && eye.abs().max_element() < MAX_PAGE
            && furthest < depth * f64::from(1 << (PAGE_LEVELS - 1 - sample_level));
        fits.then_some(Self {
            first_ray: frustum.ray(DVec2::ZERO).direction.as_vec3(),
            depth_scale: camera.depth_scale as f32,
            depth_offset: camera.depth_offset as f32,
            ray_step_x: (frustum.right * 2.0 * frustum.tangents.x / frustum.picture.x).as_vec3(),
            ray_step_y: (-frustum.up * 2.0 * frustum.tangents.y / frustum.picture.y).as_vec3(),
            least_width: (least_footprint(frustum, cell) * widest) as f32,
            level_of_metre: (f64::from(sample_level) - widest.log2()) as f32,
            eye_page: eye.floor().as_ivec2(),
            eye_in_page: eye.fract_gl().as_vec2(),
            page_samples: page_samples.as_vec2(),
            pages_per_metre: (page_samples * cell).recip().as_vec2(),
            window_first: first.as_ivec2(),
            window_size: size.as_uvec2(),
            sample_level,
            padding: [0; 2],
        })
    }

    pub(crate) fn entries(&self) -> usize {
        (self.window_size.element_product() * PAGE_LEVELS) as usize
    }
}

/// The level whose texels are the samples. Those of level 0 are a millimetre or less, if so many pages can be counted.
fn sample_level(terrain: &Heightmap) -> u32 {
    let countable = (MAX_PAGE / 4.0 * f64::from(PAGE_CELLS) / f64::from(terrain.last().max_element())).log2() as u32;
    ((1e3 * terrain.cell().max_element()).log2().ceil() as u32).max(14).min(countable).min(24)
}
