//! A file's numbers, before they are given a meaning.

use anyhow::Result;
use glam::{DVec2, UVec2};

use super::placement::Placement;
use crate::memory::allocate;
use crate::terrain::large::Sheet;
use crate::terrain::{GeoKeys, Span, Window};

/// The stored values, row by row, with what the file says about them.
pub(super) struct Raster {
    pub size: UVec2,
    /// NaN where the file says that it has no data.
    pub values: Sheet,
    pub stored: Stored,
    /// The scale and offset that make metres of a value, if the format or the file gives them.
    pub to_metres: Option<(f64, f64)>,
    /// Where it lies on a map.
    pub placement: Option<Placement>,
    /// What the coordinates of that place mean. Without this, the place only gives the cell.
    pub system: Option<GeoKeys>,
    /// Its cell in metres, if that is known in some other way.
    pub cell: Option<DVec2>,
    /// Whether Oreum wrote the file. Then its values are metres and its only voids are NaN, so nothing is guessed.
    pub is_from_oreum: bool,
}

/// A sample type, with its greatest value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stored {
    Unsigned(f64),
    Signed(f64),
    Float,
}

impl Stored {
    pub fn unsigned(bits: u32) -> Self {
        Self::Unsigned(f64::from(bits).exp2() - 1.0)
    }

    pub fn signed(bits: u32) -> Self {
        Self::Signed(f64::from(bits - 1).exp2() - 1.0)
    }

    /// What `--height-range` calls HI.
    pub fn full_scale(self) -> f64 {
        match self {
            Self::Unsigned(most) | Self::Signed(most) => most,
            Self::Float => 1.0,
        }
    }
}

impl Raster {
    pub fn new(values: Sheet, stored: Stored) -> Self {
        let (to_metres, placement, system, cell) = Default::default();
        Self { size: values.size(), values, stored, to_metres, placement, system, cell, is_from_oreum: false }
    }

    pub fn in_metres(self) -> Self {
        Self { to_metres: Some((1.0, 0.0)), ..self }
    }

    /// Mirrors the values where their rows run northward or their columns westward.
    pub fn turn_north_up(&mut self, notes: &mut Vec<String>) -> Result<()> {
        let flips = self.placement.as_mut().map(|placement| placement.turn_north_up(self.size, notes));
        let Some(flips) = flips.filter(|flips| flips.any()) else { return Ok(()) };
        let (values, last) = (&self.values, self.size.y - 1);
        for y in 0..=last / 2 {
            let rows = [values.row(y)?, values.row(last - y)?];
            for (from, to) in [(0, usize::from(flips.y)), (1, usize::from(!flips.y))] {
                let mut row = Window { region: rows[to].region, values: rows[from].values.clone() };
                if flips.x {
                    row.values.reverse();
                }
                values.write(&row)?;
            }
        }
        Ok(())
    }
}

/// Of the values that are numbers.
pub(super) fn span_of(values: &Sheet) -> Result<Span> {
    Ok(values.scan(Span::of)?.into_iter().fold(Span::EMPTY, Span::union))
}

/// Room for a raster's values.
pub(super) fn allocate_values(size: UVec2) -> Result<Vec<f32>> {
    allocate(size.as_u64vec2().element_product())
}
