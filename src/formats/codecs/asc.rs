//! ESRI ASCII grids: a header of keys and numbers, then the heights from the north-west, spaced in any way.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};

use anyhow::{Context, Result, bail, ensure};
use glam::{DVec2, UVec2};

use crate::formats::geo::Metadata;
use crate::formats::raster::{Raster, Stored};
use crate::formats::source::Source;
use crate::terrain::{GeoKeys, Georeference};

const KEYS: [&str; 10] =
    ["ncols", "nrows", "xllcorner", "yllcorner", "xllcenter", "yllcenter", "cellsize", "dx", "dy", "nodata_value"];

/// Enough for the largest `f64` written out in full, as some programs write their value for no data.
const LONGEST_WORD: usize = 400;

pub(in crate::formats) fn read(source: &mut Source, size: UVec2) -> Result<Raster> {
    let target = source.target(size)?;
    let (mut words, mut row) = (words_of(source), Vec::new());
    read_keys(&mut words)?;
    for y in 0..=target.region.last.y {
        let wanted = if y < target.region.first.y { 0..0 } else { target.region.first.x..target.region.last.x + 1 };
        for x in 0..size.x {
            ensure!(
                !words.word.is_empty(),
                "it ends after {} of its {}x{} heights; it may be cut off",
                u64::from(y) * u64::from(size.x) + u64::from(x),
                size.x,
                size.y
            );
            row.push(if wanted.contains(&x) { words.number()? as f32 } else { 0.0 });
            words.advance()?;
        }
        target.write_row(y, &row)?;
        row.clear();
    }
    ensure!(
        words.word.is_empty() || target.region.last.y < size.y - 1,
        "line {}: there is more than the {}x{} heights that its header gives",
        words.line,
        size.x,
        size.y
    );
    Ok(Raster::new(target.values, Stored::Float).in_metres())
}

/// The size, and what else the header says.
pub(in crate::formats) fn read_header(source: &mut Source) -> Result<(UVec2, Metadata)> {
    let header = read_keys(&mut words_of(source))?;
    let need = |key: &str| header.get(key).copied().with_context(|| format!("its header has no {key}"));
    let count = |key: &str| {
        let count = need(key)?;
        ensure!(count >= 0.0 && count.fract() == 0.0, "{key} is {count}, not a count");
        Ok(count as u64)
    };
    let size = source.check_size(count("ncols")?, count("nrows")?)?;
    let (expected, bytes) = (size.as_u64vec2().element_product(), source.bytes);
    ensure!(
        2 * expected <= bytes,
        "its header promises {expected} heights, and {bytes} bytes cannot hold them; it may be cut off"
    );
    let cell = match header.get("dx") {
        Some(&dx) => DVec2::new(dx, need("dy")?),
        None => DVec2::splat(need("cellsize")?),
    };
    ensure!(cell.is_finite() && cell.min_element() > 0.0, "its cell size is not above 0");
    let edge = |corner: &str, centre: &str, cell: f64| {
        header.get(corner).copied().or(header.get(centre).map(|centre| centre - cell / 2.0)).unwrap_or(0.0)
    };
    let (west, south) = (edge("xllcorner", "xllcenter", cell.x), edge("yllcorner", "yllcenter", cell.y));
    let north_west = DVec2::new(west, south + cell.y * f64::from(size.y));
    let transform = Some(Georeference::north_up(north_west, cell, GeoKeys::default()));
    Ok((size, Metadata { transform, nodata: header.get("nodata_value").copied(), ..Metadata::default() }))
}

/// Leaves `words` on the first height.
fn read_keys(words: &mut Words<impl BufRead>) -> Result<HashMap<&'static str, f64>> {
    let mut header = HashMap::new();
    words.advance()?;
    while !words.word.is_empty() && words.parse().is_none() && !words.word[0].is_ascii_digit() {
        let word = words.text().to_lowercase().replace("centre", "center");
        // It means something only for the binary kind of grid.
        if word == "byteorder" {
            words.advance().and_then(|()| words.advance())?;
            continue;
        }
        let Some(key) = KEYS.into_iter().find(|key| *key == word || (*key == "nodata_value" && word == "nodata"))
        else {
            bail!(
                "line {}: \"{}\" is neither a number nor one of the keys {}",
                words.line,
                words.text(),
                KEYS.join(", ")
            );
        };
        words.advance()?;
        ensure!(header.insert(key, words.number()?).is_none(), "line {}: {key} is given twice", words.line);
        words.advance()?;
    }
    Ok(header)
}

/// The file's words, one at a time, since a line may be as long as the file.
struct Words<R> {
    reader: R,
    /// Empty at the end.
    word: Vec<u8>,
    line: u64,
}

fn words_of<'a>(source: &'a mut Source) -> Words<impl BufRead + 'a> {
    Words { reader: BufReader::new(source.text()), word: Vec::new(), line: 1 }
}

impl<R: BufRead> Words<R> {
    fn advance(&mut self) -> Result<()> {
        self.word.clear();
        loop {
            let buffer = self.reader.fill_buf()?;
            let mut used = 0;
            for &byte in buffer {
                if byte > b' ' && byte != b';' {
                    self.word.push(byte);
                } else if self.word.is_empty() {
                    self.line += u64::from(byte == b'\n');
                } else {
                    break;
                }
                used += 1;
            }
            let is_done = used < buffer.len() || buffer.is_empty();
            self.reader.consume(used);
            ensure!(self.word.len() <= LONGEST_WORD, "line {}: the heights must be separated by spaces", self.line);
            if is_done {
                return Ok(());
            }
        }
    }

    fn parse(&self) -> Option<f64> {
        let text = str::from_utf8(&self.word).ok()?;
        text.parse().ok().or_else(|| match text.to_lowercase().trim_start_matches('-').trim_end_matches('0') {
            // What GRASS, R and old Windows libraries write for no data.
            "null" | "*" | "na" | "1.#qnan" | "1.#ind" | "nan(ind)" => Some(f64::NAN),
            _ => text.replacen(',', ".", 1).parse().ok(),
        })
    }

    fn number(&self) -> Result<f64> {
        self.parse().with_context(|| {
            format!("line {}: \"{}\" is not a number; separate values by spaces", self.line, self.text())
        })
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.word).chars().take(40).flat_map(char::escape_debug).collect()
    }
}
