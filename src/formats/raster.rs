//! A file's numbers, before they are given a meaning.

use anyhow::{Context, Result};
use bytemuck::Zeroable;
use glam::{DVec2, UVec2};

use super::placement::Placement;
use crate::terrain::GeoKeys;

/// The stored values, row by row, with what the file says about them.
pub(super) struct Raster {
    pub size: UVec2,
    /// NaN where the file says that it has no data.
    pub values: Vec<f32>,
    pub stored: Stored,
    /// The scale and offset that make metres of a value, if the format or the file gives them.
    pub to_metres: Option<(f64, f64)>,
    /// Where it lies on a map.
    pub placement: Option<Placement>,
    /// What the coordinates of that place mean. Without this, the place only gives the cell.
    pub system: Option<GeoKeys>,
    /// Its cell in metres, if that is known in some other way.
    pub cell: Option<DVec2>,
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
    pub fn new(size: UVec2, values: Vec<f32>, stored: Stored) -> Self {
        Self { size, values, stored, to_metres: None, placement: None, system: None, cell: None }
    }

    pub fn in_metres(self) -> Self {
        Self { to_metres: Some((1.0, 0.0)), ..self }
    }
}

/// Zeros, or an error where a plain allocation would end the process. No page is touched until it is written.
pub(super) fn allocate<T: Zeroable>(count: u64) -> Result<Vec<T>> {
    let zeros = usize::try_from(count).ok().and_then(|count| bytemuck::try_zeroed_vec(count).ok());
    let mebibytes = count.saturating_mul(size_of::<T>() as u64) >> 20;
    zeros.with_context(|| {
        format!("it needs {mebibytes} MiB of memory, and there is not so much; crop it or scale it down")
    })
}

/// Room for a raster's values.
pub(crate) fn allocate_values(size: UVec2) -> Result<Vec<f32>> {
    allocate(size.as_u64vec2().element_product())
}
