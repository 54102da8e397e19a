//! Samples that a source has no data for: their kinds, and the heights that they are given.

mod fill;
mod outer;
mod sea;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::terrain::LargeGrid;
pub(crate) use fill::fill;
pub(crate) use sea::mark_outer_voids;

/// What a sample with no data stands for. As a byte it is this number, and 0 is a sample with data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Void {
    /// A gap in the survey. Its height is interpolated from the data around it.
    Hole = 1,
    /// Sea beyond a surveyed coast. Its height is a made-up sea floor.
    Sea = 2,
    /// Ground beyond the survey's edge.
    Outside = 3,
}

impl Void {
    /// Every kind.
    pub const ALL: [Self; 3] = [Self::Hole, Self::Sea, Self::Outside];

    /// The kind that a byte stands for.
    pub fn from_byte(byte: u8) -> Option<Self> {
        Self::ALL.get(usize::from(byte).checked_sub(1)?).copied()
    }

    /// The byte for a sample.
    pub fn to_byte(kind: Option<Self>) -> u8 {
        kind.map_or(0, |kind| kind as u8)
    }
}

/// The number of a terrain's voids of each kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct VoidCounts {
    /// The number of samples that are [`Void::Hole`].
    pub holes: usize,
    /// The number of samples that are [`Void::Sea`].
    pub sea: usize,
    /// The number of samples that are [`Void::Outside`].
    pub outside: usize,
}

impl VoidCounts {
    /// Counts a byte for each sample.
    pub fn of(kinds: &LargeGrid<u8>) -> Result<Self> {
        let runs = kinds.scan(|run| Void::ALL.map(|kind| run.iter().filter(|&&byte| byte == kind as u8).count()))?;
        let [holes, sea, outside] = [0, 1, 2].map(|kind| runs.iter().map(|run| run[kind]).sum());
        Ok(Self { holes, sea, outside })
    }

    /// The number of voids of all kinds.
    pub fn total(self) -> usize {
        self.holes + self.sea + self.outside
    }

    /// Whether there is a void of any of these kinds.
    pub fn has_any(self, kinds: &[Void]) -> bool {
        kinds.iter().any(|&kind| [self.holes, self.sea, self.outside][kind as usize - 1] > 0)
    }
}
