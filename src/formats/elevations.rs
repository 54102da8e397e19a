//! A file's heights in metres, before anything is made of them.

use anyhow::Result;
use glam::DVec2;

use super::options::Voids;
use super::saved::SavedTerrain;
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
    /// 1 for each void that has its fill in `heights` already, as in a saved scene.
    pub filled_voids: Option<Sheet<u8>>,
    /// See [`Heightmap::curvature_scale`]. With none, it is fitted to the heights.
    pub curvature_scale: Option<f32>,
}

impl Elevations {
    /// A copy of a map in memory.
    pub fn of(map: &Heightmap) -> Self {
        let mask = || Sheet::of(map.size(), map.region().points().map(|at| u8::from(map.is_void(at))).collect());
        Self {
            heights: Sheet::of(map.size(), map.heights().to_vec()),
            cell: map.cell(),
            step: map.step(),
            georeference: map.georeference().cloned(),
            filled_voids: map.has_voids().then(mask),
            curvature_scale: map.fixed_curvature_scale(),
        }
    }

    /// Adds what a saved scene knows of them.
    pub fn with_saved(self, saved: &SavedTerrain) -> Result<Self> {
        Ok(Self {
            filled_voids: saved.read_void_mask(self.heights.size())?,
            step: saved.height_step.map_or(self.step, |step| step as f32),
            curvature_scale: saved.curvature_scale.map(|scale| scale as f32),
            ..self
        })
    }

    /// The heights, with NaN at every void.
    pub fn into_data(self) -> Result<Sheet> {
        if let Some(voids) = &self.filled_voids {
            for y in 0..voids.size().y {
                let open = |height: f32, is_void: u8| if is_void == 1 { f32::NAN } else { height };
                self.heights.write(&self.heights.row(y)?.zip(&voids.row(y)?, open))?;
            }
        }
        Ok(self.heights)
    }

    /// Fills the voids of a file's heights, in memory.
    pub(super) fn into_heightmap(self) -> Result<Heightmap> {
        let map = Heightmap::new(self.heights.size(), self.cell, self.heights.into_values()?)?;
        Ok(map.with_step(self.step).with_georeference(self.georeference))
    }
}

/// The note on what becomes of so many voids, if there are any.
pub fn remark_on_voids(count: usize, voids: Option<Voids>) -> Option<String> {
    let fate = if voids == Some(Voids::Cut) { "are cut out" } else { "are filled; --voids cut leaves them out" };
    (count > 0).then(|| format!("samples with no data ({count}) {fate}"))
}
