//! A file's numbers, before they are given a meaning.

use glam::{DVec2, UVec2};

/// The stored values, row by row from the north-west corner, with what the file says about them.
pub(super) struct Raster {
    pub size: UVec2,
    pub values: Vec<f32>,
    pub is_unsigned: bool,
    /// In metres. Only a georeferenced file has one.
    pub cell: Option<DVec2>,
}
