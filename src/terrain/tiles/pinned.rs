//! The tiles of a resident terrain. All are on the GPU, so a change is uploaded at once, and on all cores.

use std::sync::Arc;

use anyhow::Result;
use glam::UVec2;
use rayon::prelude::*;

use super::change_log::{ChangeLog, TerrainChange};
use super::computed::ComputedTiles;
use super::pyramid::{TILE_CELLS, TileLevel, TilePart};
use super::shadows::Shadows;
use super::store::{Needs, TileSink};
use super::texels::{Plane, TexelSource};
use crate::terrain::{Heightmap, LandformOptions, Region, Void};

/// Tiles that are computed before any is uploaded. This bounds their memory.
const BATCH: usize = 16;

pub struct PinnedTiles {
    pub source: ComputedTiles<Heightmap>,
    cut: &'static [Void],
    /// The shadows in the light tiles. They may stay there when they are switched off, since no shader then reads them.
    shadows: Option<Shadows>,
    has_old_shadows: bool,
    /// What the landform is known to suit. A stroke can change whether the map counts as terraced, so its end clears this.
    checked_for: Option<LandformOptions>,
    has_uploaded_landform: bool,
}

impl PinnedTiles {
    pub fn new(terrain: Arc<Heightmap>, cut: &'static [Void], sink: &mut dyn TileSink) -> Result<Self> {
        let source = ComputedTiles::of(terrain);
        let tiles = Self {
            source,
            cut,
            shadows: None,
            has_old_shadows: false,
            checked_for: None,
            has_uploaded_landform: false,
        };
        tiles.upload(Plane::Heights, tiles.all(), sink).map(|()| tiles)
    }

    pub fn ensure_landform(&mut self, options: LandformOptions) -> Result<()> {
        if self.checked_for != Some(options) && self.source.ensure_landform(options)? {
            (self.shadows, self.has_uploaded_landform) = (None, false);
        }
        self.checked_for = Some(options);
        Ok(())
    }

    /// Brings slopes and light up to date with a view. While the sun stands still, this does nothing.
    pub fn load(&mut self, needs: &Needs, changes: &mut ChangeLog, sink: &mut dyn TileSink) -> Result<()> {
        let Some(options) = needs.landform else { return Ok(()) };
        self.ensure_landform(options)?;
        let is_new = |&sun: &_| self.has_old_shadows || self.shadows.as_ref().is_none_or(|old| old.sun != sun);
        if let Some(sun) = needs.sun.filter(is_new) {
            self.shadows.insert(Shadows::new(sun, 0)).base(&self.source)?;
        } else if self.has_uploaded_landform {
            return Ok(());
        }
        changes.push(TerrainChange::AllLook);
        // Should an upload fail, the next call starts over.
        if !std::mem::take(&mut self.has_uploaded_landform) {
            self.upload(Plane::Slopes, self.all(), sink)?;
        }
        self.upload(Plane::Light, self.all(), sink)?;
        (self.has_uploaded_landform, self.has_old_shadows) = (true, self.has_old_shadows && needs.sun.is_none());
        Ok(())
    }

    /// Takes changed heights, with their slopes and curvature. Returns the samples that this has reached.
    pub fn edit(&mut self, edited: &Heightmap, changed: Region, sink: &mut dyn TileSink) -> Result<Region> {
        Arc::make_mut(&mut self.source.heights).edit(changed, |at, _| edited.height(at));
        self.upload(Plane::Heights, Self::with_margin(changed), sink)?;
        self.update_shape(changed, sink)
    }

    /// Updates what reaches too far to follow every step of a stroke: smoothing, sky visibility and shadows.
    pub fn end_stroke(&mut self, mut stroke: Region, sink: &mut dyn TileSink) -> Result<()> {
        (self.has_old_shadows, self.checked_for) = (true, None);
        let ComputedTiles { landform: Some(landform), heights, .. } = &self.source else { return Ok(()) };
        if let Some(smoothed) = landform.update_smoothing(&**heights, stroke)? {
            self.update_shape(smoothed, sink)?;
            stroke = stroke.union(smoothed);
        }
        landform
            .update_sky(&**heights, stroke)?
            .map_or(Ok(()), |sky| self.upload(Plane::Light, Self::with_margin(sky), sink))
    }

    fn update_shape(&self, changed: Region, sink: &mut dyn TileSink) -> Result<Region> {
        let ComputedTiles { landform: Some(landform), heights, .. } = &self.source else { return Ok(changed) };
        let (slopes, curvature) = (changed.grown(1, heights.last()), landform.update_shape(&**heights, changed)?);
        self.upload(Plane::Slopes, Self::with_margin(slopes), sink)?;
        curvature.iter().try_for_each(|&region| self.upload(Plane::Light, Self::with_margin(region), sink))?;
        Ok(curvature.map_or(slopes, |curvature| curvature.union(slopes)))
    }

    /// Uploads the parts of all levels that some samples reach.
    fn upload(&self, plane: Plane, samples: Region, sink: &mut dyn TileSink) -> Result<()> {
        let source = TexelSource { source: &self.source, shadows: self.shadows.as_ref(), cut: self.cut };
        let parts: Vec<(TileLevel, TilePart)> = self.source.layout.pyramid.parts_reached_by(samples).collect();
        for batch in parts.chunks(BATCH) {
            let texels = batch.par_iter().map(|&(level, part)| source.texels(plane, level, part.points));
            for ((_, part), texels) in batch.iter().zip(texels.collect::<Result<Vec<_>>>()?) {
                sink.write(plane, part.slot, part.offset, &texels)?;
            }
        }
        Ok(())
    }

    /// All samples, with those that the last tiles of any level hold beyond the map.
    fn all(&self) -> Region {
        Region::up_to(UVec2::splat(TILE_CELLS << self.source.layout.pyramid.top().level))
    }

    /// A bilinear lookup on the map's border touches the texel beyond it, so that must follow too.
    fn with_margin(samples: Region) -> Region {
        Region { last: samples.last + 1, ..samples }
    }
}
