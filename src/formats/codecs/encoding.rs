//! From a pixel's channels to one number. A coloured image is never read as grey unless the user says so.

use std::f64::consts::PI;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use glam::{DVec2, DVec3, UVec2};

use crate::formats::geo::{EARTH_RADIUS, ground_cell, keys};
use crate::formats::options::Encoding;
use crate::formats::raster::{Raster, Stored};
use crate::terrain::{Georeference, LargeGrid, Span};

/// The side of the whole world in Web Mercator: the length of the equator, in metres.
const WEB_MAP_SIDE: f64 = 2.0 * PI * EARTH_RADIUS;
/// Rec. 709.
const LUMA: DVec3 = DVec3::new(0.2126, 0.7152, 0.0722);

#[derive(Clone, Copy)]
pub(in crate::formats) struct PixelDecoder {
    encoding: Option<Encoding>,
    stored: Stored,
    /// How far apart the channels of a grey pixel may be.
    tolerance: f64,
    /// Whether a clear pixel is a void.
    uses_alpha: bool,
}

impl PixelDecoder {
    pub fn new(encoding: Option<Encoding>, stored: Stored, uses_alpha: bool) -> Result<Self> {
        let decoder = Self { encoding, stored, tolerance: 0.0, uses_alpha };
        ensure!(
            !decoder.is_tile() || stored == Stored::unsigned(8),
            "its samples are not bytes, so it is no tile of that --encoding"
        );
        Ok(decoder)
    }

    /// For formats whose compression tints grey a little.
    pub fn lossy(self) -> Self {
        Self { tolerance: 3.0, ..self }
    }

    /// Takes grey, grey and alpha, RGB or RGBA.
    // It runs for every pixel, and as a call it makes a PNG load a third slower.
    #[inline(always)]
    pub fn value(&self, channels: &[f64]) -> Result<f32> {
        let color = match *channels {
            [_, alpha] | [_, _, _, alpha] if alpha == 0.0 && self.uses_alpha => return Ok(f32::NAN),
            [red, green, blue, ..] => DVec3::new(red, green, blue),
            _ if !self.is_tile() => return Ok(channels[0] as f32),
            _ => DVec3::splat(channels[0]),
        };
        let packed = || color.dot(DVec3::new(65536.0, 256.0, 1.0));
        let value = match self.encoding {
            None if color.max_element() - color.min_element() > self.tolerance => bail!(self.needs_encoding(color)),
            Some(Encoding::Red) => color.x,
            None | Some(Encoding::Luma) if color.x == color.y && color.y == color.z => color.x,
            None | Some(Encoding::Luma) => color.dot(LUMA),
            _ if color == DVec3::ZERO => f64::NAN,
            Some(Encoding::TerrainRgb) => packed() / 10.0 - 10_000.0,
            Some(Encoding::Terrarium) => packed() / 256.0 - 32_768.0,
        };
        Ok(value as f32)
    }

    /// The raster of these values, which are some or all of the `size` pixels of the file at `path`.
    pub fn finish(self, values: LargeGrid, (path, size): (&Path, UVec2), notes: &mut Vec<String>) -> Result<Raster> {
        if !self.is_tile() {
            return Ok(Raster::new(values, self.stored));
        }
        let Span { low, high } = values.span()?;
        ensure!(
            low > high || (low < 30e3 && high > -12e3),
            "so decoded, its heights are {low} to {high} m; try the other --encoding"
        );
        let cell = tile_cell(path, size);
        notes.extend(cell.map(|cell| {
            format!("its path reads as a tile's zoom, column and row, for which cells are {:.2} m", cell.x)
        }));
        Ok(Raster { cell, ..Raster::new(values, Stored::Float).in_metres() })
    }

    fn is_tile(&self) -> bool {
        matches!(self.encoding, Some(Encoding::TerrainRgb | Encoding::Terrarium))
    }

    #[cold]
    fn needs_encoding(&self, color: DVec3) -> String {
        // Every height on Earth has one of these as its red.
        let hint = match color.x {
            _ if self.stored != Stored::unsigned(8) => "",
            1.0..=2.0 => ". It may be terrain-rgb",
            85.0..=162.0 => ". It may be terrarium",
            _ => "",
        };
        format!(
            "it is in colour, so say how that holds heights with --encoding luma, red, terrain-rgb or terrarium{hint}"
        )
    }
}

/// The cell of a web map's tile whose path ends in its zoom, column and row: `12/3626/1617.png`, `12-3626-1617@2x.png`.
fn tile_cell(path: &Path, size: UVec2) -> Option<DVec2> {
    let path = std::path::absolute(path).ok()?.with_extension("");
    let path = path.to_str()?;
    let mut numbers = path.trim_end_matches("@2x").rsplit(['/', '\\', '-', '_']).map(|part| part.parse::<u32>().ok());
    let (row, col, zoom) = (numbers.next()??, numbers.next()??, numbers.next()??);
    let tiles = 1_u32.checked_shl(zoom).filter(|&tiles| row.max(col) < tiles && zoom <= 24)?;
    let side = WEB_MAP_SIDE / f64::from(tiles);
    let corner = DVec2::new(f64::from(col) * side - WEB_MAP_SIDE / 2.0, WEB_MAP_SIDE / 2.0 - f64::from(row) * side);
    let place = Georeference::north_up(corner, side / size.as_dvec2(), keys::projected(keys::WEB_MERCATOR));
    Some(ground_cell(&place, size, Span::EMPTY, &mut Vec::new()))
}
