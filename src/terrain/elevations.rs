//! A file's heights in metres, before anything is made of them.

use std::sync::Arc;

use anyhow::Result;
use glam::{DVec2, UVec2};
use serde::{Deserialize, Serialize};

use super::{Georeference, LargeGrid, ReadGrid, Span, VoidCounts, voids};

/// Heights in memory or on disk, with what is known of them.
pub struct Elevations {
    /// In metres, from the north-west. NaN is a void.
    pub heights: LargeGrid,
    /// See [`Heightmap::cell`](super::Heightmap::cell).
    pub cell: DVec2,
    /// See [`Heightmap::step`](super::Heightmap::step).
    pub step: f32,
    /// See [`Heightmap::georeference`](super::Heightmap::georeference).
    pub georeference: Option<Georeference>,
    /// The voids whose [kind](super::Void) is known, as bytes. Those of the sea and of a saved scene have their fill in
    /// `heights` already. Every other NaN there is a hole.
    pub voids: Option<Arc<LargeGrid<u8>>>,
    /// See [`Heightmap::sea_level`](super::Heightmap::sea_level).
    pub sea_level: Option<f32>,
    /// See [`Heightmap::curvature_scale`](super::Heightmap::curvature_scale). With none, it is fitted to the heights.
    pub curvature_scale: Option<f32>,
}

/// What is known of filled heights, wherever they are kept. Each field has a getter on [`Heightmap`](super::Heightmap).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub size: UVec2,
    pub cell: DVec2,
    pub span: Span,
    pub step: f32,
    pub georeference: Option<Georeference>,
    pub void_counts: VoidCounts,
    pub sea_level: Option<f32>,
}

impl Elevations {
    /// Heights of which nothing else is known.
    pub fn new(heights: LargeGrid, cell: DVec2) -> Self {
        Self { heights, cell, step: 0.0, georeference: None, voids: None, sea_level: None, curvature_scale: None }
    }

    /// Marks more samples as voids. `kinds` has a [`Void`](super::Void) or 0 for each sample.
    pub fn with_voids(self, kinds: Option<LargeGrid<u8>>) -> Result<Self> {
        let Some(kinds) = kinds else { return Ok(self) };
        if let Some(known) = &self.voids {
            kinds.zip(known, u8::max)?;
        }
        Ok(Self { voids: Some(kinds.into()), ..self })
    }

    /// Fills every NaN, and adds it to the voids.
    pub(super) fn filled(self) -> Result<Self> {
        let holes = voids::fill(&self.heights)?;
        self.with_voids(holes)
    }

    /// `span` is that of its heights.
    pub(super) fn summary(&self, span: Span) -> Result<Summary> {
        let (&Self { cell, step, sea_level, .. }, georeference) = (self, self.georeference.clone());
        let void_counts = self.void_counts()?;
        Ok(Summary { size: self.heights.size(), cell, span, step, georeference, void_counts, sea_level })
    }

    fn void_counts(&self) -> Result<VoidCounts> {
        Ok(self.voids.as_deref().map(VoidCounts::of).transpose()?.unwrap_or_default())
    }

    /// The heights, with NaN at every void, and the number of voids of each kind.
    pub fn into_data(self) -> Result<(LargeGrid, VoidCounts)> {
        let mut counts = self.void_counts()?;
        if let Some(voids) = &self.voids {
            self.heights.zip(voids, |height, kind| if kind != 0 { f32::NAN } else { height })?;
        }
        let all: usize = self.heights.scan(|run| run.iter().filter(|it| it.is_nan()).count())?.into_iter().sum();
        counts.holes = all - counts.sea - counts.outside;
        Ok((self.heights, counts))
    }
}
