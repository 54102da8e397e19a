//! Where a scene's heights come from.

use std::path::PathBuf;

use anyhow::{Context, Result};
use glam::{DVec2, UVec2};

use super::built_in;
use crate::formats::{self, ReadOptions, Room, SavedTerrain};
use crate::options::values;
use crate::terrain::{Heightmap, check_size};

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
        Self { saved: SavedTerrain { crop: read.crop, ..source.saved }, read, ..source }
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
            _ => Ok(Self { read: ReadOptions::default(), ..self.clone() }
                .read_source(Room::Memory, &mut Vec::new())?
                .size()),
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
        Heightmap::from_elevations(self.saved.apply_to(self.read_source(room, notes)?.into_elevations()?)?)
    }

    fn read_source(&self, room: Room, notes: &mut Vec<String>) -> Result<Heightmap> {
        let mut from_metres = |size, cell, heights| formats::from_metres(size, cell, heights, &self.read, notes);
        match (&self.heights, self.grid) {
            (Some(Heights::File(path)), _) => formats::read_heightmap(path, &self.read, room, notes),
            (Some(Heights::Listed(size, heights)), _) => {
                from_metres(*size, DVec2::ONE, heights.clone()).context("the scene's heights cannot be used")
            }
            (None, Some(cells)) => check_size(u64::from(cells.x) + 1, u64::from(cells.y) + 1)
                .and_then(|size| from_metres(size, DVec2::ONE, Room::Memory.zeros(size)?.into_values()?))
                .context("the grid cannot be made"),
            (None, None) => {
                let made = built_in::terrain()?;
                from_metres(made.size(), made.cell(), made.heights().to_vec())
                    .context("the built-in scene cannot be used")
            }
        }
    }
}
