//! The one log from which caches learn what has changed. Each reader keeps its own place, and catches up when it is next used.

use std::collections::VecDeque;

use crate::terrain::Region;

/// A reader that has missed more than this is told that everything has changed.
const REMEMBERED: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TerrainChange {
    /// These samples have new heights.
    Heights(Region),
    /// The ground looks different over these samples, in the levels of tiles up to this one.
    Look(Region, u32),
    /// The ground may look different anywhere.
    AllLook,
}

/// How many changes a reader has seen.
#[derive(Clone, Copy, Default)]
pub struct LogCursor(usize);

pub struct ChangeLog {
    recent: VecDeque<TerrainChange>,
    count: usize,
    all_samples: Region,
}

impl ChangeLog {
    pub fn new(all_samples: Region) -> Self {
        Self { recent: VecDeque::with_capacity(REMEMBERED), count: 0, all_samples }
    }

    /// The place of a reader that is up to date.
    pub fn end(&self) -> LogCursor {
        LogCursor(self.count)
    }

    pub fn push(&mut self, change: TerrainChange) {
        if self.recent.len() == REMEMBERED {
            self.recent.pop_front();
        }
        self.recent.push_back(change);
        self.count += 1;
    }

    /// What a reader has missed, oldest first.
    pub fn since(&self, LogCursor(seen): LogCursor) -> impl Iterator<Item = TerrainChange> {
        let first = self.recent.len().checked_sub(self.count - seen);
        let forgotten = first.is_none().then_some([TerrainChange::Heights(self.all_samples), TerrainChange::AllLook]);
        forgotten.into_iter().flatten().chain(self.recent.range(first.unwrap_or(self.recent.len())..).copied())
    }
}
