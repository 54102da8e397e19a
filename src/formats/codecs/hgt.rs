//! SRTM tiles: a square degree of big-endian 16-bit metres, placed by the file's name.

use std::io::{Read, Seek, SeekFrom};

use anyhow::{Context, Result, bail, ensure};
use flate2::bufread::GzDecoder;
use glam::{DVec2, UVec2};
use zip::ZipArchive;

use crate::formats::geo::{Metadata, ground_cell, keys};
use crate::formats::raster::{Raster, Stored};
use crate::formats::source::{Source, damaged};
use crate::formats::{extension, file_name};
use crate::terrain::{Georeference, Span, check_size};

/// One arc-second, the finest that there is.
const LARGEST_SIDE: u64 = 3601;
const VOID: i16 = -32768;

/// The size, and the place that the name gives.
pub(in crate::formats) fn read_header(source: &mut Source) -> Result<(UVec2, Metadata)> {
    let (size, south_west) = with_tile(source, |_, bytes, name| Ok((size_of_tile(bytes)?, place_in(name))))?;
    let transform = south_west.map(|south_west| degree_from(south_west, size));
    Ok((size, Metadata { transform, system: keys::wgs_84(), ..Metadata::default() }))
}

pub(in crate::formats) fn read(source: &mut Source, size: UVec2, notes: &mut Vec<String>) -> Result<Raster> {
    let (values, is_placed) =
        with_tile(source, |reader, bytes, name| Ok((unpack(reader, bytes)?, place_in(name).is_some())))?;
    ensure!(values.len() as u64 == size.as_u64vec2().element_product(), "it changed while it was read; open it again");
    let cell = (!is_placed).then(|| {
        notes.push("its name gives no place, as N42E001.hgt does, so it is taken to lie at the equator".into());
        ground_cell(&degree_from(DVec2::new(0.0, -0.5), size), size, Span::EMPTY, notes)
    });
    Ok(Raster { cell, ..Raster::new(source.wanted_part(size, values)?, Stored::signed(16)).in_metres() })
}

/// A tile's outermost samples lie on whole degrees.
fn degree_from(south_west: DVec2, size: UVec2) -> Georeference {
    let cell = 1.0 / (size - 1).as_dvec2();
    Georeference::north_up(south_west + DVec2::new(-cell.x / 2.0, 1.0 + cell.y / 2.0), cell, keys::wgs_84())
}

/// Gives `read` the tile's bytes, their number and its name, whether it is bare, gzipped or in a zip.
fn with_tile<T>(source: &mut Source, read: impl FnOnce(&mut dyn Read, u64, &str) -> Result<T>) -> Result<T> {
    let name = file_name(source.path);
    match &*extension(source.path) {
        "zip" => {}
        "gz" => {
            // A gzip file ends with its unpacked length.
            let mut length = [0; 4];
            source
                .reader
                .seek(SeekFrom::End(-4))
                .and_then(|_| source.reader.read_exact(&mut length))
                .map_err(damaged)?;
            let bytes = u32::from_le_bytes(length).into();
            size_of_tile(bytes).map_err(|_| damaged("it does not unpack to an SRTM tile"))?;
            source.rewind()?;
            return read(&mut GzDecoder::new(&mut source.reader), bytes, &name);
        }
        _ => return read(&mut source.reader, source.bytes, &name),
    }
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
    read(&mut entry, bytes, name)
}

fn unpack(reader: &mut dyn Read, bytes: u64) -> Result<Vec<f32>> {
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

/// The longitude and latitude of a tile's south-west corner: 1 and 42 for `N42E001`.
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
