//! The sizes and metres that a heightmap may have.

use anyhow::{Result, ensure};
use glam::{DVec2, UVec2};

use crate::terrain::raster::span::Span;

/// The most samples that a heightmap may have in memory: a little more than 32769².
pub const MAX_SAMPLES: u64 = 1_100_000_000;

/// Larger heights and sides are mistakes, and would overflow when squared in a shader.
pub(super) const MAX_METRES: f64 = 1e12;
const MIN_CELL_METRES: f64 = 1e-6;

/// Checks a size before anything is allocated for it.
pub fn check_size(cols: u64, rows: u64) -> Result<UVec2> {
    ensure!(cols >= 2 && rows >= 2, "it has {cols}x{rows} samples, and a terrain needs at least 2x2");
    ensure!(
        cols.saturating_mul(rows) <= MAX_SAMPLES,
        "it has {cols}x{rows} samples, and the limit is {MAX_SAMPLES} in all; crop it or scale it down"
    );
    Ok(UVec2::new(cols as u32, rows as u32))
}

/// Checks that shaders can work with a terrain's metres.
pub fn check_metres(size: UVec2, cell: DVec2, span: Span) -> Result<()> {
    ensure!(
        cell.cmpge(DVec2::splat(MIN_CELL_METRES)).all() && (cell * size.as_dvec2()).max_element() <= MAX_METRES,
        "cells of {:e} by {:e} m are too small or too large; give their size with --cell-size",
        cell.x,
        cell.y
    );
    ensure!(span != Span::EMPTY, "none of its heights is a number");
    ensure!(
        span.high.max(-span.low) <= MAX_METRES as f32,
        "it has heights beyond {MAX_METRES:e} m; check the file's type and the height scale"
    );
    Ok(())
}
