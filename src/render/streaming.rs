//! Streamed tiles on their way from the loader, through the staging ring, into the slots of the arrays.

use anyhow::Result;
use glam::UVec2;

use super::maps::Maps;
use super::surface_cache::Stale;
use crate::gpu::{Device, Rect, Staging};
use crate::scene::{Shading, View};
use crate::stream::{Needs, Stream, Streamer, TILE_BYTES};
use crate::terrain::{Heightmap, PatchSize, Region, Selection, TILE_CELLS, TILE_SAMPLES, TilePyramid, Void};

/// The most that a frame uploads. It is less than the ring, so no frame waits for its own copies.
const BYTES_PER_FRAME: u64 = 6 << 20;

pub(super) struct Streaming {
    pub stream: Stream,
    /// For the patch size that was last drawn.
    streamer: Option<Streamer>,
    /// A view that has all the tiles that it is going to get.
    pub settled: Option<Needs>,
}

/// The slots that a budget buys. A software device's memory is the process's own, so it gets few by default.
pub(super) fn capacity(device: &Device, stream: &Stream, tiles: &TilePyramid, cuts_voids: bool) -> u32 {
    let usual = if device.adapter().is_software() { 128 } else { 1024 };
    let bytes = u64::from(stream.budget.map_or(usual, u32::from)) << 20;
    let each = TILE_BYTES + if cuts_voids { u64::from(TILE_SAMPLES).pow(2) } else { 0 };
    let most = device.limits().max_image_layers.min(tiles.slots()).min(u16::MAX.into());
    (bytes / each).min(device.limits().max_allocation_bytes / TILE_BYTES * 2).clamp(1, most.into()) as u32
}

pub(super) fn needs(terrain: &Heightmap, view: &View, cuts_voids: bool) -> Needs {
    Needs {
        frustum: view.camera.frustum(view.size),
        selection: (view.frozen.unwrap_or(view.camera).frustum(view.size), view.drawing.pixel_error),
        is_shaded: view.drawing.shading != Shading::Flat || cuts_voids,
        water_level: view.water_level(terrain),
        sun: view.sun(terrain),
    }
}

/// Where tiles go.
pub(super) struct Arrays<'a> {
    pub staging: &'a mut Staging,
    pub maps: &'a Maps,
    /// The surface cache's, whose pages are made from the tiles.
    pub stale: &'a mut Stale,
}

impl Streaming {
    pub fn new(stream: Stream) -> Self {
        Self { stream, streamer: None, settled: None }
    }

    pub fn streamer(&mut self) -> Option<&mut Streamer> {
        self.streamer.as_mut()
    }

    /// Starts again with the top tile alone, unless it has this patch size already. That one tile is waited for.
    pub fn suit(&mut self, arrays: &mut Arrays, terrain: &Heightmap, patch_size: PatchSize) -> Result<&mut Streamer> {
        if let Some(streamer) = self.streamer.take().filter(|streamer| streamer.tree().patch_size() == patch_size) {
            return Ok(self.streamer.insert(streamer));
        }
        self.settled = None;
        let mut streamer = Streamer::new(&self.stream, terrain, patch_size, arrays.maps.tiles.layers)?;
        while streamer.ask_for_top() {
            streamer.wait();
            arrays.receive(&mut streamer)?;
        }
        streamer.check()?;
        Ok(self.streamer.insert(streamer))
    }

    /// Loads until the view has all that it needs, or all of that which fits.
    pub fn settle(
        &mut self,
        arrays: &mut Arrays,
        terrain: &Heightmap,
        patch_size: PatchSize,
        needs: Needs,
        selection: &mut Selection,
    ) -> Result<()> {
        self.suit(arrays, terrain, patch_size)?;
        let Some(streamer) = self.streamer.as_mut().filter(|_| self.settled != Some(needs)) else { return Ok(()) };
        self.settled = None;
        loop {
            selection.choose(streamer.tree(), &needs.selection.0, needs.selection.1);
            if streamer.request(terrain, needs, selection.tiles()).pending == 0 {
                break;
            }
            streamer.wait();
            arrays.receive(streamer)?;
        }
        streamer.check()?;
        self.settled = Some(needs);
        Ok(())
    }
}

impl Arrays<'_> {
    /// Uploads one frame's share of what has loaded. The locks' barriers keep a slot from changing under an earlier frame.
    pub fn receive(&mut self, streamer: &mut Streamer) -> Result<()> {
        let Self { staging, maps: Maps { tiles, light, .. }, stale } = self;
        let has_changed = streamer.receive((BYTES_PER_FRAME / TILE_BYTES) as usize, |id, tile, layer, evicted| {
            for id in evicted.into_iter().chain([id]) {
                // The top tile serves all coarser levels too.
                let level = if id == tiles.pyramid.top() { u32::MAX } else { id.level };
                stale.add_up_to(Region::of_square(id.at, TILE_CELLS << id.level, UVec2::MAX), level);
            }
            let rect = Rect { origin: UVec2::ZERO, size: UVec2::splat(TILE_SAMPLES), layer, level: 0 };
            staging.fill_rect(&tiles.heights, rect, &tile.heights)?;
            staging.fill_rect(&light.slopes, rect, &tile.slopes)?;
            staging.fill_rect(&light.light, rect, &tile.light)?;
            if tiles.cuts_voids {
                let is_cut = |&byte: &u8| Void::from_byte(byte).is_some_and(|kind| tiles.cut_kinds.contains(&kind));
                let mask: Vec<_> = tile.voids.iter().map(|byte| 255 * u8::from(is_cut(byte))).collect();
                staging.fill_rect(&tiles.voids, rect, &mask)?;
            }
            Ok(())
        })?;
        if has_changed {
            tiles.upload_residency(staging, streamer.table())?;
        }
        Ok(())
    }
}
