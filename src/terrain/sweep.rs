//! How shadows are carried across the heights, away from the sun. `shaders/shadows/sweep.comp` explains the method.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, IVec2, UVec2, Vec2};

use super::window::Window;

/// In degrees: twice the real sun's, as the air around it is bright too.
const SUN_RADIUS: f64 = 0.55;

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

/// Two neighbouring lines, with how far the shadow stands above the ground on each.
#[derive(Clone, Copy)]
struct Lines {
    partial: Vec2,
    total: Vec2,
    ground: Vec2,
}

/// As in `shaders/shadows/sweep.comp`.
#[repr(C)]
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
pub(crate) struct Sweep {
    pub start: IVec2,
    pub ahead: IVec2,
    pub aside: IVec2,
    pub drops: Vec2,
    pub drift: f32,
    pub steps: i32,
    pub first_line: i32,
    pub width: i32,
    pub water_level: f32,
    padding: [u32; 3],
}

impl Sweep {
    /// Lines start at the corner nearest the sun, and step a whole sample along the axis that they follow most.
    pub fn new(size: UVec2, cell: DVec2, sun: Sun) -> Self {
        let away = -sun.bearing / cell;
        let signs = IVec2::select(away.cmplt(DVec2::ZERO), IVec2::NEG_ONE, IVec2::ONE);
        let major = if away.x.abs() >= away.y.abs() { IVec2::X } else { IVec2::Y };
        let (minor, size) = (IVec2::ONE - major, size.as_ivec2());
        let step_metres = 1.0 / away.abs().max_element();
        let (drift, steps) = (away.abs().min_element() * step_metres, size.dot(major));

        // Near the horizon the sun shrinks, so that level ground is never half in its own shadow.
        let elevation = sun.elevation.clamp(0.02, 89.0);
        let radius = SUN_RADIUS.min(elevation / 3.0);
        Self {
            start: (size - 1) * (1 - signs) / 2,
            ahead: major * signs,
            aside: minor * signs,
            drops: (step_metres
                * DVec2::new(elevation - radius, elevation + radius).map(|angle| angle.to_radians().tan()))
            .as_vec2(),
            drift: drift as f32,
            steps,
            first_line: -(drift * f64::from(steps)).ceil() as i32 - 1,
            width: size.dot(minor),
            water_level: sun.water_level.unwrap_or(f32::MIN),
            padding: [0; 3],
        }
    }

    /// What the shader does, for part of the grid. It gives `store` each point, the share of the sun that it sees, and
    /// the heights there up to which part and all of the sun is hidden. `entering` gives those where a line comes in.
    pub fn run(&self, heights: &Window, entering: impl Fn(UVec2) -> Vec2, mut store: impl FnMut(UVec2, f32, Vec2)) {
        let along = |point: UVec2| point.as_ivec2() - self.start;
        let [a, b] = [heights.region.first, heights.region.last]
            .map(|at| IVec2::new(along(at).dot(self.ahead), along(at).dot(self.aside)));
        let (first, last, offset_at) = (a.min(b), a.max(b), |step: i32| step as f32 * self.drift);
        let first_line = first.y - 1 - offset_at(last.x) as i32;
        let mut all = vec![None; (last.y - offset_at(first.x) as i32 - first_line + 1) as usize];
        let mut row = Vec::new();
        for step in first.x..=last.x {
            let point =
                |across: i32| (self.start + self.ahead * step + self.aside * across.clamp(first.y, last.y)).as_uvec2();
            row.clear();
            row.extend((first.y - 1..last.y + 3).map(|across| heights.at(point(across)).max(self.water_level)));
            let offset = offset_at(step);
            let (share, lines) =
                (offset - offset as i32 as f32, &mut all[(first.y - 1 - offset as i32 - first_line) as usize..]);
            for ((across, three), lines) in (first.y - 1..).zip(row.windows(3)).zip(lines) {
                let ground = Vec2::new(three[0], three[1]).lerp(Vec2::new(three[1], three[2]), share);
                let before: Lines = lines.unwrap_or_else(|| {
                    let is_on_border = step == 0 || across == -1;
                    let tops = if is_on_border { Vec2::splat(-1e30) } else { entering(point(across)) };
                    Lines { partial: tops.x - ground, total: tops.y - ground, ground }
                });
                let rise = ground - before.ground;
                let (partial, total) = (before.partial - (rise + self.drops.x), before.total - (rise + self.drops.y));
                let reach = ((partial - total) / 2.0).max(0.9 * (rise + self.drops.x).abs() + 1e-20);
                let sun = (0.5 - (partial + total) / (4.0 * reach)).clamp(Vec2::ZERO, Vec2::ONE);
                let after =
                    *lines.insert(Lines { partial: partial.max(Vec2::ZERO), total: total.max(Vec2::ZERO), ground });
                if across < last.y {
                    let between = |pair: Vec2| pair.y + (pair.x - pair.y) * share;
                    store(
                        point(across + 1),
                        between(sun),
                        Vec2::new(between(ground + after.partial), between(ground + after.total)),
                    );
                }
            }
        }
    }
}
