//! Where a file's values go as it is read.

use std::path::Path;

use anyhow::{Result, ensure};
use glam::UVec2;

use crate::memory;
use crate::terrain::{LargeGrid, MAX_RESIDENT_TILES, TilePyramid, check_size};

/// The most samples that a streamed map may have: a little more than 65537².
pub(super) const MAX_STREAMED_SAMPLES: u64 = 4_400_000_000;
/// Bytes for each sample of a map that is held whole: its height, and the copies that filters work on.
const HELD_BYTES: u64 = 12;
/// Shaders count samples in floats.
const MAX_SIDE: u64 = (1 << 20) + 1;

/// Where a file's values go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Room<'a> {
    /// To memory, however many they are.
    Memory,
    /// To memory, or else reading stops after the header with `TooLarge`.
    IfSmall,
    /// To a scratch file in this folder, for the formats that can be read in parts.
    Disk(&'a Path),
    /// To memory, for one tile of a folder, which may be a single row or column.
    Tile,
}

/// A map of so many samples must be streamed.
#[derive(Debug, thiserror::Error)]
#[error("it has {}x{} samples, which are too many to hold", .0.x, .0.y)]
pub struct TooLarge(pub UVec2);

impl Room<'_> {
    /// Checks the size that a header gives against the limits.
    pub(super) fn check_size(self, cols: u64, rows: u64) -> Result<UVec2> {
        // What goes to disk has been checked under `IfSmall` first, unless it is a tile.
        if self == Self::Memory || cols.min(rows) < if self == Self::IfSmall { 2 } else { 1 } {
            return check_size(cols, rows);
        }
        ensure!(
            cols.saturating_mul(rows) <= MAX_STREAMED_SAMPLES && cols.max(rows) <= MAX_SIDE,
            "it has {cols}x{rows} samples, and the limit is {MAX_STREAMED_SAMPLES} in all and {MAX_SIDE} a side; \
             crop it or scale it down"
        );
        Ok(UVec2::new(cols as u32, rows as u32))
    }

    /// Call it once the header has proved sound, and before anything is decoded.
    pub(super) fn admit(self, size: UVec2) -> Result<()> {
        ensure!(self != Self::IfSmall || TilePyramid::new(size - 1).slots() <= MAX_RESIDENT_TILES, TooLarge(size));
        if self == Self::Memory {
            memory::check_available(HELD_BYTES * size.as_u64vec2().element_product())?;
        }
        Ok(())
    }

    /// A grid of zeros, if there is room for one of this size.
    pub(crate) fn zeros(self, size: UVec2) -> Result<LargeGrid> {
        self.admit(size)?;
        LargeGrid::new(size, if let Self::Disk(folder) = self { Some(folder) } else { None })
    }
}
