//! The surface's gradient, at full resolution and averaged for each coarser level of tiles.
//!
//! Normal, tangent and bitangent all follow from ∂h/∂x and ∂h/∂z, which unlike them can be filtered linearly. They
//! come from the samples, never from the triangles drawn, so a change in level of detail does not change the light.

use anyhow::Result;
use glam::{IVec2, UVec2, Vec2};
use half::f16;

use crate::terrain::{ReadGrid, Region, Window};

/// The gradient at some samples, by central differences.
pub fn gradients(heights: &dyn ReadGrid, cell: Vec2, samples: Region) -> Result<Window<Vec2>> {
    convolve::<1, _>(heights, samples, |[north, middle, south]| {
        Vec2::new(middle[2] - middle[0], south[1] - north[1]) / (2.0 * cell)
    })
}

/// The mean gradient over one cell of `level`, by a Sobel filter on the heights of the level below.
pub fn mean_gradients(below: &dyn ReadGrid, cell: Vec2, level: u32, points: Region) -> Result<Window<Vec2>> {
    convolve::<2, _>(below, points, |heights| sobel(heights, cell, level))
}

/// [`mean_gradients`] for one point, given the heights [`around`] it.
#[inline]
pub fn sobel([north, middle, south]: [[f32; 3]; 3], cell: Vec2, level: u32) -> Vec2 {
    let east = (north[2] - north[0]) + 2.0 * (middle[2] - middle[0]) + (south[2] - south[0]);
    let down = (south[0] - north[0]) + 2.0 * (south[1] - north[1]) + (south[2] - north[2]);
    Vec2::new(east, down) / ((4 << level) as f32 * cell)
}

/// The heights that the next level's gradients come from: a tent filter that keeps a plane that plane up to the border.
pub fn halved(below: &dyn ReadGrid, _: UVec2, points: Region) -> Result<Window> {
    let tent = |[before, at, after]: [f32; 3]| at + ((before - at) + (after - at)) / 4.0;
    convolve::<2, _>(below, points, |[north, middle, south]| tent([tent(north), tent(middle), tent(south)]))
}

/// A gradient as an `R16G16_SFLOAT` texel.
#[inline]
pub fn texel(slope: Vec2) -> u32 {
    let steepest = Vec2::splat(f16::MAX.to_f32_const());
    let slope = slope.clamp(-steepest, steepest);
    bytemuck::cast([f16::from_f32(slope.x), f16::from_f32(slope.y)])
}

/// A 3×3 filter at every `STEP`-th height.
fn convolve<const STEP: u32, T: Copy>(
    grid: &dyn ReadGrid,
    points: Region,
    filter: impl Fn([[f32; 3]; 3]) -> T,
) -> Result<Window<T>> {
    let middles = if STEP == 1 { points } else { points.doubled(grid.last()) };
    let (size, heights) = (grid.size(), grid.read(middles.grown(1, grid.last()))?);
    Ok(Window::from_fn(points, |point| filter(around(size, STEP * point, |at| heights.at(at)))))
}

/// Three rows of three heights. Beyond the border the surface carries straight on, so that a slope keeps its light up
/// to the edge.
#[inline(always)]
pub fn around(size: UVec2, middle: UVec2, height: impl Fn(UVec2) -> f32) -> [[f32; 3]; 3] {
    if middle.min_element() > 0 && (middle + 1).cmplt(size).all() {
        let row =
            |y| [height(UVec2::new(middle.x - 1, y)), height(middle.with_y(y)), height(UVec2::new(middle.x + 1, y))];
        return [row(middle.y - 1), row(middle.y), row(middle.y + 1)];
    }
    around_border(size, middle, &height)
}

#[cold]
fn around_border(size: UVec2, middle: UVec2, height: &dyn Fn(UVec2) -> f32) -> [[f32; 3]; 3] {
    let extended = |point: IVec2| {
        let inside = point.clamp(IVec2::ZERO, size.as_ivec2() - 1);
        let (beyond, edge) = (point - inside, height(inside.as_uvec2()));
        let inner = |axis: IVec2| height((inside - beyond.signum() * axis).as_uvec2());
        let along = |axis: IVec2| beyond.dot(axis).abs() as f32 * (edge - inner(axis));
        edge + along(IVec2::X) + along(IVec2::Y)
    };
    [-1, 0, 1].map(|row| [-1, 0, 1].map(|col| extended(middle.as_ivec2() + IVec2::new(col, row))))
}
