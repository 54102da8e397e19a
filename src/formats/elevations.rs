//! A file's heights in metres, before anything is made of them.

use anyhow::Result;
use glam::DVec2;

use super::options::Voids;
use super::saved::SavedTerrain;
use crate::terrain::large::Sheet;
use crate::terrain::{Georeference, Heightmap, Void, VoidCounts};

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
    /// The voids whose [kind](Void) is known, as bytes. Those of the sea and of a saved scene have their fill in
    /// `heights` already. Every other NaN there is a hole.
    pub voids: Option<Sheet<u8>>,
    /// See [`Heightmap::sea_level`].
    pub sea_level: Option<f32>,
    /// See [`Heightmap::curvature_scale`]. With none, it is fitted to the heights.
    pub curvature_scale: Option<f32>,
}

impl Elevations {
    /// A copy of a map in memory.
    pub fn of(map: &Heightmap) -> Self {
        let mask = || Sheet::of(map.size(), map.region().points().map(|at| Void::to_byte(map.void_at(at))).collect());
        Self {
            heights: Sheet::of(map.size(), map.heights().to_vec()),
            cell: map.cell(),
            step: map.step(),
            georeference: map.georeference().cloned(),
            voids: map.has_voids().then(mask),
            sea_level: map.sea_level(),
            curvature_scale: map.fixed_curvature_scale(),
        }
    }

    /// Adds what a saved scene knows of them.
    pub fn with_saved(self, saved: &SavedTerrain) -> Result<Self> {
        Ok(Self {
            voids: saved.read_void_mask(self.heights.size())?.or(self.voids),
            step: saved.height_step.map_or(self.step, |step| step as f32),
            curvature_scale: saved.curvature_scale.map(|scale| scale as f32),
            ..self
        })
    }

    /// The heights, with NaN at every void, and the number of voids of each kind.
    pub fn into_data(self) -> Result<(Sheet, VoidCounts)> {
        let mut counts = self.voids.as_ref().map(VoidCounts::of).transpose()?.unwrap_or_default();
        if let Some(voids) = &self.voids {
            for y in 0..voids.size().y {
                let open = |height: f32, kind: u8| if kind != 0 { f32::NAN } else { height };
                self.heights.write(&self.heights.row(y)?.zip(&voids.row(y)?, open))?;
            }
        }
        let all: usize = self.heights.scan(|run| run.iter().filter(|it| it.is_nan()).count())?.into_iter().sum();
        counts.holes = all - counts.sea - counts.outside;
        Ok((self.heights, counts))
    }

    /// Fills the voids of a file's heights, in memory.
    pub(super) fn into_heightmap(self) -> Result<Heightmap> {
        let map = Heightmap::new(self.heights.size(), self.cell, self.heights.into_values()?)?;
        let map = map.with_step(self.step).with_georeference(self.georeference).with_sea_level(self.sea_level);
        self.voids.into_iter().try_fold(map, Heightmap::with_voids)
    }
}

/// The note on what becomes of a terrain's voids, if it has any.
pub fn remark_on_voids(counts: VoidCounts, voids: Option<Voids>) -> Option<String> {
    let fate = match voids.unwrap_or_default() {
        Voids::Cut => "are cut out".into(),
        Voids::Auto if counts.holes < counts.total() => {
            let fates = [(counts.sea, "sea"), (counts.outside, "cut out"), (counts.holes, "filled as holes")];
            let fates = fates.iter().filter(|(count, _)| *count > 0).map(|(count, fate)| format!("{fate} ({count})"));
            format!("are {}; --voids fill or cut treats them all alike", Vec::from_iter(fates).join(" or "))
        }
        _ => "are filled; --voids cut leaves them out".into(),
    };
    (counts.total() > 0).then(|| format!("samples with no data ({}) {fate}", counts.total()))
}
