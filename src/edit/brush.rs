//! What a brush does, and how much of that it does where.

use std::ops::RangeInclusive;

use glam::{DVec2, UVec2};

use crate::terrain::{Heightmap, Region};

/// In cells. A wider brush could not keep up with the clock.
const WIDEST_RADIUS: f64 = 256.0;

/// What a brush does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    /// Lifts the ground.
    Raise,
    /// Sinks the ground.
    Lower,
    /// Evens the ground out.
    Smooth,
    /// Draws it toward the height at which the stroke began.
    Flatten,
    /// Paints the layer with this index.
    Paint(usize),
    /// Takes paint off, so that the rules and splat maps show again.
    Erase,
}

/// A round brush.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Brush {
    /// What it does.
    pub tool: Tool,
    /// In metres, within [`Self::radii`].
    pub radius: f64,
    /// How fast it works, from 0 to 1.
    pub strength: f64,
    /// The fraction of the radius over which it fades out, from 0 to 1.
    pub falloff: f64,
}

impl Tool {
    /// Whether it changes the paint, not the heights.
    pub fn paints(self) -> bool {
        matches!(self, Self::Paint(_) | Self::Erase)
    }
}

impl Brush {
    /// A soft one that raises, of a size to suit the map.
    pub fn for_terrain(terrain: &Heightmap) -> Self {
        let radius = (terrain.extent().max_element() / 30.0).min(64.0 * terrain.cell().min_element());
        Self { tool: Tool::Raise, radius, strength: 0.5, falloff: 1.0 }.fitting(terrain)
    }

    /// The least always holds a sample.
    pub fn radii(terrain: &Heightmap) -> RangeInclusive<f64> {
        let least = terrain.cell().max_element();
        least..=(WIDEST_RADIUS * terrain.cell().min_element()).min(terrain.extent().length()).max(least)
    }

    /// With its numbers within their limits.
    pub fn fitting(self, terrain: &Heightmap) -> Self {
        // Unlike `clamp`, this takes NaN to the low end.
        let within = |value: f64, range: RangeInclusive<f64>| value.max(*range.start()).min(*range.end());
        let [strength, falloff] = [self.strength, self.falloff].map(|fraction| within(fraction, 0.0..=1.0));
        Self { radius: within(self.radius, Self::radii(terrain)), strength, falloff, ..self }
    }

    /// Its strength at a distance from its middle.
    pub(super) fn strength_at(&self, metres: f64) -> f64 {
        let inside = ((self.radius - metres) / (self.radius * self.falloff).max(1e-12)).clamp(0.0, 1.0);
        self.strength * inside * inside * (3.0 - 2.0 * inside)
    }

    /// The samples in the square around it.
    pub(super) fn reach(&self, terrain: &Heightmap, middle: DVec2) -> Option<Region> {
        let first = ((middle - self.radius) / terrain.cell()).ceil().max(DVec2::ZERO);
        let last = ((middle + self.radius) / terrain.cell()).floor().min(terrain.last().as_dvec2());
        let [from, to]: [UVec2; 2] = [first, last].map(|corner| corner.as_uvec2());
        (middle.is_finite() && first.cmple(last).all()).then_some(Region { first: from, last: to })
    }
}
