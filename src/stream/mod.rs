//! Terrain that is larger than memory: a pyramid of tiles on disk, and the choice of which are on the GPU. No Vulkan.
//!
//! The first open goes through `builder` into the [`Cache`](crate::cache::Cache). From then on the `streamer` asks the `loader` for the tiles
//! that a view needs, and the `pool` says which slot each takes. `docs/streaming.md` tells the whole story.

mod builder;
mod home;
mod loader;
mod open;
mod pages;
mod pool;
mod pyramid;
mod records;
mod shadows;
mod streamer;
mod tile;

use std::fmt;
use std::num::NonZeroU32;
use std::sync::Arc;

use anyhow::Result;

use crate::terrain::{Heightmap, PatchSize};
pub use open::{Opened, Reading, budget_to_hold, from_memory, open, survey};
use pages::PageCache;
use pyramid::Pyramid;
pub use records::Damaged;
pub use streamer::{Needs, Residency, Streamer};
pub use tile::{Request, TILE_BYTES, Tile, TileSource};

/// When a terrain is streamed, and through how much memory.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[command(next_help_heading = "Streaming")]
pub struct StreamOptions {
    /// GPU memory for the terrain's tiles. A terrain that needs more is streamed through it [default: only maps over
    /// about 5400x5400 are, through 1024, or 128 on a software device]
    #[arg(long, value_name = "MIB", value_parser = crate::values::mebibytes, allow_hyphen_values = true)]
    pub memory_budget: Option<NonZeroU32>,

    /// The terrain must be in memory, whatever its size.
    #[arg(skip)]
    pub is_whole: bool,
}

/// The tiles of a streamed terrain.
#[derive(Clone)]
pub struct Stream {
    /// What the loading threads call. Wrap it to make loads slow, or fail.
    pub source: Arc<dyn TileSource>,
    /// In MiB. With none, the device decides.
    pub budget: Option<NonZeroU32>,
    pyramid: Arc<Pyramid>,
    pages: Arc<PageCache>,
}

impl Stream {
    fn new(pyramid: Pyramid, budget: Option<NonZeroU32>) -> Self {
        let pyramid = Arc::new(pyramid);
        Self { source: pyramid.clone(), budget, pages: PageCache::new(pyramid.clone()), pyramid }
    }

    /// Its heights, for the CPU.
    pub fn heightmap(&self) -> Heightmap {
        Heightmap::streamed(self.pages.clone())
    }

    /// Measures the errors for a patch size, unless that has been done. Otherwise the first path to be prepared does.
    pub fn measure(&self, patch_size: PatchSize) -> Result<()> {
        self.pyramid.nodes(patch_size).map(drop)
    }

    /// Whether its tiles are in the cache, because it is large, and not in temporary files, because its budget is small.
    pub fn is_cached(&self) -> bool {
        matches!(self.pyramid.home, home::Home::Cached(_))
    }

    /// From now on, a frame is drawn with the tiles that there are, and its heightmap lacks a page until that is read.
    pub fn stop_waiting(&self) {
        self.pages.stop_waiting();
    }

    /// Whether that has yet to be called.
    pub fn waits(&self) -> bool {
        self.pages.waits()
    }

    /// Whether its heightmap has lacked a page since this was last asked, so that an answer may yet change.
    pub fn take_miss(&self) -> bool {
        self.pages.take_miss()
    }

    /// Fails if a page could not be read. Call it before trusting what its heightmap has said.
    pub fn check(&self) -> Result<()> {
        self.pages.check()
    }
}

impl fmt::Debug for Stream {
    fn fmt(&self, to: &mut fmt::Formatter) -> fmt::Result {
        to.debug_struct("Stream").field("budget", &self.budget).finish_non_exhaustive()
    }
}
