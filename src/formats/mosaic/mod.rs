//! A folder of adjoining tiles, as one raster. What no tile covers is a void.

mod by_name;
mod by_place;
mod listing;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glam::UVec2;
use rayon::prelude::*;

use super::geo::Outline;
use super::options::ReadOptions;
use super::raster::{Raster, Stored};
use super::request::Request;
use super::room::Room;
use super::{check_crop, file, file_name as name};
use crate::progress::Progress;
use crate::terrain::{BLOCK, ReadGrid, Region, Window, in_blocks};
pub use listing::{is_tile_name, tiles_in};

/// Where the tiles lie among each other.
struct Layout {
    whole: Outline,
    tiles: Vec<Tile>,
}

struct Tile {
    path: PathBuf,
    /// Its own samples across and down.
    size: UVec2,
    /// The samples of the whole that it gives.
    region: Region,
    /// If it has fewer columns than that: its own column at the region's first, and the step to the next.
    columns: Option<(f64, f64)>,
}

pub(super) fn size(folder: &Path, options: &ReadOptions) -> Result<UVec2> {
    Ok(lay_out(folder, options, &mut Vec::new())?.whole.size)
}

/// Tiles outside the request's `part` are not decoded.
pub(super) fn read(folder: &Path, options: &ReadOptions, request: Request, notes: &mut Vec<String>) -> Result<Raster> {
    let Layout { whole, tiles } = lay_out(folder, options, notes)?;
    let wanted = check_crop(request.part, whole.size)?;
    let mut values = request.room.zeros(request.room.check_size(wanted.size().x.into(), wanted.size().y.into())?)?;
    values.update(|_| f32::NAN)?;

    let tiles: Vec<_> = tiles.iter().filter_map(|tile| Some((tile, tile.region.intersection(wanted)?))).collect();
    let progress = Progress::start(format!("joining {} tiles", tiles.len()), Some(tiles.len() as u64));
    let room = if let Room::Disk(_) = request.room { request.room } else { Room::Tile };
    let place = whole.place.map(|place| place.starting_at(wanted.first.as_dvec2()));
    let mut joined = Raster { place, ..Raster::new(values, Stored::Float) };
    for (index, &(tile, region)) in tiles.iter().enumerate() {
        let (mut remarks, own) = (Vec::new(), tile.own_region(region));
        let part = Some(own).filter(|own| own.size() != tile.size);
        let raster = read_tile(&tile.path, options, Request { room, part, ..request }, &mut remarks)?;
        ensure!(raster.values.size() == own.size(), "{} changed while it was read", name(&tile.path));
        in_blocks(region.size(), BLOCK, |block| {
            let target = Region {
                first: block.first + region.first - wanted.first,
                last: block.last + region.first - wanted.first,
            };
            let samples = Window { region: target, ..tile.samples(&raster, region, block)? };
            // Tiles may share their edges, and one may have data where the other has none.
            let merged =
                samples.zip(&joined.values.read(target)?, |own, earlier| if own.is_nan() { earlier } else { own });
            joined.values.write(&merged)
        })?;

        if index == 0 {
            joined = Raster { values: joined.values, place: joined.place, cell: None, ..raster };
        } else {
            ensure!(
                raster.to_metres == joined.to_metres,
                "{} has heights with another unit, scale or offset than {}; move one out of the folder, or join all with gdalwarp",
                name(&tile.path),
                name(&tiles[0].0.path)
            );
            // Tiles that are placed by their names hold fractions of their type's range, which two types do not have in common.
            ensure!(
                raster.stored == joined.stored || joined.place.is_some(),
                "{} has another type of sample than {}; export all tiles alike",
                name(&tile.path),
                name(&tiles[0].0.path)
            );
            joined.stored = if raster.stored == joined.stored { raster.stored } else { Stored::Float };
            joined.is_from_oreum &= raster.is_from_oreum;
            joined.has_alpha |= raster.has_alpha;
        }
        remarks.retain(|remark| !notes.contains(remark));
        notes.append(&mut remarks);
        progress.advance(1);
    }
    notes.push(format!("it is joined from {} tile{}", tiles.len(), if tiles.len() == 1 { "" } else { "s" }));
    Ok(joined)
}

impl Tile {
    /// Its own samples that give this region of the whole.
    fn own_region(&self, region: Region) -> Region {
        let own = Region { first: region.first - self.region.first, last: region.last - self.region.first };
        if self.columns.is_none() {
            own
        } else {
            Region { first: own.first.with_x(0), last: own.last.with_x(self.size.x - 1) }
        }
    }

    /// A block of `region`, counted from that region's corner. `raster` holds the tile's [own region](Self::own_region).
    fn samples(&self, raster: &Raster, region: Region, block: Region) -> Result<Window> {
        let Some((start, step)) = self.columns else { return raster.values.read(block) };
        let last = self.size.x - 1;
        let rows = raster.values.read(Region { first: block.first.with_x(0), last: block.last.with_x(last) })?;
        Ok(Window::from_fn(block, |at| {
            let column =
                (start + step * f64::from(at.x + region.first.x - self.region.first.x)).clamp(0.0, last.into());
            let [west, east] = [column.floor(), column.ceil()].map(|column| rows.at(at.with_x(column as u32)));
            let between = west + (east - west) * column.fract() as f32;
            if between.is_nan() { rows.at(at.with_x(column.round() as u32)) } else { between }
        }))
    }
}

fn lay_out(folder: &Path, options: &ReadOptions, notes: &mut Vec<String>) -> Result<Layout> {
    let paths = listing::choose(folder, notes)?;
    let outline = |path: PathBuf| {
        let (outline, _) = file::outline(&path, options).with_context(|| format!("its tile {}", name(&path)))?;
        Ok((path, outline))
    };
    let outlines: Vec<_> = paths.into_par_iter().map(outline).collect::<Vec<_>>().into_iter().collect::<Result<_>>()?;
    let is_named = |(path, outline): &(PathBuf, Outline)| outline.place.is_none() && by_name::parse(path).is_some();
    if outlines.iter().all(is_named) {
        by_name::lay_out(outlines, options, notes)
    } else {
        by_place::lay_out(outlines, notes)
    }
}

fn read_tile(path: &Path, options: &ReadOptions, request: Request, notes: &mut Vec<String>) -> Result<Raster> {
    file::read(path, options, request, notes).with_context(|| format!("its tile {}", name(path)))
}
