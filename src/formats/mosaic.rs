//! A folder of adjoining `.hgt` or GeoTIFF tiles, as one raster. What no tile covers is a void.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use glam::{DVec2, I64Vec2, UVec2};

use super::options::ReadOptions;
use super::placement::Placement;
use super::raster::{Raster, Stored};
use super::room::Room;
use super::{extension, read_raster};
use crate::progress::Progress;
use crate::terrain::large::{BLOCK, in_blocks};
use crate::terrain::{Region, Window};

/// In cells: how far a tile's corners may lie off the first tile's grid.
const TOLERANCE: f64 = 0.05;
/// The rectangle around the tiles may have this many times their samples.
const MOST_EMPTY: u64 = 16;

/// The tiles in a folder, by name.
pub fn tiles_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| is_tile_name(path) && !path.is_dir());
    paths.sort();
    Ok(paths)
}

/// Whether a file of this name counts as a tile, in a folder of tiles.
pub fn is_tile_name(path: &Path) -> bool {
    let is_zipped = extension(path) == "zip" && extension(&path.with_extension("")) == "hgt";
    !name(path).starts_with('.') && (is_zipped || matches!(&*extension(path), "hgt" | "tif" | "tiff"))
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// A tile's header, and its first and last sample on the first tile's grid.
struct Tile {
    path: PathBuf,
    header: Raster,
    first: I64Vec2,
    last: I64Vec2,
}

pub(super) fn read(folder: &Path, options: &ReadOptions, room: Room, notes: &mut Vec<String>) -> Result<Raster> {
    let (mut tiles, grid) = lay_out(folder, options)?;
    let (first, last) = tiles
        .iter()
        .fold((I64Vec2::MAX, I64Vec2::MIN), |(first, last), tile| (first.min(tile.first), last.max(tile.last)));
    check_neighbours(&tiles, (last - first + 1).as_dvec2().element_product())?;
    let size = room.check_size((last.x - first.x + 1) as u64, (last.y - first.y + 1) as u64)?;
    let mut values = room.sheet(size)?;
    values.update(|_| f32::NAN)?;

    let progress = Progress::start(format!("joining {} tiles", tiles.len()), Some(tiles.len() as u64));
    for tile in &tiles {
        let (mut remarks, offset) = (Vec::new(), (tile.first - first).as_uvec2());
        let room = if let Room::Disk(_) = room { room } else { Room::Tile };
        let mut raster = read_tile(&tile.path, options, room, &mut remarks)?;
        ensure!(raster.size == tile.header.size, "{} changed while it was read", name(&tile.path));
        raster.turn_north_up(&mut remarks)?;
        in_blocks(raster.size, BLOCK, |region| {
            let target = Region { first: region.first + offset, last: region.last + offset };
            let own = Window { region: target, ..raster.values.read(region)? };
            // Tiles may share their edges, and one may have data where the other has none.
            values.write(&own.zip(&values.read(target)?, |own, earlier| if own.is_nan() { earlier } else { own }))
        })?;
        remarks.retain(|remark| !notes.contains(remark));
        notes.append(&mut remarks);
        progress.bar().inc(1);
    }
    notes.push(format!("it is joined from {} tile{}", tiles.len(), if tiles.len() == 1 { "" } else { "s" }));

    let is_one_type = tiles.iter().all(|tile| tile.header.stored == tiles[0].header.stored);
    let is_from_oreum = tiles.iter().all(|tile| tile.header.is_from_oreum);
    let model = tiles.swap_remove(0).header;
    let corner = grid.corner + grid.across * first.x as f64 + grid.down * first.y as f64;
    let stored = if is_one_type { model.stored } else { Stored::Float };
    Ok(Raster { size, values, stored, is_from_oreum, placement: Some(Placement { corner, ..grid }), ..model })
}

fn read_tile(path: &Path, options: &ReadOptions, room: Room, notes: &mut Vec<String>) -> Result<Raster> {
    read_raster(path, options, room, notes).with_context(|| format!("its tile {}", name(path)))
}

fn lay_out(folder: &Path, options: &ReadOptions) -> Result<(Vec<Tile>, Placement)> {
    let mut headers = Vec::new();
    for path in tiles_in(folder)? {
        let header = read_tile(&path, options, Room::Nowhere, &mut Vec::new())?;
        let Some(mut placement) = header.placement.filter(|_| header.system.is_some()) else {
            bail!(
                "{} does not say where it lies, so it cannot be joined to others; move it out of the folder",
                name(&path)
            )
        };
        placement.turn_north_up(header.size, &mut Vec::new());
        headers.push((path, header, placement));
    }
    ensure!(!headers.is_empty(), "it is a folder with no .hgt, .hgt.zip or GeoTIFF tiles in it");

    // The grid that most tiles fit, so that it is the odd ones that are named.
    let misfits = |model: &(PathBuf, Raster, Placement)| {
        let fault = |(path, header, placement): &(PathBuf, Raster, Placement)| {
            Some(format!("{} {}", name(path), place((header, placement), (&model.1, &model.2)).err()?))
        };
        headers.iter().filter_map(fault).collect::<Vec<_>>()
    };
    let model = (0..headers.len())
        .step_by(headers.len().div_ceil(16))
        .min_by_key(|&index| misfits(&headers[index]).len())
        .unwrap_or(0);
    let faults = misfits(&headers[model]);
    ensure!(
        faults.is_empty(),
        "some tiles do not fit together with {}: {}{}; move them out of the folder, or join all with gdalwarp",
        name(&headers[model].0),
        faults[..faults.len().min(5)].join("; "),
        if faults.len() > 5 { format!("; and {} more", faults.len() - 5) } else { String::new() }
    );
    let (_, model, grid) = &headers[model];
    let firsts: Vec<_> =
        headers.iter().flat_map(|(_, header, placement)| place((header, placement), (model, grid))).collect();
    let grid = *grid;
    let tile = |((path, header, _), first): ((PathBuf, Raster, _), I64Vec2)| Tile {
        path,
        first,
        last: first + header.size.as_i64vec2() - 1,
        header,
    };
    Ok((headers.into_iter().zip(firsts).map(tile).collect(), grid))
}

/// A tile's first sample on another's grid, or why it has none.
fn place((tile, own): (&Raster, &Placement), (model, grid): (&Raster, &Placement)) -> Result<I64Vec2, String> {
    let code = |raster: &Raster| raster.system.as_ref().and_then(|system| system.code());
    if own.crs != grid.crs || code(tile).zip(code(model)).is_some_and(|(own, other)| own != other) {
        return Err("has another coordinate system".into());
    } else if tile.to_metres != model.to_metres {
        return Err("has heights with another unit, scale or offset".into());
    }
    let in_cells = |step: DVec2| glam::DMat2::from_cols(grid.across, grid.down).inverse() * step;
    let drift = |step: DVec2, axis: UVec2| (in_cells(step) - axis.as_dvec2()).length() * f64::from(tile.size.dot(axis));
    let first = in_cells(own.corner - grid.corner);
    if ![drift(own.across, UVec2::X), drift(own.down, UVec2::Y)].iter().all(|&cells| cells <= TOLERANCE) {
        let sides = |it: &Placement| format!("{} by {}", it.across.length() as f32, it.down.length() as f32);
        Err(format!("has cells of {}, not {}", sides(own), sides(grid)))
    } else if first.abs_diff_eq(first.round(), TOLERANCE) && first.length() < 1e12 {
        Ok(first.round().as_i64vec2())
    } else {
        Err(format!("lies {:.2} of a cell off the grid", (first - first.round()).abs().max_element()))
    }
}

/// No two tiles may be of one place, and none far from all the rest.
fn check_neighbours(tiles: &[Tile], samples_around: f64) -> Result<()> {
    let samples = |tile: &Tile| tile.header.size.as_dvec2().element_product();
    for (index, tile) in tiles.iter().enumerate() {
        for other in &tiles[..index] {
            let shared = (tile.last.min(other.last) - tile.first.max(other.first) + 1).max(I64Vec2::ZERO);
            ensure!(
                shared.as_dvec2().element_product() <= samples(tile).max(samples(other)) * 0.75,
                "{} and {} cover the same ground; move one out of the folder",
                name(&other.path),
                name(&tile.path)
            );
        }
    }
    let middle = tiles.iter().map(|tile| tile.first.as_dvec2()).sum::<DVec2>() / tiles.len() as f64;
    let furthest = tiles.iter().max_by_key(|tile| tile.first.as_dvec2().distance(middle) as u64);
    match furthest.filter(|_| samples_around > MOST_EMPTY as f64 * tiles.iter().map(samples).sum::<f64>()) {
        Some(tile) => bail!("{} lies far from the other tiles; move it out of the folder", name(&tile.path)),
        None => Ok(()),
    }
}
