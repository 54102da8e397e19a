//! Level of detail for a hardware tessellator: a fixed grid of blocks, each cut as finely as its error demands.
//!
//! The driver chooses each cell's diagonal, and how a block's inside meets a finer edge. So the errors here allow for
//! either diagonal and for those seams, and the promise is twice the pixel error, not the pixel error itself.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, UVec2};

use super::frustum::{Aabb, Frustum};
use crate::terrain::heightmap::Heightmap;
use crate::terrain::raster::region::Region;
use crate::terrain::{Window, grid};

/// Cells along a block's side: the largest factor that every tessellator takes.
pub const BLOCK_CELLS: u32 = crate::constants::BLOCK_CELLS;
/// The factors that leave samples out, coarsest first. With a factor of 1, the driver would add a middle vertex anyway.
const FACTORS: [u32; 5] = [2, 4, 8, 16, 32];

/// A block as the tessellator takes it.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
pub struct Block {
    /// Its north-west sample.
    pub origin: UVec2,
    /// Segments along its west, north, east and south edges. Each is the finer of its own and its neighbour's.
    pub edges: [u8; 4],
    /// Segments across its inside.
    pub inner: u32,
}

impl Block {
    /// The vertices that the tessellator makes of it.
    pub fn vertices(&self) -> u32 {
        (self.inner - 1).pow(2) + self.outline()
    }

    /// The triangles, by Euler's formula.
    pub fn triangles(&self) -> u32 {
        2 * self.vertices() - self.outline() - 2
    }

    fn outline(&self) -> u32 {
        self.edges.map(u32::from).iter().sum()
    }
}

/// Every block of a map, with its errors.
pub struct Blocks {
    /// Each block's box, and its error in metres at each of [`FACTORS`].
    measured: Window<(Aabb, [f64; FACTORS.len()])>,
    /// 0 for a block that is out of sight.
    factors: Window<u32>,
    chosen: Vec<Block>,
}

impl Blocks {
    /// Measures every block, on all cores.
    pub fn new(map: &Heightmap) -> Self {
        let all = Region::up_to((map.last() - 1) / BLOCK_CELLS);
        let measured = Window::par_from_fn(all, |block| measure(map, block));
        Self { measured, factors: Window::filled(all, 0), chosen: Vec::new() }
    }

    /// Measures anew the blocks that hold changed samples.
    pub fn update(&mut self, map: &Heightmap, changed: Region) {
        let touched = changed.squares(BLOCK_CELLS, self.measured.region.size());
        self.measured.paste(&Window::from_fn(touched, |block| measure(map, block)));
    }

    /// Gives each block in sight the least factor whose error is within `pixel_error`, and returns the largest such error.
    pub fn choose(&mut self, frustum: &Frustum, pixel_error: f64) -> f64 {
        let mut worst = 0.0_f64;
        self.factors.values.fill(0);
        let blocks = self.factors.values.iter_mut().zip(&self.measured.values);
        for (chosen, (bounds, errors)) in blocks.filter(|(_, (bounds, _))| frustum.may_see(bounds)) {
            let mut options =
                FACTORS.into_iter().zip(errors).map(|(factor, &error)| (factor, frustum.pixels_spanned(error, bounds)));
            let (factor, pixels) =
                options.find(|&(_, pixels)| pixels <= pixel_error && pixel_error > 0.0).unwrap_or((BLOCK_CELLS, 0.0));
            (*chosen, worst) = (factor, worst.max(pixels));
        }

        self.chosen.clear();
        self.chosen.extend(self.factors.region.points().filter(|&at| self.factors.at(at) > 0).map(|at| {
            let (inner, beside) = (self.factors.at(at), |step| self.factors.clamped(at.saturating_add_signed(step)));
            let edges = [IVec2::NEG_X, IVec2::NEG_Y, IVec2::X, IVec2::Y].map(|step| inner.max(beside(step)) as u8);
            Block { origin: at * BLOCK_CELLS, edges, inner }
        }));
        let distance =
            |block: &Block| self.measured.at(block.origin / BLOCK_CELLS).0.centre().distance_squared(frustum.eye);
        self.chosen.sort_unstable_by(|a, b| distance(a).total_cmp(&distance(b)));
        worst
    }

    /// The blocks in sight, from front to back.
    pub fn chosen(&self) -> &[Block] {
        &self.chosen
    }
}

fn measure(map: &Heightmap, block: UVec2) -> (Aabb, [f64; FACTORS.len()]) {
    let samples @ Region { first, .. } = Region::of_square(block, BLOCK_CELLS, map.last());
    let errors = FACTORS.map(|factor| cell_error(map, first, factor).max(seam_error(map, first, factor)));
    (map.bounds_of(samples), errors)
}

/// The greatest difference between a sample and its coarse cell, split either way.
fn cell_error(map: &Heightmap, origin: UVec2, factor: u32) -> f64 {
    let (step, mut worst) = (BLOCK_CELLS / factor, 0.0_f64);
    for first in grid::points(UVec2::splat(factor))
        .map(|cell| origin + cell * step)
        .filter(|first| first.cmplt(map.last()).all())
    {
        let extent = (first + step).min(map.last()) - first;
        let corners = grid::CORNERS.map(|corner| f64::from(map.height(first + corner * extent)));
        for offset in grid::points(extent + 1) {
            let (within, height) = (offset.as_dvec2() / extent.as_dvec2(), f64::from(map.height(first + offset)));
            let errors =
                [grid::interpolate, grid::interpolate_flipped].map(|drawn| (drawn(corners, within) - height).abs());
            worst = worst.max(errors[0]).max(errors[1]);
        }
    }
    worst
}

/// Where the inside meets a finer edge, a triangle may reach past a vertex and so cut across a crease there, by up to
/// half the second difference. That is halved again, since the promise is twice the error.
fn seam_error(map: &Heightmap, origin: UVec2, factor: u32) -> f64 {
    let height = |vertex: UVec2| f64::from(map.height((origin + vertex * (BLOCK_CELLS / factor)).min(map.last())));
    let mut worst = 0.0_f64;
    for (along, across) in [(UVec2::X, UVec2::Y), (UVec2::Y, UVec2::X)] {
        for vertex in [0, 1, factor - 1, factor]
            .into_iter()
            .flat_map(|line| (1..factor).map(move |step| across * line + along * step))
        {
            worst = worst.max((height(vertex - along) - 2.0 * height(vertex) + height(vertex + along)).abs());
        }
    }
    worst / 4.0
}
