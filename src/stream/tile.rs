//! One tile, from its records to what the GPU takes.

use std::sync::Arc;

use anyhow::Result;
use glam::UVec2;
use half::f16;

use super::pyramid::{NodeFile, Plane, Pyramid};
use super::shadows::Shadows;
use crate::terrain::{Node, Region, TILE_CELLS, TILE_SAMPLES, TileId, Window, slopes};

/// What a slot takes on the GPU: a height, a slope and a texel of light for each sample.
pub const TILE_BYTES: u64 = 12 * (TILE_SAMPLES as u64).pow(2);

/// Loads tiles, on background threads.
pub trait TileSource: Send + Sync {
    /// A load that fails is tried again a few times.
    fn load(&self, request: &Request) -> Result<Tile>;
}

/// A tile that is wanted.
#[derive(Clone)]
pub struct Request {
    /// Which.
    pub tile: TileId,
    pub(super) nodes: Arc<NodeFile>,
    pub(super) shadows: Option<Arc<Shadows>>,
}

/// Each plane has [`TILE_SAMPLES`] squared texels, row by row. Past the map's border, they repeat it.
pub struct Tile {
    /// In metres.
    pub heights: Vec<f32>,
    /// ∂h/∂x and ∂h/∂z.
    pub slopes: Vec<[f16; 2]>,
    /// Sun, sky, curvature and smoothing.
    pub light: Vec<[u8; 4]>,
    /// The [kind of void](crate::terrain::Void) as a byte, or 0.
    pub voids: Vec<u8>,
    pub(super) nodes: Window<Node>,
}

impl TileSource for Pyramid {
    fn load(&self, &Request { tile, ref nodes, ref shadows }: &Request) -> Result<Tile> {
        let page = self.read_page(tile)?;
        let points = self.tiles.points(tile);
        let slopes = match tile.level {
            0 => Window::from_fn(points, |at| slopes::texel(page.slope(&self.head.digest, at))),
            _ => self.read(tile, Plane::Slopes)?,
        };
        let sun = shadows.as_ref().map_or(Ok(Window::filled(points, 255)), |shadows| shadows.of_tile(self, tile))?;
        let light = page.light.cut(points);
        Ok(Tile {
            heights: padded(page.heights.cut(points)),
            slopes: padded(slopes),
            voids: padded(light.map(|texel| texel[0])),
            light: padded(light.zip(&sun, |[_, sky, curvature, smoothing], sun| [sun, sky, curvature, smoothing])),
            nodes: self.read_nodes(nodes, tile)?,
        })
    }
}

fn padded<T: Copy>(window: Window<T>) -> Vec<T> {
    let whole = Region { last: window.region.first + UVec2::splat(TILE_CELLS), ..window.region };
    if whole == window.region { window.values } else { Window::from_fn(whole, |at| window.clamped(at)).values }
}
