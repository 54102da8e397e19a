//! Seeded gradient noise that can tile. It uses only exact operations, so every machine computes the same bits.

use glam::{IVec2, Vec2};

/// A field of smooth noise with about one feature per unit.
#[derive(Clone, Copy, Debug)]
pub struct Noise {
    seed: u32,
    period: i32,
}

impl Noise {
    /// A field that does not repeat.
    pub fn new(seed: u32) -> Self {
        Self::tiling(seed, 0)
    }

    /// A field that repeats every `period` units, a power of two.
    pub fn tiling(seed: u32, period: u32) -> Self {
        Self { seed, period: period as i32 }
    }

    /// The value at a point, within about ±1.
    pub fn at(&self, point: Vec2) -> f32 {
        let (cell, within) = (point.floor().as_ivec2(), point - point.floor());
        let corner = |x: i32, y: i32| {
            let offset = IVec2::new(x, y);
            (self.random(cell + offset) * 4.0 - 2.0).dot(within - offset.as_vec2())
        };
        let fade = within * within * within * (within * (within * 6.0 - 15.0) + 10.0);
        let mix = |from: f32, to: f32, fraction: f32| from + (to - from) * fraction;
        mix(mix(corner(0, 0), corner(1, 0), fade.x), mix(corner(0, 1), corner(1, 1), fade.x), fade.y)
    }

    /// The sum of `octaves` fields, each twice as fine as the last and `gain` times as strong.
    pub fn fractal(&self, point: Vec2, octaves: u32, gain: f32) -> f32 {
        let (mut sum, mut total, mut weight) = (0.0, 0.0, 1.0);
        for octave in 0..octaves {
            sum +=
                weight * Self { period: self.period << octave, ..self.other(octave) }.at(point * (1 << octave) as f32);
            total += weight;
            weight *= gain;
        }
        sum / total
    }

    /// One of any number of unrelated fields.
    pub fn other(&self, which: u32) -> Self {
        Self { seed: hash(hash(self.seed).wrapping_add(which)), ..*self }
    }

    /// Two numbers from 0 to 1 for a lattice point.
    pub fn random(&self, lattice: IVec2) -> Vec2 {
        // A period of 0 makes a mask of all ones.
        let [x, y] = (lattice & (self.period - 1)).to_array().map(i32::cast_unsigned);
        let bits = hash(x ^ hash(y ^ self.seed));
        Vec2::new((bits & 0xFFFF) as f32, (bits >> 16) as f32) / 65535.0
    }
}

/// Multiplying carries low bits upward, and shifting brings high bits down.
fn hash(mut bits: u32) -> u32 {
    for odd in [0x9E37_79B1_u32, 0x6C8E_9CF5] {
        bits = (bits ^ bits >> 15).wrapping_add(odd).wrapping_mul(odd);
    }
    bits ^ bits >> 16
}
