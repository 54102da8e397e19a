//! SRTM tiles: a square degree of big-endian 16-bit metres, placed by the file's name.

use std::io::Read;

use anyhow::{Context, Result, bail, ensure};
use glam::{DVec2, UVec2};
use zip::ZipArchive;

use super::crs::Crs;
use super::placement::Placement;
use super::raster::{Raster, Stored};
use super::room::Room;
use super::source::{Source, damaged};
use crate::terrain::check_size;
use crate::terrain::large::Sheet;

/// One arc-second, the finest that there is.
const LARGEST_SIDE: u64 = 3601;
const VOID: i16 = -32768;

pub(super) fn read(source: &mut Source, notes: &mut Vec<String>) -> Result<Raster> {
    let name = source.path.file_name().unwrap_or_default().to_string_lossy();
    decode(&mut source.reader, source.bytes, &name, source.room, notes)
}

pub(super) fn read_zip(source: &mut Source, notes: &mut Vec<String>) -> Result<Raster> {
    let mut archive = ZipArchive::new(&mut source.reader).map_err(damaged)?;
    let mut tiles = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(damaged)?;
        let path = String::from_utf8_lossy(entry.name_raw());
        let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
        if name.to_lowercase().ends_with(".hgt") && !name.starts_with('.') {
            tiles.push((index, name.to_owned()));
        }
    }
    let [(index, name)] = &tiles[..] else {
        bail!("it holds {} .hgt tiles, not one; unpack it and open a file", tiles.len())
    };
    let mut entry = archive.by_index(*index).context("its tile cannot be unpacked here; unzip it first")?;
    let bytes = entry.size();
    decode(&mut entry, bytes, name, source.room, notes)
}

fn decode(reader: &mut impl Read, bytes: u64, name: &str, room: Room, notes: &mut Vec<String>) -> Result<Raster> {
    let size = size_of_tile(bytes)?;
    let values = if room == Room::Nowhere { Vec::new() } else { unpack(reader, bytes)? };

    let place = place_in(name);
    let south_west = place.unwrap_or_else(|| {
        notes.push("its name gives no place, as N42E001.hgt does, so it is taken to lie at the equator".into());
        DVec2::new(0.0, -0.5)
    });
    let cell = 1.0 / (size - 1).as_dvec2();
    let placement =
        Placement::north_up(south_west + DVec2::new(-cell.x / 2.0, 1.0 + cell.y / 2.0), cell, Some(Crs::DEGREES));
    Ok(Raster {
        placement: Some(placement),
        system: place.map(|_| super::tiff::keys::wgs_84()),
        ..Raster::new(Sheet::of(size, values), Stored::signed(16)).in_metres()
    })
}

fn unpack(reader: &mut impl Read, bytes: u64) -> Result<Vec<f32>> {
    let mut stored = Vec::new();
    // One byte more, to see a zip that unpacks to more than it says, and to reach its checksum.
    reader.take(bytes + 1).read_to_end(&mut stored).map_err(damaged)?;
    ensure!(stored.len() as u64 == bytes, damaged("it does not unpack to the length that it gives"));
    let heights = stored.as_chunks().0.iter().map(|&bytes| i16::from_be_bytes(bytes));
    Ok(heights.map(|height| if height == VOID { f32::NAN } else { height.into() }).collect())
}

fn size_of_tile(bytes: u64) -> Result<UVec2> {
    ensure!(bytes <= 2 * LARGEST_SIDE.pow(2), "it holds {bytes} bytes, more than the largest SRTM tile");
    // Beyond 50° of latitude, some tiles have half the columns.
    let (cols, rows) = if bytes == 2 * 1801 * LARGEST_SIDE {
        (1801, LARGEST_SIDE)
    } else {
        ((bytes / 2).isqrt(), (bytes / 2).isqrt())
    };
    ensure!(
        2 * cols * rows == bytes && (rows < 100 || 3600_u64.is_multiple_of(rows - 1)),
        damaged(format!("{bytes} bytes are not an SRTM tile of 1201 or 3601 samples a side"))
    );
    check_size(cols, rows)
}

/// Of the southern edge: 42 for `N42E001`.
fn place_in(name: &str) -> Option<DVec2> {
    name.to_uppercase().as_bytes().windows(7).find_map(|word| {
        let &[pole @ (b'N' | b'S'), _, _, side @ (b'E' | b'W'), ..] = word else { return None };
        let degrees = |digits: &[u8], most: u8, is_positive: bool| {
            let degrees =
                f64::from(str::from_utf8(digits).ok()?.parse::<u8>().ok().filter(|&degrees| degrees <= most)?);
            Some(if is_positive { degrees } else { -degrees })
        };
        Some(DVec2::new(degrees(&word[4..], 180, side == b'E')?, degrees(&word[1..3], 90, pole == b'N')?))
    })
}
