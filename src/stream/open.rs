//! Decides whether a terrain is held or streamed, and finds or builds its tiles.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use glam::UVec2;
use indicatif::HumanBytes;

use super::builder::{self, BUILDING_BYTES, KEPT_BYTES};
use super::home::Home;
use super::pyramid::{Head, Pyramid};
use super::tile::TILE_BYTES;
use super::{Stream, StreamOptions};
use crate::cache::{Cache, TILES};
use crate::formats::{self, Elevations, ReadOptions, Room, SavedTerrain, TooLarge, Voids, stamp, tiles_in};
use crate::output::{in_real_folder, resolve};
use crate::terrain::{Heightmap, TilePyramid};

/// Raise it whenever the same source would give other tiles.
const VERSION: u32 = 3;

/// A terrain, ready to be drawn.
pub enum Opened {
    /// All of it is in memory.
    Held(Box<Heightmap>),
    /// It is on disk.
    Streamed(Stream),
}

/// A file, and all else that its tiles depend on.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    /// A heightmap, or a folder of tiles.
    pub path: &'a Path,
    /// What its numbers mean.
    pub read: &'a ReadOptions,
    /// What its scene knows of it.
    pub saved: &'a SavedTerrain,
    /// Whether terraces are taken out of the light.
    pub smooths: bool,
    /// `read` and `smooths` as flags, to tell entries apart in a list.
    pub flags: &'a [String],
}

/// Reads a small file, and streams a large one from the cache.
pub fn open(reading: Reading, options: StreamOptions, notes: &mut Vec<String>) -> Result<Opened> {
    let Reading { path, read, saved, smooths, flags } = reading;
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
    let is_current = |head: &Head| identity.as_ref().is_ok_and(|identity| *identity == head.identity);

    let cached = Cache::of_user().map(|cache| (Home::Cached(cache.entry_for(&key)), cache));
    let (home, (records, head)) =
        match cached.as_ref().ok().and_then(|(home, _)| Some((home, home.open(TILES, is_current)?))) {
            Some((home, found)) => (home.clone(), found),
            None => {
                let mut remarks = Vec::new();
                let TooLarge(size) = match formats::read_heightmap(path, read, Room::IfSmall, &mut remarks) {
                    Ok(map) => {
                        notes.append(&mut remarks);
                        return Ok(Opened::Held(saved.apply_to(map)?.into()));
                    }
                    Err(error) => error.downcast()?,
                };
                let (home, cache) = cached?;
                let built = home.open_or_make(TILES, is_current, |file| {
                    Cache::touch(home.folder(), &label);
                    let (identity, mut remarks) = (identify()?, Vec::new());
                    make_room(&cache, &home, size, notes)?;
                    let elevations = formats::read_elevations(path, read, Room::Disk(home.folder()), &mut remarks)?;
                    let elevations = elevations.with_saved(saved)?;
                    ensure!(identify()? == identity, "{} changed while it was read; open it again", path.display());
                    builder::build(elevations, smooths, home.folder(), file, |digest| Head {
                        identity,
                        notes: remarks,
                        digest,
                    })
                });
                (home, built.inspect_err(|_| drop(cache.trim(u64::MAX, None)))?)
            }
        };
    Cache::touch(home.folder(), &label);
    notes.extend(head.notes.iter().cloned().chain(formats::remark_on_voids(head.digest.void_counts, read.voids)));
    Ok(Opened::Streamed(Stream::new(Pyramid::new(home, records, head), options.memory_budget)))
}

/// The least `--memory-budget` that holds every tile of a map with so many samples.
pub fn budget_to_hold(size: UVec2) -> u64 {
    (u64::from(TilePyramid::new(size.max(UVec2::splat(2)) - 1).slots()) * TILE_BYTES).div_ceil(1 << 20)
}

/// Streams a map from temporary files if its tiles are over the budget. It never touches the cache.
pub fn from_memory(map: Heightmap, options: StreamOptions, smooths: bool) -> Result<Opened> {
    if options.is_whole || options.memory_budget.is_none_or(|budget| budget_to_hold(map.size()) <= budget.get().into())
    {
        return Ok(Opened::Held(map.into()));
    }
    let home = Home::Temporary(std::env::temp_dir());
    let elevations = Elevations::of(&{ map });
    let head = |digest| Head { identity: String::new(), notes: Vec::new(), digest };
    let (records, head) =
        home.open_or_make(TILES, |_| true, |file| builder::build(elevations, smooths, home.folder(), file, head))?;
    Ok(Opened::Streamed(Stream::new(Pyramid::new(home, records, head), options.memory_budget)))
}

/// A file's heights, however many: in memory, or in a scratch file beside the cache that goes when they do.
pub fn survey(path: &Path, read: &ReadOptions, notes: &mut Vec<String>) -> Result<Elevations> {
    let mut remarks = Vec::new();
    match formats::read_elevations(path, read, Room::IfSmall, &mut remarks) {
        Err(error) if error.is::<TooLarge>() => {
            let home = Home::Cached(Cache::of_user()?.folder().to_owned());
            std::fs::create_dir_all(home.folder()).with_context(|| home.cannot_write())?;
            formats::read_elevations(path, read, Room::Disk(home.folder()), notes).map_err(|error| home.explain(error))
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
        HumanBytes(needed),
        HumanBytes(free),
        home.advice()
    );
    if kept > cache.limit() {
        notes.push(format!(
            "its tiles take about {}, more than the cache's limit, so they are all that it keeps; see oreum cache --limit",
            HumanBytes(kept)
        ));
    }
    cache.trim(free + others - needed, Some(folder))
}
