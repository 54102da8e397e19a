//! From a source's values to the texels of the GPU's three arrays of tiles.

use anyhow::Result;

use super::pyramid::{TILE_SAMPLES, TileLevel};
use super::shadows::Shadows;
use super::source::{Channel, TileSource};
use crate::terrain::filters::slopes;
use crate::terrain::{Region, Void, Window};

/// What one tile takes on the GPU.
pub const TILE_BYTES: u64 = Plane::ALL.len() as u64 * 4 * (TILE_SAMPLES as u64).pow(2);

/// One of the arrays of tiles. Each has texels of four bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plane {
    /// A float, in metres.
    Heights,
    /// Two half floats: ∂h/∂x and ∂h/∂z.
    Slopes,
    /// A byte each for the sun's visibility, the sky's visibility, curvature, and whether the point is cut out.
    Light,
}

impl Plane {
    pub const ALL: [Self; 3] = [Self::Heights, Self::Slopes, Self::Light];
}

/// All that texels are made from.
#[derive(Clone, Copy)]
pub struct TexelSource<'a> {
    pub source: &'a dyn TileSource,
    pub shadows: Option<&'a Shadows>,
    /// The kinds of void that are not drawn.
    pub cut: &'a [Void],
}

impl TexelSource<'_> {
    /// The texels of some points of a level, which may reach past the map's border.
    pub fn texels(self, plane: Plane, level: TileLevel, points: Region) -> Result<Window<u32>> {
        padded(level, points, |region| match (plane, level.level) {
            (Plane::Heights, level) => Ok(self.source.heights(level, region)?.map(f32::to_bits)),
            (Plane::Slopes, 0) => Ok(self.source.slopes(region)?.map(slopes::texel)),
            (Plane::Slopes, level) => self.source.coarse_slopes(level, region),
            (Plane::Light, level) => self.light(level, region),
        })
    }

    fn light(self, level: u32, region: Region) -> Result<Window<u32>> {
        let read = |channel| self.source.channel(channel, level, region);
        let is_cut = |byte: u8| 255 * u8::from(Void::from_byte(byte).is_some_and(|kind| self.cut.contains(&kind)));
        let channels = [
            self.shadows.map(|shadows| shadows.read(self.source, level, region)).transpose()?,
            read(Channel::Sky)?,
            read(Channel::Curvature)?,
            if self.cut.is_empty() { None } else { read(Channel::Voids)?.map(|kinds| kinds.map(is_cut)) },
        ];
        // Without shadows or sky occlusion, all of the sun and the sky is seen.
        let mut texels = Window::filled(region, u32::from_le_bytes([255, 255, 0, 0]));
        for (shift, channel) in (0..).step_by(8).zip(channels) {
            let Some(channel) = channel else { continue };
            texels = texels.zip(&channel, |texel, byte| texel & !(0xFF << shift) | u32::from(byte) << shift);
        }
        Ok(texels)
    }
}

/// Reads those of a level's `points` that are on the map, and repeats the border for the rest.
pub fn padded<T: Copy>(
    level: TileLevel,
    points: Region,
    read: impl FnOnce(Region) -> Result<Window<T>>,
) -> Result<Window<T>> {
    let window = read(Region { first: points.first.min(level.last), last: points.last.min(level.last) })?;
    Ok(if window.region == points { window } else { Window::from_fn(points, |at| window.clamped(at)) })
}
