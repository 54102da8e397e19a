//! Where heights have changed lately, so that a path catches up whenever it is next drawn.

use std::collections::VecDeque;

use crate::terrain::Region;

/// A path that has missed more than this takes the whole map again.
const REMEMBERED: usize = 256;

#[derive(Default)]
pub(super) struct EditLog {
    recent: VecDeque<Region>,
    count: usize,
}

impl EditLog {
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn push(&mut self, changed: Region) {
        if self.recent.len() == REMEMBERED {
            self.recent.pop_front();
        }
        self.recent.push_back(changed);
        self.count += 1;
    }

    /// The changes since there were `seen` of them.
    pub fn since(&self, seen: usize, whole: Region) -> Vec<Region> {
        let first = self.recent.len().checked_sub(self.count - seen);
        first.map_or_else(|| vec![whole], |first| self.recent.range(first..).copied().collect())
    }
}
