//! Which samples of a file are wanted, and the room that they go to.

use anyhow::{Result, ensure};
use glam::UVec2;

use super::room::Room;
use super::source::{Source, damaged};
use crate::terrain::{LargeGrid, Region, Window};

/// What is wanted of a file.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub room: Room<'a>,
    /// The samples to read, as the file stores them. `None` is all.
    pub part: Option<Region>,
    /// Whether clear pixels are voids.
    pub uses_alpha: bool,
}

impl<'a> Request<'a> {
    pub fn all(room: Room<'a>) -> Self {
        Self { room, part: None, uses_alpha: true }
    }
}

/// Room for the part of a raster that is wanted.
pub(super) struct Target {
    /// The wanted part, among the stored samples.
    pub region: Region,
    pub values: LargeGrid,
}

impl Target {
    /// Keeps what is wanted of one whole stored row.
    pub fn write_row(&self, y: u32, row: &[f32]) -> Result<()> {
        let Region { first, last } = self.region;
        if !(first.y..=last.y).contains(&y) {
            return Ok(());
        }
        self.values.write_run(self.region.index(first.with_y(y)), &row[first.x as usize..=last.x as usize])
    }
}

impl Source<'_> {
    /// Checks the size that a header gives against the limits. Where only a part is wanted, they are for that part.
    pub fn check_size(&self, cols: u64, rows: u64) -> Result<UVec2> {
        if self.request.part.is_none() {
            return self.request.room.check_size(cols, rows);
        }
        let side = |side: u64| i32::try_from(side).ok().filter(|&side| side > 0).map(|side| side as u32);
        let size = side(cols).zip(side(rows)).map(UVec2::from);
        size.ok_or_else(|| damaged(format!("its header gives {cols}x{rows} samples")))
    }

    /// The samples that are wanted, of a raster of this size.
    pub fn region(&self, size: UVec2) -> Result<Region> {
        let region = self.request.part.unwrap_or(Region::up_to(size - 1));
        ensure!(region.last.cmplt(size).all(), "it changed while it was read; open it again");
        Ok(region)
    }

    /// Call it once the header has proved sound, and before anything is decoded.
    pub fn target(&self, size: UVec2) -> Result<Target> {
        let region = self.region(size)?;
        Ok(Target { region, values: self.request.room.zeros(region.size())? })
    }

    /// For a format that is decoded whole: fails as [`Self::target`] would, and allocates nothing.
    pub fn admit(&self, size: UVec2) -> Result<()> {
        self.request.room.admit(self.region(size)?.size())
    }

    /// What is wanted of a raster that has been decoded whole.
    pub fn wanted_part(&self, size: UVec2, values: Vec<f32>) -> Result<LargeGrid> {
        let (whole, region) = (Window { region: Region::up_to(size - 1), values }, self.region(size)?);
        Ok(LargeGrid::of(region.size(), if whole.region == region { whole } else { whole.cut(region) }.values))
    }
}
