//! A stroke: dabs of a brush on a clock of its own, so that the result does not depend on the frame rate.
//!
//! Each sample adds up the *dose* that it has had, and its new value follows from that and its value before the
//! stroke. Adding to the values themselves would lose a weak brush in the rounding of a byte, or of a high altitude.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DVec2, IVec2, UVec2};

use super::brush::{Brush, Tool};
use super::history::{Kept, Snapshot};
use crate::scene::{PaintWeights, Scene};
use crate::terrain::{Heightmap, Region, Window};

const TICKS_PER_SECOND: f64 = 60.0;
/// A brush that moves fast makes up to so many dabs in a tick, to leave no gaps.
const MOST_DABS: f64 = 64.0;
/// Samples along the side of the squares that a stroke keeps.
const SQUARE: u32 = 32;
/// At full strength: radii of height a second, and how many times a second a difference shrinks by e.
const RISE_RATE: f64 = 0.5;
const BLEND_RATE: f32 = 10.0;

pub(super) struct Stroke {
    brush: Brush,
    ticks: u32,
    last_place: Option<DVec2>,
    /// The ground's height under the first dab.
    level: Option<f32>,
    /// What each square held before, and its samples' doses in seconds at full strength.
    squares: HashMap<UVec2, (Snapshot, Vec<f32>)>,
}

impl Stroke {
    pub fn new(brush: Brush) -> Self {
        Self { brush, ticks: 0, last_place: None, level: None, squares: HashMap::new() }
    }

    pub fn paints(&self) -> bool {
        self.brush.tool.paints()
    }

    /// Runs the ticks up to so many seconds from its start, and returns what they changed.
    pub fn extend(
        &mut self,
        scene: &mut Scene,
        until: f64,
        mut aim: impl FnMut(f64, &Scene) -> Option<DVec2>,
    ) -> Option<Region> {
        let mut changed = None;
        while f64::from(self.ticks) / TICKS_PER_SECOND <= until {
            let time = |ticks_ago: f64| (f64::from(self.ticks) - ticks_ago) / TICKS_PER_SECOND;
            let place = aim(time(0.0), scene);
            let moved = place.zip(self.last_place).map_or(0.0, |(to, from)| to.distance(from));
            let count = (4.0 * moved / self.brush.radius).ceil().clamp(1.0, MOST_DABS);
            let on_the_way = (1..count as u32).rev().map(|dabs_ago| aim(time(f64::from(dabs_ago) / count), scene));
            for place in on_the_way.chain([place]).flatten().collect::<Vec<_>>() {
                let dabbed = self.dab(scene, place, 1.0 / (TICKS_PER_SECOND * count));
                changed = dabbed.map_or(changed, |region| region.added_to(changed));
            }
            (self.last_place, self.ticks) = (place, self.ticks + 1);
        }
        changed
    }

    /// What it has changed, as it was before.
    pub fn finish(self, scene: &Scene) -> Vec<Snapshot> {
        let is_changed = |before: &Snapshot| *before != Snapshot::take(scene, before.region, self.brush.tool.paints());
        self.squares.into_values().map(|(before, _)| before).filter(is_changed).collect()
    }

    fn dab(&mut self, scene: &mut Scene, middle: DVec2, seconds: f64) -> Option<Region> {
        let (brush, cell, last) = (self.brush, scene.terrain.cell(), scene.terrain.last());
        let region = brush.reach(&scene.terrain, middle)?;
        let level = *self.level.get_or_insert_with(|| scene.terrain.surface(middle / cell) as f32);
        let smooth = (brush.tool == Tool::Smooth).then(|| self.smoothed(&scene.terrain, region));
        let rise = (RISE_RATE * brush.radius) as f32;

        for square in (Region { first: region.first / SQUARE, last: region.last / SQUARE }).points() {
            let held = Region { first: square * SQUARE, last: (square * SQUARE + SQUARE - 1).min(last) };
            let keep = || (Snapshot::take(scene, held, brush.tool.paints()), vec![0.0; held.count()]);
            let (before, doses) = self.squares.entry(square).or_insert_with(keep);
            // A sample's index in the square, this dab's dose, and the stroke's, if the dab reaches it.
            let mut dose = |at: UVec2| {
                let index = held.index(at);
                let added = (seconds * brush.strength_at(middle.distance(at.as_dvec2() * cell))) as f32;
                doses[index] += added;
                (added > 0.0).then(|| (index, added, doses[index]))
            };
            let part = held.intersection(region)?;
            match (&before.kept, &mut scene.paint) {
                (Kept::Heights(before), _) => Arc::make_mut(&mut scene.terrain).edit(part, |at, height| {
                    dose(at).map_or(height, |(index, added, dose)| match (brush.tool, &smooth) {
                        (Tool::Raise, _) => before[index] + rise * dose,
                        (Tool::Lower, _) => before[index] - rise * dose,
                        (_, Some(smooth)) => height + (smooth.at(at) - height) * blend(5.0 * added),
                        _ => level + (before[index] - level) * (1.0 - blend(dose)),
                    })
                }),
                (Kept::Paint(before), Some(paint)) => {
                    for (at, (index, _, dose)) in part.points().filter_map(|at| Some((at, dose(at)?))) {
                        paint.set(at, painted(before[index], brush.tool, blend(dose)));
                    }
                }
                (Kept::Paint(_), None) => {}
            }
        }
        Some(region)
    }

    /// The mean of nine samples around each. Their spacing goes round the powers of two that fit the brush, so that a
    /// wide one evens out wide bumps for the same work.
    fn smoothed(&self, terrain: &Heightmap, region: Region) -> Window {
        let spacings = ((self.brush.radius / terrain.cell().max_element() / 4.0) as u32).max(1).ilog2() + 1;
        let spacing = UVec2::splat(1 << (self.ticks % spacings));
        Window::par_from_fn(region, |at| {
            // As far to either side, so that a slope stays where it is at the map's border.
            let (step, own) = (spacing.min(at).min(terrain.last() - at).as_ivec2(), terrain.height(at));
            let around = Region::up_to(UVec2::splat(2)).points().map(|to| (to.as_ivec2() - IVec2::ONE) * step);
            own + around.map(|to| terrain.height(at.wrapping_add_signed(to)) - own).sum::<f32>() / 9.0
        })
    }
}

/// How far a dose takes a value toward its goal.
fn blend(dose: f32) -> f32 {
    -(-BLEND_RATE * dose).exp_m1()
}

fn painted(before: PaintWeights, tool: Tool, blend: f32) -> PaintWeights {
    let mut weights = before.map(|weight| (f32::from(weight) * (1.0 - blend) + 0.5) as u8);
    if let Tool::Paint(layer) = tool {
        weights[layer] = 0;
        let room = weights.iter().fold(u8::MAX, |room, &weight| room.saturating_sub(weight));
        weights[layer] = room.min((255.5 - f32::from(255 - before[layer]) * (1.0 - blend)) as u8);
    }
    weights
}
