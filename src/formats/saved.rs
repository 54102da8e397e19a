//! What a saved scene knows of its heights, and their file does not say.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use glam::UVec2;
use image::{GrayImage, Luma};

use super::read_sample_map;
use crate::terrain::{Elevations, Heightmap, LargeGrid, ReadGrid, Region, Void};

/// How a mask marks each kind of void. Any other light grey is a hole.
const GREYS: [(Void, u8); 3] = [(Void::Hole, 255), (Void::Sea, 208), (Void::Outside, 160)];

/// The facts that were fixed when a terrain was first read, so that editing it does not change them.
#[derive(Clone, Debug, Default)]
pub struct SavedTerrain {
    /// A picture that is light where the source had no data.
    pub void_mask: Option<PathBuf>,
    /// See [`Heightmap::step`].
    pub height_step: Option<f64>,
    /// See [`Heightmap::curvature_scale`].
    pub curvature_scale: Option<f64>,
}

impl SavedTerrain {
    /// The picture that a save keeps of a terrain's voids.
    pub fn void_mask_of(map: &Heightmap) -> GrayImage {
        let grey = |kind: Option<Void>| GREYS.iter().find(|it| Some(it.0) == kind).map_or(0, |it| it.1);
        GrayImage::from_fn(map.size().x, map.size().y, |x, y| Luma([grey(map.void_at(UVec2::new(x, y)))]))
    }

    /// Adds them to what a file has given, which may be a `crop` of what was saved.
    pub(crate) fn apply_to(&self, heights: Elevations, crop: Option<Region>) -> Result<Elevations> {
        let step = self.height_step.map_or(heights.step, |step| step as f32);
        let (mask, curvature_scale) =
            (self.read_void_mask(heights.heights.size(), crop)?, self.curvature_scale.map(|it| it as f32));
        Elevations { step, curvature_scale, ..heights }.with_voids(mask)
    }

    /// Each sample's [kind of void](Void) as a byte, if there is a mask.
    fn read_void_mask(&self, size: UVec2, crop: Option<Region>) -> Result<Option<LargeGrid<u8>>> {
        let Some(path) = &self.void_mask else { return Ok(None) };
        let mut mask = read_sample_map(path, size, crop)?.into_luma8().into_raw();
        let kind =
            |grey: u8| GREYS.iter().find(|it| it.1 == grey).map_or((grey > 127).then_some(Void::Hole), |it| Some(it.0));
        mask.iter_mut().for_each(|grey| *grey = Void::to_byte(kind(*grey)));
        ensure!(mask.contains(&0), "{} makes every sample a void", path.display());
        Ok(Some(LargeGrid::of(size, mask)))
    }
}
