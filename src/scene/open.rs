//! Decides whether a terrain is held or streamed, and finds or builds its tiles.

use std::num::NonZeroU32;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use glam::UVec2;

use super::{SceneOptions, TerrainOptions, settings};
use crate::cache::{Cache, TILES};
use crate::formats::{self, ReadOptions, Room, SavedTerrain, TooLarge, Voids, stamp, tiles_in};
use crate::output::{in_real_folder, resolve};
use crate::terrain::{
    BUILDING_BYTES, DiskTiles, Elevations, Header, Heightmap, Home, KEPT_BYTES, Stream, TILE_BYTES, TilePyramid,
    build_tiles,
};

/// Raise it whenever the same source would give other tiles.
const VERSION: u32 = 5;

/// When a terrain is streamed, and through how much memory.
#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Streaming"))]
pub struct StreamOptions {
    /// GPU memory for the terrain's tiles. A terrain that needs more is streamed through it [default: only maps over
    /// about 5400x5400 are, through 1024, or 138 on a software device, and at most half of the free video memory]
    #[cfg_attr(feature = "cli", arg(long, value_name = "MIB", value_parser = crate::options::values::mebibytes, allow_hyphen_values = true))]
    pub memory_budget: Option<NonZeroU32>,

    /// The terrain must be in memory, whatever its size.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub is_whole: bool,
}

/// Reads a small file, and streams a large one from the cache.
pub(super) fn open(path: &Path, options: &SceneOptions, notes: &mut Vec<String>) -> Result<Heightmap> {
    let (read, saved, smooths) = (&options.terrain.read, &options.terrain.saved, options.smooths());
    let mut flags = settings::terrain(&options.terrain).to_flags();
    flags.extend((!smooths).then(|| "--disable smooth-terraces".into()));
    // The folder is resolved and the name is not: formats, places and sidecars go by a link's own name.
    let source = if path.is_dir() { resolve(path) } else { in_real_folder(path) }.unwrap_or(path.to_owned());
    let fixed =
        SavedTerrain { void_mask: saved.void_mask.as_ref().and_then(|mask| mask.canonicalize().ok()), ..*saved };
    // Voids that are cut have the same heights as those that are filled.
    let voids = read.voids.filter(|&voids| voids != Voids::Auto).and(Some(Voids::Fill));
    let key = format!("{source:?} {:?} {fixed:?} {smooths}", ReadOptions { voids, ..read.clone() });
    let label = flags.iter().fold(source.display().to_string(), |label, flag| format!("{label} {flag}"));
    let files = || if path.is_dir() { tiles_in(path) } else { Ok(vec![path.to_owned()]) };
    let identify = || {
        let stamps = stamp(files()?.into_iter().chain(saved.void_mask.clone()));
        Ok(format!("{VERSION} {} {key}\n{stamps}", env!("CARGO_PKG_VERSION")))
    };
    let identity: Result<String> = identify();
    let is_current = |header: &Header| identity.as_ref().is_ok_and(|identity| *identity == header.identity);

    let cached = Cache::of_user().map(|cache| (Home::Cached(cache.entry_for(&key)), cache));
    let found =
        cached.as_ref().ok().and_then(|(home, _)| Some(DiskTiles::new(home.clone(), home.open(TILES, is_current)?)));
    let tiles = match found {
        Some(tiles) => tiles,
        None => {
            let mut remarks = Vec::new();
            let TooLarge(size) = match options.terrain.load_in(Room::IfSmall, &mut remarks) {
                Err(error) => error.downcast()?,
                small => return small.inspect(|_| notes.append(&mut remarks)),
            };
            let (home, cache) = cached?;
            let built = home.open_or_make(TILES, is_current, |file| {
                Cache::touch(home.folder(), &label);
                let (identity, mut remarks) = (identify()?, Vec::new());
                make_room(&cache, &home, size, notes)?;
                let heights = options.terrain.elevations(Room::Disk(home.folder()), &mut remarks)?;
                ensure!(identify()? == identity, "{} changed while it was read; open it again", path.display());
                build_tiles(heights, smooths, home.folder(), file, |metadata| Header {
                    identity,
                    notes: remarks,
                    metadata,
                })
            });
            DiskTiles::new(home, built.inspect_err(|_| drop(cache.trim(u64::MAX, None)))?)
        }
    };
    Cache::touch(tiles.home.folder(), &label);
    notes.extend_from_slice(&tiles.header.notes);
    notes.extend(formats::remark_on_voids(tiles.header.metadata.summary.void_counts, read.voids));
    Ok(Heightmap::streamed(Stream::new(tiles)))
}

/// The least `--memory-budget` that holds every tile of a map with so many samples.
pub fn budget_to_hold(size: UVec2) -> u64 {
    (u64::from(TilePyramid::new(size.max(UVec2::splat(2)) - 1).slots()) * TILE_BYTES).div_ceil(1 << 20)
}

/// Streams a map from temporary files if its tiles are over the budget. It never touches the cache.
pub(super) fn within_budget(map: Heightmap, options: &SceneOptions) -> Result<Heightmap> {
    let StreamOptions { memory_budget, is_whole } = options.stream;
    let fits = memory_budget.is_none_or(|budget| budget_to_hold(map.size()) <= budget.get().into());
    if is_whole || fits || map.stream().is_some() {
        return Ok(map);
    }
    let (home, heights) = (Home::Temporary(std::env::temp_dir()), map.into_elevations()?);
    let header = |metadata| Header { identity: String::new(), notes: Vec::new(), metadata };
    let built = home.open_or_make(
        TILES,
        |_| true,
        |file| build_tiles(heights, options.smooths(), home.folder(), file, header),
    )?;
    Ok(Heightmap::streamed(Stream::new(DiskTiles::new(home, built))))
}

/// A terrain's heights, however many: in memory, or in a scratch file beside the cache that goes when they do.
pub fn survey(terrain: &TerrainOptions, notes: &mut Vec<String>) -> Result<Elevations> {
    let mut remarks = Vec::new();
    match terrain.elevations(Room::IfSmall, &mut remarks) {
        Err(error) if error.is::<TooLarge>() => {
            let home = Home::Cached(Cache::of_user()?.folder().to_owned());
            std::fs::create_dir_all(home.folder()).with_context(|| home.cannot_write())?;
            terrain.elevations(Room::Disk(home.folder()), notes).map_err(|error| home.explain(error))
        }
        small => small.inspect(|_| notes.append(&mut remarks)),
    }
}

/// Before any work is done, so that a disk that is too small is named at once.
fn make_room(cache: &Cache, home: &Home, size: UVec2, notes: &mut Vec<String>) -> Result<()> {
    let (samples, folder) = (size.as_u64vec2().element_product(), home.folder());
    let (kept, needed) = (samples * KEPT_BYTES, samples * BUILDING_BYTES);
    let free = fs4::available_space(folder).with_context(|| home.cannot_write())?;
    let others: u64 = cache.entries().iter().map(|entry| entry.bytes).sum();
    ensure!(
        needed <= free + others,
        "there is no room for the tiles in {}: building them takes {}, and {} are free{}",
        cache.folder().display(),
        ByteSize(needed),
        ByteSize(free),
        home.advice()
    );
    if kept > cache.limit() {
        notes.push(format!(
            "its tiles take about {}, more than the cache's limit, so they are all that it keeps; see oreum cache --limit",
            ByteSize(kept)
        ));
    }
    cache.trim(free + others - needed, Some(folder))
}
