//! What a saved scene knows of its heights, and their file does not say.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use glam::UVec2;

use super::read_sample_map;
use crate::terrain::Heightmap;
use crate::terrain::large::Sheet;

/// The facts that were fixed when a terrain was first read, so that editing it does not change them.
#[derive(Clone, Debug, Default)]
pub struct SavedTerrain {
    /// A picture that is white where the source had no data.
    pub void_mask: Option<PathBuf>,
    /// See [`Heightmap::step`].
    pub height_step: Option<f64>,
    /// See [`Heightmap::curvature_scale`].
    pub curvature_scale: Option<f64>,
}

impl SavedTerrain {
    /// Gives them to a terrain in memory.
    pub fn apply_to(&self, mut map: Heightmap) -> Result<Heightmap> {
        if let Some(mask) = self.read_void_mask(map.size())? {
            let (mask, region) = (mask.into_values()?, map.region());
            map = map.with_voids(|at| mask[region.index(at)] == 1);
        }
        if let Some(step) = self.height_step {
            map = map.with_step(step as f32);
        }
        Ok(self.curvature_scale.into_iter().fold(map, |map, scale| map.with_curvature_scale(scale as f32)))
    }

    /// 1 for each void and 0 for the other samples, if there is a mask.
    pub fn read_void_mask(&self, size: UVec2) -> Result<Option<Sheet<u8>>> {
        let Some(path) = &self.void_mask else { return Ok(None) };
        let mut mask = read_sample_map(path, size)?.into_luma8().into_raw();
        mask.iter_mut().for_each(|grey| *grey = u8::from(*grey > 127));
        ensure!(mask.contains(&0), "{} makes every sample a void", path.display());
        Ok(Some(Sheet::of(size, mask)))
    }
}
