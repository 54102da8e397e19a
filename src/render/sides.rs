//! The map's edges, as the cut sides of a block. Each hangs from the very vertices that the path drew, so there is no gap.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, UVec2, Vec3Swizzles};

use super::paths::Square;
use crate::terrain::{Heightmap, Side};

/// As in `shaders/sides.vert`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct SideVertex {
    pub sample: UVec2,
    /// The terrain's, at that sample.
    pub ground: f32,
    /// The side's bit, plus 16 at the foot.
    pub kind: u32,
}

/// Space for the outline, kept from frame to frame.
#[derive(Default)]
pub(super) struct Outline {
    is_drawn: Vec<bool>,
    pub vertices: Vec<SideVertex>,
}

impl Outline {
    /// Makes triangles for the sides that face the eye. Where no square lies, the edge has every sample, unless it is
    /// streamed: then that part is out of sight, and far too long.
    pub fn trace(&mut self, terrain: &Heightmap, eye: DVec3, squares: impl Iterator<Item = Square> + Clone) {
        self.vertices.clear();
        let last = terrain.last();
        for side in Side::ALL {
            let outward = side.step();
            let (across, along) = (outward.abs().as_uvec2(), 1 - outward.abs().as_uvec2());
            let line = if outward.element_sum() > 0 { last.dot(across) } else { 0 };
            if (eye.xz() - f64::from(line) * terrain.cell()).dot(outward.as_dvec2()) <= 0.0 {
                continue;
            }
            let length = last.dot(along);
            self.is_drawn.clear();
            let usual_step = if terrain.is_streamed() { (length / 2048).next_power_of_two() } else { 1 };
            self.is_drawn.extend((0..=length).map(|at| at & (usual_step - 1) == 0 || at == length));
            for square in squares
                .clone()
                .filter(|square| (square.origin.dot(across)..=square.origin.dot(across) + square.side).contains(&line))
            {
                let first = square.origin.dot(along);
                (first..(first + square.side + 1).min(length))
                    .for_each(|at| self.is_drawn[at as usize] = (at - first) % square.step == 0);
            }

            let drawn = (0..=length).filter(|&at| self.is_drawn[at as usize]).map(|at| across * line + along * at);
            for (from, to) in drawn.clone().zip(drawn.skip(1)) {
                let (left, right) = if matches!(side, Side::South | Side::West) { (from, to) } else { (to, from) };
                let vertex = |(sample, foot): (UVec2, u32)| SideVertex {
                    sample,
                    ground: terrain.height(sample),
                    kind: side as u32 + foot,
                };
                self.vertices
                    .extend([(left, 0), (left, 16), (right, 0), (right, 0), (left, 16), (right, 16)].map(vertex));
            }
        }
    }
}
