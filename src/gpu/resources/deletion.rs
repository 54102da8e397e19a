//! Deferred deletion: when is a dropped object no longer in use? No Vulkan here, only the bookkeeping.
//!
//! A dropped object may be named by submissions that are running, and by any recording that was open at the drop. So
//! it is first *held* until those recordings have ended, and then *waits* for the last submission made by that time.

use std::collections::VecDeque;

use crate::gpu::commands::timeline::TimelineValue;

/// One use of a command buffer, from its begin to its submission. Later ones are greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::gpu) struct Recording(u64);

pub(in crate::gpu) struct DeletionQueue<T> {
    last_recording: Recording,
    last_submission: TimelineValue,
    /// Oldest first.
    open: Vec<Recording>,
    /// With the last recording that had begun at the drop.
    held: VecDeque<(Recording, T)>,
    waiting: VecDeque<(TimelineValue, T)>,
}

impl<T> Default for DeletionQueue<T> {
    fn default() -> Self {
        Self {
            last_recording: Recording::default(),
            last_submission: TimelineValue::default(),
            open: Vec::new(),
            held: VecDeque::new(),
            waiting: VecDeque::new(),
        }
    }
}

impl<T> DeletionQueue<T> {
    pub(in crate::gpu) fn begin_recording(&mut self) -> Recording {
        self.last_recording.0 += 1;
        self.open.push(self.last_recording);
        self.last_recording
    }

    /// Call it after [`Self::submitted`], or alone for a recording that is abandoned.
    pub(in crate::gpu) fn end_recording(&mut self, recording: Recording) {
        self.open.retain(|&open| open != recording);
        self.release_held();
    }

    pub(in crate::gpu) fn submitted(&mut self, value: TimelineValue) {
        self.last_submission = value;
    }

    pub(in crate::gpu) fn last_submission(&self) -> TimelineValue {
        self.last_submission
    }

    pub(in crate::gpu) fn retire(&mut self, object: T) {
        self.held.push_back((self.last_recording, object));
        self.release_held();
    }

    /// The next object that is safe to destroy, in the order of the drops.
    pub(in crate::gpu) fn pop_unused(&mut self, completed: TimelineValue) -> Option<T> {
        self.waiting.pop_front_if(|(value, _)| *value <= completed).map(|(_, object)| object)
    }

    fn release_held(&mut self) {
        let oldest_open = self.open.first().copied();
        while let Some((_, object)) = self.held.pop_front_if(|(last, _)| oldest_open.is_none_or(|open| open > *last)) {
            self.waiting.push_back((self.last_submission, object));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Against a model in which every recording names every object that lives while it is open.
    #[test]
    fn frees_everything_once_and_nothing_that_is_in_use() {
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut queue = DeletionQueue::default();
            let mut open: Vec<(Recording, Vec<u32>)> = Vec::new();
            let mut running: Vec<(TimelineValue, Vec<u32>)> = Vec::new();
            let (mut dropped, mut freed) = (0, Vec::new());
            for step in 0..130 {
                // The last steps only submit, which must release all that is held.
                match if step < 100 { rng.u8(0..4) } else { 1 } {
                    0 if open.len() < 4 => open.push((queue.begin_recording(), Vec::new())),
                    1 if !open.is_empty() => {
                        let (recording, named) = open.swap_remove(rng.usize(..open.len()));
                        let value = TimelineValue(queue.last_submission().0 + 1);
                        queue.submitted(value);
                        queue.end_recording(recording);
                        running.push((value, named));
                    }
                    2 => {
                        open.iter_mut().for_each(|(_, named)| named.push(dropped));
                        running.iter_mut().for_each(|(_, named)| named.push(dropped));
                        queue.retire(dropped);
                        dropped += 1;
                    }
                    _ => {
                        let completed = TimelineValue(rng.u64(..=queue.last_submission().0));
                        running.retain(|(value, _)| *value > completed);
                        while let Some(object) = queue.pop_unused(completed) {
                            assert!(open.iter().all(|(_, named)| !named.contains(&object)), "seed {seed}");
                            assert!(running.iter().all(|(_, named)| !named.contains(&object)), "seed {seed}");
                            freed.push(object);
                        }
                    }
                }
            }
            let last = queue.last_submission();
            freed.extend(std::iter::from_fn(|| queue.pop_unused(last)));
            assert_eq!(freed, Vec::from_iter(0..dropped), "seed {seed}");
        }
    }
}
