//! A file's numbers, before they are given a meaning.

use anyhow::Result;
use glam::DVec2;

use super::geo::{Orientation, Outline};
use crate::terrain::{Georeference, LargeGrid, ReadGrid};

/// The stored values, row by row, with what the file says about them.
pub(super) struct Raster {
    /// NaN where the file says that it has no data.
    pub values: LargeGrid,
    pub stored: Stored,
    /// The scale and offset that make metres of a value, if the format or the file gives them.
    pub to_metres: Option<(f64, f64)>,
    /// Where it lies on a map.
    pub place: Option<Georeference>,
    /// Its cell in metres, if that is known in some other way.
    pub cell: Option<DVec2>,
    /// Whether Oreum wrote the file. Then its values are metres and its only voids are NaN, so nothing is guessed.
    pub is_from_oreum: bool,
    /// Whether the file has an alpha channel or a clear colour.
    pub has_alpha: bool,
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
    pub fn new(values: LargeGrid, stored: Stored) -> Self {
        let (to_metres, place, cell, is_from_oreum, has_alpha) = Default::default();
        Self { values, stored, to_metres, place, cell, is_from_oreum, has_alpha }
    }

    pub fn in_metres(self) -> Self {
        Self { to_metres: Some((1.0, 0.0)), ..self }
    }

    /// Puts the north-west sample first. See [`Orientation::turn`] for `is_south_first`.
    pub fn north_up(self, is_south_first: bool, notes: &mut Vec<String>) -> Result<Self> {
        let mut outline = Outline { size: self.values.size(), place: self.place };
        let values = Orientation::turn(&mut outline, is_south_first, notes).apply(self.values)?;
        Ok(Self { values, place: outline.place, ..self })
    }
}
