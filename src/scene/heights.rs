//! Where a scene's heights come from.

use std::path::PathBuf;

use anyhow::{Context, Result};
use glam::{DVec2, UVec2};

use super::built_in;
use crate::formats::{self, ReadOptions, Room, SavedTerrain};
use crate::options::values;
use crate::terrain::{Elevations, Heightmap, LargeGrid, ReadGrid, check_size};

/// A source of heights, other than a flat grid.
#[derive(Clone, Debug)]
pub enum Heights {
    /// A heightmap, or a folder of tiles.
    File(PathBuf),
    /// So many samples across and down, in metres, row by row.
    Listed(UVec2, Vec<f32>),
}

/// Which heights to take, and how to read them. With no source, they are the built-in scene's.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
pub struct TerrainOptions {
    #[cfg_attr(feature = "cli", command(flatten))]
    /// How a heightmap file is read.
    pub read: ReadOptions,

    /// A flat terrain of this many cells, instead of a file
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLSxROWS", value_parser = values::size, allow_hyphen_values = true))]
    pub grid: Option<UVec2>,

    /// Set from the input, not by a flag.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub heights: Option<Heights>,

    /// Set by a scene file.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub saved: SavedTerrain,
}

impl TerrainOptions {
    pub(super) fn or(self, others: Self) -> Self {
        let has_source = self.grid.is_some() || self.heights.is_some();
        let read = self.read.clone().or(others.read.clone());
        let source = if has_source { self } else { others };
        Self { read, ..source }
    }

    /// Whether they are the built-in heights, at their own scale.
    pub(super) fn is_built_in(&self) -> bool {
        self.grid.is_none() && self.heights.is_none() && !self.rescales() && !self.reshapes()
    }

    /// Whether samples are left out or moved.
    pub(crate) fn reshapes(&self) -> bool {
        self.read.crop.is_some() || self.read.flips_rows()
    }

    /// The samples across and down before any crop.
    pub(super) fn full_size(&self) -> Result<UVec2> {
        match &self.heights {
            Some(Heights::File(path)) => formats::full_size(path, &self.read),
            _ => Ok(self.made()?.0.size()),
        }
    }

    pub(crate) fn rescales(&self) -> bool {
        let ReadOptions { cell_size, height_scale, height_offset, height_range, exaggeration, .. } = self.read;
        cell_size.or(height_range).is_some() || height_scale.or(height_offset).or(exaggeration).is_some()
    }

    /// Reads or makes the heights. What had to be assumed is added to `notes`.
    pub fn load(&self, notes: &mut Vec<String>) -> Result<Heightmap> {
        self.load_in(Room::Memory, notes)
    }

    pub(super) fn load_in(&self, room: Room, notes: &mut Vec<String>) -> Result<Heightmap> {
        let map = Heightmap::from_elevations(self.elevations(room, notes)?).with_context(|| self.cannot_be_used())?;
        notes.extend(formats::remark_on_voids(map.void_counts(), self.read.voids));
        Ok(map)
    }

    /// The heights with their voids not yet filled. Only a file's go where `room` says.
    pub(super) fn elevations(&self, room: Room, notes: &mut Vec<String>) -> Result<Elevations> {
        let heights = match &self.heights {
            Some(Heights::File(path)) => formats::read_elevations(path, &self.read, room, notes)?,
            _ => (self.made().and_then(|(heights, cell)| formats::from_metres(heights, cell, &self.read, notes)))
                .with_context(|| self.cannot_be_used())?,
        };
        self.saved.apply_to(heights, self.read.crop)
    }

    /// The heights that come from no file, and their cell.
    fn made(&self) -> Result<(LargeGrid, DVec2)> {
        match (&self.heights, self.grid) {
            (Some(Heights::Listed(size, heights)), _) => Ok((LargeGrid::of(*size, heights.clone()), DVec2::ONE)),
            (_, Some(cells)) => {
                Ok((Room::Memory.zeros(check_size(u64::from(cells.x) + 1, u64::from(cells.y) + 1)?)?, DVec2::ONE))
            }
            _ => built_in::terrain(),
        }
    }

    fn cannot_be_used(&self) -> String {
        match (&self.heights, self.grid) {
            (Some(Heights::File(path)), _) => formats::cannot_read(path),
            (None, Some(_)) => "the grid cannot be made".into(),
            (None, None) => "the built-in scene cannot be used".into(),
            _ => "the scene's heights cannot be used".into(),
        }
    }
}
