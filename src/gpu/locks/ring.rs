//! The arithmetic of the staging ring: which bytes are free, and which submission frees the next. No Vulkan here.

use std::collections::VecDeque;

use crate::gpu::commands::timeline::TimelineValue;

/// Positions only grow; a position's offset in the buffer is its remainder by the capacity.
pub(in crate::gpu) struct Ring {
    capacity: u64,
    /// The end of what is reserved.
    head: u64,
    /// The start of what the GPU may still read.
    tail: u64,
    /// Each submission, with the head as it was then.
    in_flight: VecDeque<(TimelineValue, u64)>,
}

impl Ring {
    pub(in crate::gpu) fn new(capacity: u64) -> Self {
        Self { capacity, head: 0, tail: 0, in_flight: VecDeque::new() }
    }

    /// The offset of `bytes` free bytes in one piece, or `None` if there is no such room until more is released.
    pub(in crate::gpu) fn reserve(&mut self, bytes: u64, alignment: u64) -> Option<u64> {
        let used_of_lap = self.head % self.capacity;
        let mut offset = used_of_lap.next_multiple_of(alignment);
        let mut start = self.head - used_of_lap + offset;
        if offset + bytes > self.capacity {
            // A copy cannot wrap, so skip the rest of this lap.
            (offset, start) = (0, self.head.next_multiple_of(self.capacity));
        }
        let tail = if self.tail == self.head { start } else { self.tail };
        (start + bytes - tail <= self.capacity).then(|| {
            (self.tail, self.head) = (tail, start + bytes);
            offset
        })
    }

    /// Notes that all that is reserved so far is read by `value` or an earlier submission.
    pub(in crate::gpu) fn submitted(&mut self, value: TimelineValue) {
        self.in_flight.push_back((value, self.head));
    }

    /// The bytes that have been reserved since the last submission.
    pub(in crate::gpu) fn unsubmitted(&self) -> u64 {
        self.head - self.in_flight.back().map_or(self.tail, |&(_, end)| end.max(self.tail))
    }

    /// The submission to wait for, to gain room.
    pub(in crate::gpu) fn oldest_in_flight(&self) -> Option<TimelineValue> {
        self.in_flight.front().map(|&(value, _)| value)
    }

    /// Frees the bytes of the oldest submission, which must have finished.
    pub(in crate::gpu) fn release_oldest(&mut self) {
        if let Some((_, end)) = self.in_flight.pop_front() {
            self.tail = self.tail.max(end);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Against a model that knows the owner of every byte.
    #[test]
    fn never_hands_out_a_byte_in_use_and_never_sticks() {
        for seed in 0..300 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let capacity = rng.u64(1..400);
            let mut ring = Ring::new(capacity);
            let mut owners = vec![None; capacity as usize];
            let mut next = TimelineValue(1);
            for _ in 0..200 {
                let (bytes, alignment) = (rng.u64(1..=capacity).div_ceil(rng.u64(1..9)), 1 << rng.u32(0..7));
                let mut must_submit = rng.u8(..4) == 0;
                let offset = loop {
                    if std::mem::take(&mut must_submit) {
                        ring.submitted(next);
                        next.0 += 1;
                    }
                    if let Some(offset) = ring.reserve(bytes, alignment) {
                        break offset;
                    }
                    assert!(owners.iter().any(Option::is_some), "seed {seed}: an empty ring refused");
                    match ring.oldest_in_flight() {
                        Some(oldest) => {
                            ring.release_oldest();
                            owners.iter_mut().filter(|owner| **owner == Some(oldest)).for_each(|owner| *owner = None);
                        }
                        None => must_submit = true,
                    }
                };
                assert!(offset.is_multiple_of(alignment));
                for owner in &mut owners[offset as usize..(offset + bytes) as usize] {
                    assert_eq!(owner.replace(next), None, "seed {seed}");
                }
            }
        }
    }
}
