//! The brush in the user's hand: which tool it is, and the cursor's trail that a stroke follows.

use std::time::Instant;

use glam::{DVec2, Vec3Swizzles};

use super::pilot::ground_at;
use crate::edit::{Brush, Document, Tool};
use crate::scene::{Camera, Scene};
use crate::terrain::Heightmap;

/// In the order of their keys. The first leaves the left button to the camera.
pub(super) const TOOLS: [(&str, Option<Tool>); 7] = [
    ("Look", None),
    ("Raise", Some(Tool::Raise)),
    ("Lower", Some(Tool::Lower)),
    ("Smooth", Some(Tool::Smooth)),
    ("Flatten", Some(Tool::Flatten)),
    ("Paint", Some(Tool::Paint(0))),
    ("Erase", Some(Tool::Erase)),
];

/// In seconds. A click that begins and ends during one slow frame still counts for this long.
const SHORTEST_STROKE: f64 = 0.1;
/// A stall counts for no more than this.
const LONGEST_FRAME: f64 = 1.0;

pub(super) struct Brushing {
    /// Its index in [`TOOLS`].
    pub tool: usize,
    pub layer: usize,
    /// All but its tool.
    pub shape: Brush,
    trail: Option<Trail>,
}

struct Trail {
    /// Seconds into the stroke, and the cursor then. Never empty.
    timed: Vec<(f64, DVec2)>,
    /// Where it has been since. Events carry no times, so these are spread over the time since `last_advance`.
    untimed: Vec<DVec2>,
    last_advance: Instant,
    /// A cursor that stands still keeps its place on the map, or rising ground would carry the brush toward the eye.
    last_aim: Option<((DVec2, Camera), Option<DVec2>)>,
}

impl Brushing {
    pub fn new(terrain: &Heightmap) -> Self {
        Self { tool: 0, layer: 0, shape: Brush::for_terrain(terrain), trail: None }
    }

    /// Takes the tool that was in use on another scene.
    pub fn take_up(&mut self, other: &Self, scene: &Scene) {
        self.tool = if scene.terrain.stream().is_some() { 0 } else { other.tool };
        (self.layer, self.shape) =
            (other.layer.min(scene.ground.layers.len() - 1), other.shape.fitting(&scene.terrain));
    }

    pub fn brush(&self) -> Option<Brush> {
        let tool =
            TOOLS[self.tool].1.map(|tool| if let Tool::Paint(_) = tool { Tool::Paint(self.layer) } else { tool })?;
        Some(Brush { tool, ..self.shape })
    }

    pub fn is_down(&self) -> bool {
        self.trail.is_some()
    }

    /// Where on the map the stroke last was.
    pub fn place(&self) -> Option<DVec2> {
        self.trail.as_ref()?.last_aim?.1
    }

    /// The document's stroke must have begun.
    pub fn press(&mut self, cursor: DVec2) {
        self.trail = Some(Trail {
            timed: vec![(0.0, cursor)],
            untimed: Vec::new(),
            last_advance: Instant::now(),
            last_aim: None,
        });
    }

    pub fn move_to(&mut self, cursor: DVec2) {
        self.trail.iter_mut().for_each(|trail| trail.untimed.push(cursor));
    }

    pub fn advance(&mut self, document: &mut Document) {
        self.trail.iter_mut().for_each(|trail| trail.advance(document, false));
    }

    pub fn release(&mut self, document: &mut Document) {
        if let Some(mut trail) = self.trail.take() {
            trail.advance(document, true);
            document.end_stroke();
        }
    }
}

impl Trail {
    fn advance(&mut self, document: &mut Document, is_last: bool) {
        let (from, cursor) = self.timed[self.timed.len() - 1];
        let passed = std::mem::replace(&mut self.last_advance, Instant::now()).elapsed().as_secs_f64();
        let passed = passed.min(LONGEST_FRAME);
        // The button came up at some time during the last frame.
        let until = if is_last { (from + passed / 2.0).max(SHORTEST_STROKE) } else { from + passed };
        if self.untimed.is_empty() {
            self.untimed.push(cursor);
        }
        let step = (until - from) / self.untimed.len() as f64;
        self.timed.retain(|&(time, _)| time > from - 2.0 * LONGEST_FRAME);
        self.timed.extend((1..).map(|index| from + step * f64::from(index)).zip(self.untimed.drain(..)));
        document.extend_stroke(until, |time, scene| self.aim(time, scene));
    }

    fn aim(&mut self, time: f64, scene: &Scene) -> Option<DVec2> {
        let next = self.timed.partition_point(|&(then, _)| then < time).min(self.timed.len() - 1);
        let ((start, from), (end, to)) = (self.timed[next.saturating_sub(1)], self.timed[next]);
        let cursor = from + (to - from) * ((time - start) / (end - start).max(1e-9)).clamp(0.0, 1.0);
        let sight = (cursor, scene.view.camera);
        self.last_aim.take_if(|(last, _)| *last != sight);
        self.last_aim.get_or_insert_with(|| (sight, ground_at(scene, cursor).map(|hit| hit.position.xz()))).1
    }
}
