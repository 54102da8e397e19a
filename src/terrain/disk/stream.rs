//! A terrain that stays on disk. It caches the finest tiles that the CPU has lately needed, to pick and to stand on.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use glam::UVec2;
use lru::LruCache;
use parking_lot::Mutex;

use super::disk_tiles::DiskTiles;
use super::home::Home;
use super::metadata::Metadata;
use super::records::Damaged;
use crate::terrain::min_max::MinMaxTree;
use crate::terrain::{Aabb, Channel, PatchSize, Region, TILE_CELLS, TileId, TileSource, Window};

/// Of about 260 KiB each.
const KEPT_PAGES: NonZeroUsize = NonZeroUsize::new(20).unwrap();
/// Of about 11 KiB each: all that a ray across 65537² can cross.
const KEPT_TREES: NonZeroUsize = NonZeroUsize::new(512).unwrap();
/// Each has a thread.
const MOST_READS: usize = 6;

type LoadHook = Box<dyn Fn(TileId) -> Result<()> + Send + Sync>;

/// The tiles of a [`Heightmap`](crate::terrain::Heightmap) that is streamed.
pub struct Stream {
    /// Called ahead of each load for the GPU. Set it to make loads slow, or fail.
    pub before_load: OnceLock<LoadHook>,
    pub(crate) tiles: Arc<DiskTiles>,
    /// Its leaves are the finest tiles.
    pub(crate) min_max: MinMaxTree,
    pages: Mutex<LruCache<UVec2, Arc<Page>>>,
    page_trees: Mutex<LruCache<UVec2, Arc<MinMaxTree>>>,
    reading: Mutex<Vec<UVec2>>,
    waits: AtomicBool,
    has_missed: AtomicBool,
    is_damaged: AtomicBool,
}

/// Samples in memory: as a rule, one tile of the finest level.
pub(crate) struct Page {
    pub heights: Window,
    pub voids: Option<Window<u8>>,
}

impl Stream {
    pub(crate) fn new(tiles: DiskTiles) -> Arc<Self> {
        let Metadata { summary, tile_spans, .. } = &tiles.header.metadata;
        let min_max = MinMaxTree::of_tiles(Region::up_to(summary.size - 1), tile_spans);
        Arc::new(Self {
            before_load: OnceLock::new(),
            pages: LruCache::new(KEPT_PAGES).into(),
            page_trees: LruCache::new(KEPT_TREES).into(),
            reading: Mutex::default(),
            waits: true.into(),
            has_missed: false.into(),
            is_damaged: false.into(),
            tiles: tiles.into(),
            min_max,
        })
    }

    /// Measures the errors for a patch size, unless that has been done. Otherwise the first path to be prepared does.
    pub fn measure(&self, patch_size: PatchSize) -> Result<()> {
        self.tiles.nodes(patch_size).map(drop)
    }

    /// Whether its tiles are in the cache, because it is large, and not in temporary files, because its budget is small.
    pub fn is_cached(&self) -> bool {
        matches!(self.tiles.home, Home::Cached(_))
    }

    /// From now on, a frame is drawn with the tiles that there are, and its heightmap lacks a page until that is read.
    pub fn stop_waiting(&self) {
        self.waits.store(false, Relaxed);
    }

    /// Whether [`Self::stop_waiting`] has yet to be called.
    pub fn waits(&self) -> bool {
        self.waits.load(Relaxed)
    }

    /// Whether its heightmap has lacked a page since this was last asked, so that an answer may yet change.
    pub fn take_miss(&self) -> bool {
        self.has_missed.swap(false, Relaxed)
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.is_damaged.load(Relaxed) { Err(Damaged.into()) } else { Ok(()) }
    }

    pub(crate) fn metadata(&self) -> &Metadata {
        &self.tiles.header.metadata
    }

    pub(crate) fn tile_bounds(&self, TileId { level, at }: TileId) -> Aabb {
        let summary = &self.metadata().summary;
        let span = self.min_max.span(level as usize, at).unwrap_or(summary.span);
        Aabb::of_samples(self.min_max.samples(level as usize, at), summary.cell, span)
    }

    /// Reads any samples now. `None` if they are damaged, which [`Self::check`] then says.
    pub(crate) fn read(&self, samples: Region) -> Option<Page> {
        let (heights, voids) = (self.tiles.heights(0, samples), self.tiles.channel(Channel::Voids, 0, samples));
        self.is_damaged.fetch_or(heights.is_err() || voids.is_err(), Relaxed);
        Some(Page { heights: heights.ok()?, voids: voids.ok()? })
    }

    /// The page with the cell to the south-east of a sample. `None` if it is damaged, or has yet to be read.
    pub(crate) fn page(self: &Arc<Self>, sample: UVec2) -> Option<Arc<Page>> {
        let tile = sample.min(self.metadata().summary.size - 2) / TILE_CELLS;
        if let Some(page) = self.pages.lock().get(&tile) {
            return Some(page.clone());
        }
        self.check().ok()?;
        if self.waits() {
            return self.read_page(tile);
        }
        self.has_missed.store(true, Relaxed);
        let mut reading = self.reading.lock();
        if reading.len() < MOST_READS && !reading.contains(&tile) {
            let this = self.clone();
            reading.push(tile);
            std::thread::spawn(move || {
                this.read_page(tile).and_then(|_| this.page_tree(tile));
                this.reading.lock().retain(|&other| other != tile);
            });
        }
        None
    }

    /// The min/max quadtree of one of the finest tiles. These are small, and with them a ray needs few pages.
    pub(crate) fn page_tree(self: &Arc<Self>, tile: UVec2) -> Option<Arc<MinMaxTree>> {
        let kept = self.page_trees.lock().get(&tile).cloned();
        kept.or_else(|| {
            let tree = MinMaxTree::new(&self.page(tile * TILE_CELLS)?.heights);
            Some(self.page_trees.lock().get_or_insert(tile, || tree.into()).clone())
        })
    }

    fn read_page(&self, at: UVec2) -> Option<Arc<Page>> {
        let page = self.read(self.tiles.layout.pyramid.points(TileId { level: 0, at }))?;
        Some(self.pages.lock().get_or_insert(at, || page.into()).clone())
    }
}

impl std::fmt::Debug for Stream {
    fn fmt(&self, to: &mut std::fmt::Formatter) -> std::fmt::Result {
        to.debug_struct("Stream").field("home", &self.tiles.home).finish_non_exhaustive()
    }
}
