//! The sides pass: the map's edges, as the cut sides of a block.
//!
//! Each hangs from the very vertices that the path drew, so there is no gap.

use std::mem::offset_of;

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, UVec2, Vec3Swizzles};

use crate::constants::AT_FOOT;
use crate::gpu::{DepthTest, Use, VertexBinding, vk};
use crate::render::frame::Frame;
use crate::render::paths::Square;
use crate::render::pipelines::{Geometry, Pixels, Recipe, variant::Variant};
use crate::render::shaders;
use crate::scene::Effect;
use crate::terrain::{Heightmap, Patch, Side};

static GEOMETRY: Geometry = Geometry {
    vertex_bindings: &[VertexBinding::per_vertex::<SideVertex>(&[
        (vk::Format::R32G32_UINT, offset_of!(SideVertex, sample)),
        (vk::Format::R32_SFLOAT, offset_of!(SideVertex, ground)),
        (vk::Format::R32_UINT, offset_of!(SideVertex, kind)),
    ])],
    ..Geometry::new("sides", &[shaders::SIDES_VERT])
};

/// As in `shaders/sides.vert`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct SideVertex {
    pub sample: UVec2,
    /// The terrain's, at that sample.
    pub ground: f32,
    /// The side's bit, plus `AT_FOOT` at the foot.
    pub kind: u32,
}

/// `None` if the sides are not drawn. A block with holes through it would show that it is hollow.
pub fn recipe(variant: Variant) -> Option<Recipe> {
    (variant.effects.has(Effect::Sides) && !variant.contents.cuts_voids).then(|| {
        Recipe::for_any_path(&GEOMETRY, Pixels::shaded(shaders::SIDES_FRAG, DepthTest::Nearest), variant.for_any_eye())
    })
}

/// Space for the outline, kept from frame to frame.
#[derive(Default)]
pub(crate) struct Sides {
    is_drawn: Vec<bool>,
    vertices: Vec<SideVertex>,
}

impl Sides {
    /// `squares` are where a path that chooses its own triangles has left samples out.
    pub fn record(&mut self, frame: &mut Frame, squares: &[Square]) -> Result<()> {
        let Frame { terrain, view, patches, variant, .. } = *frame;
        let square =
            |&Patch { origin, level, .. }| Square { origin, side: variant.patch_size.get() << level, step: 1 << level };
        self.vertices.clear();
        // Frozen culling shows the selection alone.
        let Some(recipe) = recipe(variant).filter(|_| view.frozen.is_none()) else { return Ok(()) };
        self.trace(terrain, view.camera.eye, patches.iter().map(square).chain(squares.iter().copied()));
        if self.vertices.is_empty() {
            return Ok(());
        }
        let vertices = frame.recorder.write_discard(&self.vertices)?;
        let desc = frame.next_pass(c"sides", true, Use::DepthAttachment);
        frame.render(&desc, recipe, |pass, _| {
            pass.bind_vertex_buffer(0, vertices);
            pass.draw(0..vertices.count() as u32);
            Ok(())
        })
    }

    /// Makes triangles for the sides that face the eye. Where no square lies, the edge has every sample, unless it is
    /// streamed: then that part is out of sight, and far too long.
    fn trace(&mut self, terrain: &Heightmap, eye: DVec3, squares: impl Iterator<Item = Square> + Clone) {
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
            let usual_step = if terrain.stream().is_some() { (length / 2048).next_power_of_two() } else { 1 };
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
                self.vertices.extend(
                    [(left, 0), (left, AT_FOOT), (right, 0), (right, 0), (left, AT_FOOT), (right, AT_FOOT)].map(vertex),
                );
            }
        }
    }
}
