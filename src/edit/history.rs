//! Undo and redo. A stroke keeps the squares that it changed, and undoing it swaps them with the scene's.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::scene::{Change, PaintWeights, Scene};
use crate::terrain::Region;

/// The oldest strokes are forgotten when all take more than this. The last is kept, however large.
pub const UNDO_BYTES: usize = 256 << 20;

#[derive(PartialEq)]
pub(super) struct Snapshot {
    pub region: Region,
    pub kept: Kept,
}

#[derive(PartialEq)]
pub(super) enum Kept {
    Heights(Vec<f32>),
    Paint(Vec<PaintWeights>),
}

impl Snapshot {
    pub fn take(scene: &Scene, region: Region, of_paint: bool) -> Self {
        let kept = match &scene.paint {
            Some(paint) if of_paint => Kept::Paint(region.points().map(|at| paint.at(at)).collect()),
            _ => Kept::Heights(scene.terrain.crop(region).values),
        };
        Self { region, kept }
    }

    fn swap(&mut self, scene: &mut Scene, change: &mut Change) {
        let (region, is_paint) = (self.region, matches!(self.kept, Kept::Paint(_)));
        match (std::mem::replace(self, Self::take(scene, region, is_paint)).kept, &mut scene.paint) {
            (Kept::Heights(heights), _) => {
                let mut heights = heights.into_iter();
                Arc::make_mut(&mut scene.terrain).edit(region, |_, old| heights.next().unwrap_or(old));
            }
            (Kept::Paint(weights), Some(paint)) => {
                region.points().zip(weights).for_each(|(at, weights)| paint.set(at, weights))
            }
            (Kept::Paint(_), None) => {}
        }
        change.add(region, is_paint);
    }

    fn bytes(&self) -> usize {
        size_of::<Self>()
            + match &self.kept {
                Kept::Heights(heights) => size_of_val(&heights[..]),
                Kept::Paint(weights) => size_of_val(&weights[..]),
            }
    }
}

/// The way to another state, and that state's number.
struct Step {
    snapshots: Vec<Snapshot>,
    state: u64,
}

pub(super) struct History {
    pub budget: usize,
    /// Numbers the scene as it is, so that undoing back to a saved state is seen to be that.
    state: u64,
    states: u64,
    undo: VecDeque<Step>,
    redo: VecDeque<Step>,
}

impl History {
    pub fn new() -> Self {
        Self { budget: UNDO_BYTES, state: 0, states: 0, undo: VecDeque::new(), redo: VecDeque::new() }
    }

    pub fn state(&self) -> u64 {
        self.state
    }

    /// The strokes that can be undone, and redone.
    pub fn counts(&self) -> [usize; 2] {
        [self.undo.len(), self.redo.len()]
    }

    pub fn bytes(&self) -> usize {
        self.undo.iter().chain(&self.redo).map(Step::bytes).sum()
    }

    pub fn push(&mut self, snapshots: Vec<Snapshot>) {
        self.states += 1;
        self.redo.clear();
        self.undo.push_back(Step { snapshots, state: std::mem::replace(&mut self.state, self.states) });
        let mut bytes = self.bytes();
        while bytes > self.budget && self.undo.len() > 1 {
            bytes -= self.undo.pop_front().map_or(0, |oldest| oldest.bytes());
        }
    }

    /// Undoes a stroke or redoes one, and returns whether there was any.
    pub fn go(&mut self, is_back: bool, scene: &mut Scene, change: &mut Change) -> bool {
        let (from, to) = if is_back { (&mut self.undo, &mut self.redo) } else { (&mut self.redo, &mut self.undo) };
        let Some(mut step) = from.pop_back() else { return false };
        step.snapshots.iter_mut().for_each(|snapshot| snapshot.swap(scene, change));
        std::mem::swap(&mut self.state, &mut step.state);
        to.push_back(step);
        true
    }
}

impl Step {
    fn bytes(&self) -> usize {
        self.snapshots.iter().map(Snapshot::bytes).sum()
    }
}
