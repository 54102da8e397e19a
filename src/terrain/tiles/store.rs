//! The tile store: a terrain's tiles on their way to the GPU, its quadtrees, and the log of what has changed.
//!
//! If the terrain is resident, every tile is pinned in the slot of its own number. Otherwise tiles are streamed through
//! a pool of slots. The filters, the shadows and the texels are the same either way, and only this file tells the two apart.

use std::sync::Arc;

use anyhow::Result;
use glam::UVec2;

use super::change_log::{ChangeLog, TerrainChange};
use super::pinned::PinnedTiles;
use super::source::TileSource;
use super::streamer::{Residency, Streamer};
use super::texels::Plane;
use crate::terrain::{Frustum, Heightmap, LandformOptions, PatchSize, Quadtree, Region, Selection, Sun, Void, Window};

/// Where tiles go: the GPU's arrays.
pub trait TileSink {
    /// Replaces some texels of a slot, from `offset` on.
    fn write(&mut self, plane: Plane, slot: u32, offset: UVec2, texels: &Window<u32>) -> Result<()>;

    /// Replaces the table of `shaders/include/tiles/residency.glsl`.
    fn set_residency(&mut self, table: &[u32]) -> Result<()>;
}

/// What a view needs of the store.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Needs {
    /// What the camera sees.
    pub frustum: Frustum,
    /// What patches are chosen for: the camera's frustum, unless culling is frozen.
    pub culling: Frustum,
    pub pixel_error: f64,
    pub patch_size: PatchSize,
    /// `None` if pixels read no tiles.
    pub landform: Option<LandformOptions>,
    /// Water is shaded from the tiles under it.
    pub water_level: Option<f32>,
    /// `None` if no shadows are shown.
    pub sun: Option<Sun>,
}

pub struct TileStore {
    pub changes: ChangeLog,
    /// One for each patch size that has been asked for.
    quadtrees: Vec<Quadtree>,
    tiles: Tiles,
    /// Where heights have changed in the stroke that is going on.
    stroke: Option<Region>,
}

enum Tiles {
    Pinned(Box<PinnedTiles>),
    Streamed(Box<Streamer>),
}

impl TileStore {
    /// Fills `sink`, which has so many `slots`, with the heights that it can never be without. Voids of the kinds `cut`
    /// are not drawn.
    pub fn new(terrain: Arc<Heightmap>, slots: u32, cut: &'static [Void], sink: &mut dyn TileSink) -> Result<Self> {
        let changes = ChangeLog::new(terrain.region());
        let tiles = match terrain.stream().cloned() {
            Some(stream) => Tiles::Streamed(Streamer::new(terrain, stream, slots, cut)?.into()),
            None => Tiles::Pinned(PinnedTiles::new(terrain, cut, sink)?.into()),
        };
        Ok(Self { changes, quadtrees: Vec::new(), tiles, stroke: None })
    }

    /// The scene's own terrain until that is edited, and from then on a copy that follows it.
    pub fn terrain(&self) -> &Heightmap {
        match &self.tiles {
            Tiles::Pinned(pinned) => &pinned.source.heights,
            Tiles::Streamed(streamer) => &streamer.terrain,
        }
    }

    /// The tiles' values, for the CPU.
    pub fn source(&mut self, options: LandformOptions) -> Result<&dyn TileSource> {
        match &mut self.tiles {
            Tiles::Pinned(pinned) => pinned.ensure_landform(options).map(|()| &pinned.source as _),
            Tiles::Streamed(streamer) => Ok(&*streamer.stream.tiles),
        }
    }

    /// It exists after [`Self::ensure_quadtree`].
    pub fn quadtree(&self, patch_size: PatchSize) -> Option<&Quadtree> {
        self.quadtrees.iter().find(|tree| tree.patch_size() == patch_size)
    }

    /// The first use of a patch size measures its errors.
    pub fn ensure_quadtree(&mut self, patch_size: PatchSize) -> Result<()> {
        if self.quadtree(patch_size).is_none() {
            self.quadtrees.push(match &mut self.tiles {
                Tiles::Pinned(pinned) => Quadtree::new(&pinned.source.heights, patch_size),
                Tiles::Streamed(streamer) => streamer.new_quadtree(patch_size)?,
            });
        }
        Ok(())
    }

    /// Uploads what a view lacks. Unless it `waits`, streamed tiles that have yet to load are left for later frames.
    pub fn load(&mut self, needs: &Needs, waits: bool, scratch: &mut Selection, sink: &mut dyn TileSink) -> Result<()> {
        let Self { changes, quadtrees, .. } = self;
        match &mut self.tiles {
            Tiles::Pinned(pinned) => pinned.load(needs, changes, sink),
            Tiles::Streamed(streamer) => streamer.load(needs, waits.then_some(scratch), quadtrees, changes, sink),
        }
    }

    /// Asks for the tiles that a selection has used or missed. `None` if all tiles are pinned.
    pub fn request(&mut self, needs: &Needs, selection: &Selection) -> Option<Residency> {
        let Tiles::Streamed(streamer) = &mut self.tiles else { return None };
        Some(streamer.request(needs, selection.tiles()))
    }

    /// Fails, once, if a streamed tile has been given up.
    pub fn take_failure(&mut self) -> Result<()> {
        if let Tiles::Streamed(streamer) = &mut self.tiles { streamer.take_failure() } else { Ok(()) }
    }

    /// Takes the `changed` heights of an edited terrain. What reaches far waits for the end of the stroke.
    /// Streamed tiles never change: an edit makes a terrain resident, and it then needs a new store.
    pub fn edit(
        &mut self,
        edited: &Heightmap,
        changed: Option<Region>,
        is_final: bool,
        sink: &mut dyn TileSink,
    ) -> Result<()> {
        let Tiles::Pinned(pinned) = &mut self.tiles else { return Ok(()) };
        if let Some(changed) = changed {
            let reached = pinned.edit(edited, changed, sink)?;
            self.quadtrees.iter_mut().for_each(|tree| tree.follow(&pinned.source.heights, changed));
            self.changes.push(TerrainChange::Heights(changed));
            self.changes.push(TerrainChange::Look(reached, u32::MAX));
            self.stroke = changed.added_to(self.stroke);
        }
        if let Some(stroke) = self.stroke.take_if(|_| is_final) {
            self.quadtrees.iter_mut().for_each(|tree| tree.measure_again(&pinned.source.heights, stroke));
            pinned.end_stroke(stroke, sink)?;
            self.changes.push(TerrainChange::AllLook);
        }
        Ok(())
    }
}
