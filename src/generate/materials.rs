//! Six tileable kinds of ground. None has features near the size of its tile, since those are what show a repeat.

use fastrand::Rng;
use glam::{IVec2, UVec2, Vec2, Vec3, vec3};
use rayon::prelude::*;

use super::canvas::{Canvas, SIDE, Texel};
use crate::scene::Material;
use crate::terrain::{Noise, grid};

/// Grass, scrub, heath, scree, rock and snow.
pub fn materials(seed: u32) -> Vec<Material> {
    let recipes: [fn(&mut Painter) -> Material; 6] = [grass, scrub, heath, scree, rock, snow];
    let paint = |(index, recipe): (usize, fn(&mut Painter) -> Material)| {
        let seed = seed.wrapping_mul(64).wrapping_add(index as u32);
        recipe(&mut Painter { seed: seed.wrapping_mul(1000), random: Rng::with_seed(seed.into()) })
    };
    recipes.into_par_iter().enumerate().map(paint).collect()
}

fn grass(painter: &mut Painter) -> Material {
    let mut canvas = painter.soil(vec3(62.0, 62.0, 38.0));
    painter.blades(
        &mut canvas,
        52_000,
        7.0,
        [vec3(66.0, 86.0, 44.0), vec3(96.0, 110.0, 58.0), vec3(134.0, 128.0, 82.0)],
    );
    canvas.into_material("grass", 0.16, 0.85)
}

fn scrub(painter: &mut Painter) -> Material {
    let mut canvas = painter.soil(vec3(44.0, 42.0, 30.0));
    for _ in 0..1300 {
        let (middle, radius) = (painter.place(), painter.between(7.0, 19.0));
        let color = vec3(42.0, 60.0, 38.0).lerp(vec3(72.0, 84.0, 46.0), painter.random.f32());
        for _ in 0..(radius * radius * 0.45) as u32 {
            let (reach, color) = (painter.random.f32().sqrt(), color * painter.between(0.8, 1.25));
            let leaf = |offset: Vec2| {
                (offset.length_squared() < 3.0).then(|| Texel { color, height: 1.0 - offset.length_squared() / 3.0 })
            };
            canvas.put(middle + painter.direction() * reach * radius, 2.0, radius * 0.45 * (1.1 - reach * reach), leaf);
        }
    }
    canvas.into_material("scrub", 0.13, 0.9)
}

fn heath(painter: &mut Painter) -> Material {
    let mut canvas = painter.soil(vec3(92.0, 84.0, 64.0));
    painter.stones(&mut canvas, 2200, 1.2, 7.0, vec3(132.0, 126.0, 114.0));
    painter.blades(
        &mut canvas,
        24_000,
        5.5,
        [vec3(82.0, 92.0, 52.0), vec3(114.0, 110.0, 66.0), vec3(146.0, 132.0, 92.0)],
    );
    canvas.into_material("heath", 0.13, 0.88)
}

fn scree(painter: &mut Painter) -> Material {
    let mut canvas = painter.soil(vec3(100.0, 95.0, 88.0));
    painter.stones(&mut canvas, 16_000, 1.5, 17.0, vec3(130.0, 127.0, 123.0));
    canvas.into_material("scree", 0.12, 0.82)
}

/// Blocks at three scales, each a tilted facet, with cracks between them.
fn rock(painter: &mut Painter) -> Material {
    let canvas = Canvas::new(|point| {
        let bent = point + 0.018 * Vec2::new(painter.noise(0, 8, 5, point), painter.noise(10, 8, 5, point));
        let (mut height, mut tone) = (14.0 * painter.noise(20, 4, 7, point), 1.0);
        for (layer, count) in [(30, 8), (31, 16), (32, 32), (33, 64)] {
            let (random, offset, edge) = nearest_cell(Noise::tiling(painter.seed + layer, count), bent * count as f32);
            let size = (SIDE / count) as f32;
            let crack = (1.0 - edge * size / 2.2).max(0.0)
                * (0.35 + 2.0 * painter.noise(layer * 2, 8, 3, point)).clamp(0.0, 1.0);
            height += size * 0.42 * ((random - 0.5).dot(offset) + 0.25 * (random.x - 0.5)) * (edge * 6.0).min(1.0)
                - 1.5 * crack;
            tone *= 1.0 + 0.11 * (random.y - 0.5) - 0.2 * crack;
        }
        let color = vec3(96.0, 95.0, 91.0)
            .lerp(vec3(114.0, 106.0, 92.0), (0.4 + 1.3 * painter.noise(80, 8, 4, point)).clamp(0.0, 1.0));
        Texel { color: color * (tone + 0.3 * painter.noise(90, 32, 4, point)), height }
    });
    canvas.into_material("rock", 0.1, 0.72)
}

fn snow(painter: &mut Painter) -> Material {
    let canvas = Canvas::new(|point| {
        let drifts = painter.noise(0, 8, 2, point + 0.04 * painter.noise(10, 8, 2, point));
        let grain = painter.noise(20, 64, 3, point);
        Texel { color: vec3(232.0, 235.0, 240.0) + 6.0 * grain, height: 4.5 * drifts + 0.9 * grain }
    });
    canvas.into_material("snow", 0.01, 0.55)
}

struct Painter {
    seed: u32,
    random: Rng,
}

impl Painter {
    /// Fractal noise with so many features across the tile, a power of two.
    fn noise(&self, which: u32, features: u32, octaves: u32, point: Vec2) -> f32 {
        Noise::tiling(self.seed + which, features).fractal(point * features as f32, octaves, 0.6)
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * self.random.f32()
    }

    fn place(&mut self) -> Vec2 {
        Vec2::new(self.random.f32(), self.random.f32()) * SIDE as f32
    }

    fn direction(&mut self) -> Vec2 {
        Vec2::new(self.between(-1.0, 1.0), self.between(-1.0, 1.0)).normalize_or(Vec2::X)
    }

    fn soil(&self, color: Vec3) -> Canvas {
        Canvas::new(|point| Texel {
            color: color * (1.0 + 0.4 * self.noise(0, 32, 4, point)),
            height: 2.0 * self.noise(10, 16, 5, point),
        })
    }

    /// In tufts, from lush to dry.
    fn blades(&mut self, canvas: &mut Canvas, count: u32, length: f32, [lush, plain, dry]: [Vec3; 3]) {
        for _ in 0..count / 12 {
            let root = self.place();
            let (dryness, tall) = (0.38 + 0.55 * self.noise(20, 16, 2, root / SIDE as f32), self.between(0.5, 1.5));
            for _ in 0..12 {
                let (along, half) = (self.direction(), length * tall * self.between(0.25, 0.6));
                let age = (dryness + self.between(-0.3, 0.35)).clamp(0.0, 1.0) * 2.0;
                let color = if age < 1.0 { lush.lerp(plain, age) } else { plain.lerp(dry, age - 1.0) };
                let blade = |offset: Vec2| {
                    let (out, across) = (offset.dot(along) / half, offset.perp_dot(along).abs());
                    (out.abs() < 1.0 && across < 0.75 - 0.2 * out)
                        .then_some(Texel { color: color * (1.0 + 0.1 * out), height: tall * (1.0 + 0.7 * out) })
                };
                canvas.put(root + along * (half + self.between(0.0, 3.0)), half, self.between(0.0, 1.2), blade);
            }
        }
    }

    /// Angular ones: each is what lies under several tilted planes. Most are small.
    fn stones(&mut self, canvas: &mut Canvas, count: u32, smallest: f32, largest: f32, color: Vec3) {
        for _ in 0..count {
            let radius = (smallest / self.random.f32().max(1e-4).sqrt()).min(largest * self.between(0.6, 1.0));
            let color = color * self.between(0.78, 1.16) * Vec3::ONE.lerp(vec3(1.04, 0.99, 0.92), self.random.f32());
            let (turn, top) = (self.direction(), self.direction() * 0.3);
            let sides =
                [Vec2::X, Vec2::new(0.3, 0.95), Vec2::new(-0.8, 0.6), Vec2::new(-0.8, -0.6), Vec2::new(0.3, -0.95)]
                    .map(|side| (turn.rotate(side) + 0.3 * self.direction(), radius * self.between(0.55, 1.1)));
            let (seed, middle) = (self.seed, self.place());
            let stone = |offset: Vec2| {
                let inside = sides
                    .iter()
                    .map(|(outward, reach)| reach - outward.dot(offset))
                    .fold(1.5 * radius - offset.length(), f32::min);
                let grain = Noise::new(seed).at((middle + offset) / 2.5);
                (inside > 0.0).then(|| Texel {
                    color: color * (1.0 + 0.07 * grain),
                    height: (1.2 * inside).min(0.42 * radius + top.dot(offset)) + 0.15 * grain,
                })
            };
            canvas.put(middle, 1.5 * radius, self.between(-0.3, 1.0), stone);
        }
    }
}

/// In a pattern of scattered cells: two random numbers for a point's cell, its offset from that cell's seed, and about
/// how far it is from the cell's edge.
fn nearest_cell(noise: Noise, point: Vec2) -> (Vec2, Vec2, f32) {
    let around = grid::points(UVec2::splat(3)).map(|offset| point.floor().as_ivec2() + offset.as_ivec2() - IVec2::ONE);
    let mut seeds: Vec<_> = around.map(|cell| (cell, point - cell.as_vec2() - noise.random(cell))).collect();
    seeds.sort_by(|a, b| a.1.length_squared().total_cmp(&b.1.length_squared()));
    (noise.other(0).random(seeds[0].0), seeds[0].1, (seeds[1].1.length() - seeds[0].1.length()) / 2.0)
}
