//! Decides what stored numbers mean in metres.

use anyhow::{Result, ensure};
use glam::DVec2;

use super::options::ReadOptions;
use super::raster::Raster;
use crate::terrain::{Heightmap, Span};

pub(super) fn to_metres(mut raster: Raster, options: &ReadOptions, notes: &mut Vec<String>) -> Result<Heightmap> {
    ensure!(raster.values.iter().all(|value| value.is_finite()), "some of its heights are not numbers");
    let cell = options.cell_size.or(raster.cell).unwrap_or_else(|| {
        notes.push("the file gives no cell size, so cells are 1 m; set it with --cell-size".into());
        DVec2::ONE
    });
    let Span { low, high } = Span::of(&raster.values);
    let has_no_units = raster.cell.is_none() && (raster.is_unsigned || (low >= 0.0 && high <= 1.0));
    let scale = options.height_scale.unwrap_or_else(|| {
        if !has_no_units || low == high {
            return 1.0;
        }
        let relief = ((raster.size - 1).as_dvec2() * cell).max_element() / 10.0;
        notes.push(format!("the heights have no unit, so they span {relief:.1} m; set that with --height-scale"));
        relief / f64::from(high - low)
    });
    let offset = options.height_offset.unwrap_or(0.0);
    raster.values.iter_mut().for_each(|value| *value = (f64::from(*value) * scale + offset) as f32);
    Heightmap::new(raster.size, cell, raster.values)
}
