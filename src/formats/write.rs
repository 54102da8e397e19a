//! Heights to files.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, bail};
use glam::UVec2;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};

use super::calibrate::looks_like_a_void;
use super::codecs::tiff::geotiff;
use super::extension;
use crate::output::quoted;
use crate::terrain::{Heightmap, Span};

/// A format that heights can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HeightFormat {
    /// 16-bit grey, from the lowest height to the highest.
    Png,
    /// 16-bit heights, as little-endian RAW.
    R16,
    /// Little-endian floats, in metres.
    R32,
    /// Floats in metres, with the place and the voids.
    GeoTiff,
}

impl HeightFormat {
    /// By a path's extension.
    pub fn of(path: &Path) -> Result<Self> {
        Ok(match extension(path).as_str() {
            "png" => Self::Png,
            "r16" | "raw" => Self::R16,
            "r32" => Self::R32,
            "tif" | "tiff" => Self::GeoTiff,
            _ => bail!("{} must end in .tif, .png, .r16, .raw or .r32", path.display()),
        })
    }

    /// The flags that give back what the format cannot hold. They leave a reader nothing to guess.
    pub fn flags(self, map: &Heightmap) -> String {
        let (Span { low, high }, cell) = (map.span(), map.cell());
        let cell = if cell.x == cell.y {
            format!("--cell-size {}", cell.x)
        } else {
            format!("--cell-size {},{}", cell.x, cell.y)
        };
        let UVec2 { x, y } = map.size();
        let raw = |kind: &str| format!("--raw-size {x}x{y} --raw-type {kind} --byte-order little");
        match self {
            Self::Png => format!("{cell} --height-range {low},{high}"),
            Self::R16 => format!("{cell} --height-range {low},{high} {}", raw("u16")),
            Self::R32 => {
                let has_marker = map.heights().iter().copied().any(looks_like_a_void);
                format!("{cell} --height-scale 1 {}{}", raw("f32"), if has_marker { " --nodata none" } else { "" })
            }
            Self::GeoTiff => String::new(),
        }
    }

    /// The command that opens `map` again, once it is written to `path` in this format.
    pub fn command(self, path: &Path, map: &Heightmap) -> String {
        let name = path.to_string_lossy();
        // A name that starts with a hyphen would be taken for a flag.
        let folder = if name.starts_with('-') { "./" } else { "" };
        format!("oreum {folder}{} {}", quoted(&name), self.flags(map)).trim_end().to_owned()
    }
}

/// Writes a heightmap.
pub fn write_heightmap(to: &mut dyn Write, map: &Heightmap, format: HeightFormat) -> Result<()> {
    let heights = map.heights();
    map.check()?;
    let Span { low, high } = map.span();
    let scale = 65535.0 / (f64::from(high) - f64::from(low)).max(f64::MIN_POSITIVE);
    let mut shorts = heights.iter().map(|&height| ((f64::from(height) - f64::from(low)) * scale).round() as u16);
    match format {
        HeightFormat::Png => {
            let encoder = PngEncoder::new_with_quality(to, CompressionType::Default, FilterType::Adaptive);
            encoder.write_image(
                bytemuck::cast_slice(&shorts.collect::<Vec<_>>()),
                map.size().x,
                map.size().y,
                ExtendedColorType::L16,
            )?;
        }
        HeightFormat::R16 => shorts.try_for_each(|short| to.write_all(&short.to_le_bytes()))?,
        HeightFormat::R32 => heights.iter().try_for_each(|height| to.write_all(&height.to_le_bytes()))?,
        HeightFormat::GeoTiff => to.write_all(&geotiff(map)?)?,
    }
    Ok(())
}
