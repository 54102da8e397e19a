//! Occlusion by nearer ridges: for each bearing from the eye, the steepest line of sight that is known to meet ground.
//!
//! It holds for an eye that is over the map and above its ground. Such a line starts above the surface, so if it is
//! below it anywhere, it has gone in through a face that is drawn. Boxes must come from front to back.

use std::ops::Range;

use glam::{DVec2, Vec3Swizzles};

use super::frustum::{Aabb, Frustum};

/// All the way round. One is two or three pixels of a usual view.
const BEARINGS: usize = 2048;

#[derive(Debug, Default)]
pub(crate) struct Horizon {
    /// Rise over run, by bearing.
    slopes: Vec<f32>,
}

/// A box, as the eye sees it.
pub(crate) struct Sighting {
    /// In steps of the horizon. The end may be past a full turn.
    bearings: Range<f64>,
    /// Every line with such a bearing and less than this slope passes under its floor.
    under: f32,
    /// No line with more than this slope meets it.
    over: f32,
}

impl Sighting {
    /// `None` if the eye is right above or below the box.
    pub fn of(bounds: &Aabb, frustum: &Frustum) -> Option<Self> {
        let (low, high) = (bounds.min - frustum.eye, bounds.max - frustum.eye);
        let (first, last) = (low.xz(), high.xz());
        let (nearest, furthest) = (DVec2::ZERO.clamp(first, last).length(), first.abs().max(last.abs()).length());
        if nearest == 0.0 {
            return None;
        }
        // Across the bearing of 0, the count goes on upward.
        let wraps = first.y < 0.0 && last.y >= 0.0 && first.x > 0.0;
        let corners = [first, first.with_x(last.x), last.with_x(first.x), last];
        let bearings =
            corners.map(|corner| bearing(corner) + if wraps && corner.y >= 0.0 { BEARINGS as f64 } else { 0.0 });
        let over = high.y / if high.y > 0.0 { nearest } else { furthest };
        Some(Self {
            bearings: bearings.into_iter().fold(f64::MAX, f64::min)..bearings.into_iter().fold(0.0, f64::max),
            under: (low.y / if low.y > 0.0 { furthest } else { nearest }) as f32,
            // A pixel more, since vertices snap to a grid.
            over: (over + (1.0 + over * over) / frustum.focal) as f32,
        })
    }
}

impl Horizon {
    pub fn clear(&mut self) {
        self.slopes.clear();
        self.slopes.resize(BEARINGS, f32::MIN);
    }

    /// Whether every line to the box has met ground before it gets there.
    pub fn hides(&self, Sighting { bearings, over, .. }: &Sighting) -> bool {
        (bearings.start as usize..=bearings.end as usize).all(|step| self.slopes[step % BEARINGS] > *over)
    }

    /// Takes in ground that covers the whole of a box's plan, and is nowhere below its floor.
    pub fn raise(&mut self, Sighting { bearings, under, .. }: &Sighting) {
        for step in bearings.start as usize + 1..bearings.end as usize {
            let slope = &mut self.slopes[step % BEARINGS];
            *slope = slope.max(*under);
        }
    }
}

/// It grows with the angle from east through south, which is all that is asked of it, and needs no arc tangent.
fn bearing(toward: DVec2) -> f64 {
    let east = toward.x / toward.abs().element_sum();
    (if toward.y >= 0.0 { 1.0 - east } else { 3.0 + east }) * (BEARINGS / 4) as f64
}
