//! Heightfield shadows by a line sweep: the shadow's height is carried across the map, away from the sun.
//!
//! Along a line, the shadow's top sinks by the sun's slope in each step, and any ground above it lifts it again. Doing
//! that for the sun's lower and upper edge gives a penumbra that widens with distance. Lines run between the samples,
//! so they go in pairs, and a sample takes a weighted mean of the two that pass it. The cost is linear in the samples.

use anyhow::Result;
use glam::{DVec2, IVec2, UVec2, Vec2};
use rayon::prelude::*;

use crate::terrain::{Region, TILE_CELLS, Window};

/// In degrees: twice the real sun's, as the air around it is bright too.
const SUN_RADIUS: f64 = 0.55;
/// Pairs of lines in one core's job.
const BAND: usize = 128;
/// The height of the shadow on a line that comes in over the map's border.
pub const NO_SHADOW: Vec2 = Vec2::splat(-1e30);

/// All that shadows depend on, besides the heights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// The unit vector toward it, eastward and southward.
    pub bearing: DVec2,
    /// In degrees above the horizon.
    pub elevation: f64,
    /// Shadows fall on the water, not on the ground under it.
    pub water_level: Option<f32>,
}

/// The lines of one grid under one sun. A point's sweep coordinates are its step `ahead` and its count `aside`.
pub struct Sweep {
    start: IVec2,
    pub ahead: IVec2,
    pub aside: IVec2,
    /// Samples aside in a step, from 0 to 1.
    pub drift: f32,
    /// Metres in a step, for the sun's lower and upper edge.
    drops: Vec2,
    water_level: f32,
}

/// One line of each pair in a band. Heights above the ground lose no precision at altitude.
#[derive(Clone)]
struct Lines {
    ground: [f32; BAND],
    /// How far above the ground the sun starts to be hidden.
    penumbra: [f32; BAND],
    /// How far above the ground all of the sun is hidden.
    umbra: [f32; BAND],
    visibility: [f32; BAND],
}

struct Band<T> {
    /// Where its first pair is aside at step 0.
    first_line: i32,
    /// The pairs from this index on have come into the region.
    started: usize,
    pair: [Lines; 2],
    /// For each step of the current strip.
    results: Vec<[T; BAND]>,
}

impl Sweep {
    /// Lines start at the corner nearest the sun, and step a whole sample along the axis that they follow most.
    pub fn new(size: UVec2, cell: DVec2, sun: Sun) -> Self {
        let away = -sun.bearing / cell;
        let signs = IVec2::select(away.cmplt(DVec2::ZERO), IVec2::NEG_ONE, IVec2::ONE);
        let major = if away.x.abs() >= away.y.abs() { IVec2::X } else { IVec2::Y };
        let step_metres = 1.0 / away.abs().max_element();

        // Near the horizon the sun shrinks, so that level ground is never half in its own shadow.
        let elevation = sun.elevation.clamp(0.02, 89.0);
        let radius = SUN_RADIUS.min(elevation / 3.0);
        let slopes = DVec2::new(elevation - radius, elevation + radius).map(|angle| angle.to_radians().tan());
        Self {
            start: (size.as_ivec2() - 1) * (1 - signs) / 2,
            ahead: major * signs,
            aside: (IVec2::ONE - major) * signs,
            drift: (away.abs().min_element() * step_metres) as f32,
            drops: (step_metres * slopes).as_vec2(),
            water_level: sun.water_level.unwrap_or(f32::MIN),
        }
    }

    /// Sweeps a region, whose heights it reads one row or column of tiles at a time.
    ///
    /// A point's "tops" are the heights up to which part and all of the sun is hidden. `entering` gives them where a
    /// line comes into the region. `output` gets each point's visibility of the sun, and its tops.
    pub fn run<T: Copy + Default + Send + Sync>(
        &self,
        region: Region,
        read: impl Fn(Region) -> Result<Window>,
        entering: impl Fn(UVec2) -> Vec2 + Sync,
        output: impl Fn(f32, Vec2) -> T + Sync,
    ) -> Result<Window<T>> {
        let (first, last) = self.corners(region);
        let lines = first.y - 1 - self.offset(last.x) as i32..last.y - self.offset(first.x) as i32;
        let pair = [(); 2].map(|()| Lines {
            ground: [0.0; BAND],
            penumbra: [0.0; BAND],
            umbra: [0.0; BAND],
            visibility: [0.0; BAND],
        });
        let new_band = |first_line| Band { first_line, started: BAND, pair: pair.clone(), results: Vec::new() };
        let mut bands: Vec<Band<T>> = lines.clone().step_by(BAND).map(new_band).collect();

        let (mut result, mut step) = (Window::filled(region, T::default()), first.x);
        while step <= last.x {
            // A strip ends on a tile's border. So it is 257 heights wide, which suits the CPU's caches better than 256.
            let place = self.point(step, 0).dot(self.ahead.abs().as_uvec2()) as i32;
            let to_border = (-place * self.ahead.element_sum()).rem_euclid(TILE_CELLS as i32);
            let end =
                last.x.min(step + to_border + if step == first.x && to_border == 0 { TILE_CELLS as i32 } else { 0 });
            let between = |from: i32| Region::at(self.point(from, first.y)).union(Region::at(self.point(end, last.y)));
            let heights = read(between(first.x.max(step - 1)))?;
            bands.par_iter_mut().for_each(|band| {
                band.results.clear();
                (step..=end).for_each(|step| self.advance(band, step, &heights, &entering, &output));
            });

            let (strip, width) = (between(step), region.size().x as usize);
            let rows = result.values.par_chunks_mut(width).skip((strip.first.y - region.first.y) as usize);
            rows.zip(strip.first.y..strip.last.y + 1).with_min_len(16).for_each(|(row, y)| {
                let columns = row[(strip.first.x - region.first.x) as usize..].iter_mut();
                for (x, slot) in (strip.first.x..strip.last.x + 1).zip(columns) {
                    let at = self.coordinates(UVec2::new(x, y));
                    let line = (at.y - 1 - self.offset(at.x) as i32 - lines.start) as usize;
                    *slot = bands[line / BAND].results[(at.x - step) as usize][line % BAND];
                }
            });
            step = end + 1;
        }
        Ok(result)
    }

    /// Moves a band on to `step`, and adds that step's results.
    fn advance<T: Copy + Default>(
        &self,
        band: &mut Band<T>,
        step: i32,
        heights: &Window,
        entering: impl Fn(UVec2) -> Vec2,
        output: impl Fn(f32, Vec2) -> T,
    ) {
        let ((first, last), offset) = (self.corners(heights.region), self.offset(step));
        let (aside, weight) = (band.first_line + offset as i32, offset.fract());
        if aside >= last.y || aside + (BAND as i32) < first.y {
            return band.results.push([T::default(); BAND]);
        }
        let origin = heights.region.index(self.point(step, first.y)) as isize;
        let stride = self.aside.dot(IVec2::new(1, heights.region.size().x as i32)) as isize;
        let row: [f32; BAND + 2] = std::array::from_fn(|index| {
            let count = (aside + index as i32).clamp(first.y, last.y) - first.y;
            heights.values[(origin + stride * count as isize) as usize].max(self.water_level)
        });

        let started = (first.y - 1 - aside).max(0) as usize;
        for (lines, row) in band.pair.iter_mut().zip([&row[..=BAND], &row[1..]]) {
            let ground: [f32; BAND] = std::array::from_fn(|line| row[line] * (1.0 - weight) + row[line + 1] * weight);
            for (line, &ground) in ground.iter().enumerate().take(band.started).skip(started) {
                let at = aside + line as i32;
                let is_on_border = step == 0 || at == -1;
                let tops = if is_on_border { NO_SHADOW } else { entering(self.point(step, at.clamp(first.y, last.y))) };
                (lines.ground[line], lines.penumbra[line], lines.umbra[line]) =
                    (ground, tops.x - ground, tops.y - ground);
            }
            lines.advance(&ground, self.drops);
        }
        band.started = started;
        band.results.push(std::array::from_fn(|line| {
            let [near, far] = &band.pair;
            let mix = |near: f32, far: f32| far + (near - far) * weight;
            let tops = |lines: &Lines| lines.ground[line] + Vec2::new(lines.penumbra[line], lines.umbra[line]);
            output(mix(near.visibility[line], far.visibility[line]), tops(far).lerp(tops(near), weight))
        }));
    }

    /// How far aside every line has drifted.
    fn offset(&self, step: i32) -> f32 {
        step as f32 * self.drift
    }

    fn coordinates(&self, point: UVec2) -> IVec2 {
        let from_start = point.as_ivec2() - self.start;
        IVec2::new(from_start.dot(self.ahead), from_start.dot(self.aside))
    }

    fn point(&self, step: i32, aside: i32) -> UVec2 {
        (self.start + self.ahead * step + self.aside * aside).as_uvec2()
    }

    /// The least and the greatest sweep coordinates in a region.
    fn corners(&self, region: Region) -> (IVec2, IVec2) {
        let (a, b) = (self.coordinates(region.first), self.coordinates(region.last));
        (a.min(b), a.max(b))
    }
}

impl Lines {
    /// One step, onto new ground. It has no branch, so the compiler turns it into vector instructions.
    fn advance(&mut self, ground: &[f32; BAND], drops: Vec2) {
        let max = |a: f32, b: f32| if a > b { a } else { b };
        for (line, &ground) in ground.iter().enumerate() {
            let rise = ground - std::mem::replace(&mut self.ground[line], ground);
            let (penumbra, umbra) = (self.penumbra[line] - (rise + drops.x), self.umbra[line] - (rise + drops.y));
            // No edge is sharper than the samples, which is also what leaves an open slope fully lit.
            let width = max((penumbra - umbra) / 2.0, 0.9 * (rise + drops.x).abs() + 1e-20);
            self.visibility[line] = (0.5 - (penumbra + umbra) / (4.0 * width)).clamp(0.0, 1.0);
            (self.penumbra[line], self.umbra[line]) = (max(penumbra, 0.0), max(umbra, 0.0));
        }
    }
}
