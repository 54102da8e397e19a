//! A file's heights in metres, before anything is made of them.

use anyhow::Result;
use glam::DVec2;

use super::options::Voids;
use crate::terrain::large::Sheet;
use crate::terrain::{Georeference, Heightmap};

/// Heights in memory or on disk, with what is known of them.
pub struct Elevations {
    /// In metres, from the north-west. NaN is a void.
    pub heights: Sheet,
    /// See [`Heightmap::cell`].
    pub cell: DVec2,
    /// See [`Heightmap::step`].
    pub step: f32,
    /// See [`Heightmap::georeference`].
    pub georeference: Option<Georeference>,
}

impl Elevations {
    /// A copy of a map in memory, with its voids open again.
    pub fn of(map: &Heightmap) -> Self {
        let heights = map.region().points().map(|at| if map.is_void(at) { f32::NAN } else { map.height(at) }).collect();
        let (cell, step, georeference) = (map.cell(), map.step(), map.georeference().cloned());
        Self { heights: Sheet::of(map.size(), heights), cell, step, georeference }
    }

    /// Fills its voids, in memory.
    pub fn into_heightmap(self) -> Result<Heightmap> {
        let map = Heightmap::new(self.heights.size(), self.cell, self.heights.into_values()?)?;
        Ok(map.with_step(self.step).with_georeference(self.georeference))
    }
}

/// The note on what becomes of so many voids, if there are any.
pub fn remark_on_voids(count: usize, voids: Option<Voids>) -> Option<String> {
    let fate = if voids == Some(Voids::Cut) { "are cut out" } else { "are filled; --voids cut leaves them out" };
    (count > 0).then(|| format!("samples with no data ({count}) {fate}"))
}
