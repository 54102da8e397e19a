//! Turns heights into a file of tiles, block by block, with a few blocks in memory.

use std::fs::File;
use std::path::Path;

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};
use half::f16;

use super::pyramid::{Head, Plane, record_region};
use super::records::RecordWriter;
use crate::formats::Elevations;
use crate::progress::Progress;
use crate::terrain::large::{BLOCK, Digest, LitSheets, Sheet, in_blocks};
use crate::terrain::{Region, TILE_CELLS, TileId, TileLevel, TilePyramid, Window, slopes, voids};

/// About what a sample takes in the finished files.
pub(super) const KEPT_BYTES: u64 = 13;
/// The same, with the scratch files.
pub(super) const BUILDING_BYTES: u64 = 25;

/// A point of a level above the finest, on its way to the tiles.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Point {
    height: f32,
    /// What the next level's slopes come from.
    smooth: f32,
    light: [u8; 4],
    slope: [f16; 2],
}

/// A block of one level, with a margin of one point.
struct Planes {
    heights: Window,
    smooth: Window,
    light: Window<[u8; 4]>,
    /// Those of the finest level follow from its heights, and are not kept.
    slopes: Option<Window<[f16; 2]>>,
}

struct Builder {
    tiles: TilePyramid,
    cell: Vec2,
    records: RecordWriter,
    progress: Progress,
}

/// Writes every tile to `file`, with scratch files in `folder`. `head` adds to the digest.
pub(super) fn build(
    source: Elevations,
    smooths: bool,
    folder: &Path,
    file: &File,
    head: impl FnOnce(Digest) -> Head,
) -> Result<()> {
    let Elevations { heights, cell, step, georeference, voids: known_voids, sea_level, curvature_scale } = source;
    let progress = Progress::start("surveying the terrain".into(), None);
    let voids = match (voids::fill(&heights)?, known_voids) {
        (Some(open), Some(filled)) => Some(Sheet::from_blocks(heights.size(), Some(folder), |region| {
            Ok(open.read(region)?.zip(&filled.read(region)?, u8::max))
        })?),
        (open, filled) => open.or(filled),
    };
    let mut digest = Digest::of(&heights, voids.as_ref(), cell)?;
    let mut lit = LitSheets::new(&heights, cell, if smooths { step } else { 0.0 }, digest.span(), folder)?;
    lit.curvature_scale = curvature_scale.unwrap_or(lit.curvature_scale);
    (digest.step, digest.georeference, digest.sea_level) = (step, georeference, sea_level);
    (digest.curvature_scale, digest.is_smoothed) = (lit.curvature_scale, lit.smooths());
    drop(progress);

    let tiles = TilePyramid::new(heights.last());
    let builder = Builder {
        records: RecordWriter::new(file, tiles.slots() as usize * Plane::COUNT)?,
        progress: Progress::start("building tiles".into(), Some(tiles.slots().into())),
        cell: cell.as_vec2(),
        tiles,
    };
    let mut above = builder.write_level(0, folder, |region| {
        let mut light = lit.light(region)?;
        if let Some(voids) = &voids {
            light = light
                .zip(&voids.read(region)?, |[_, sky, curvature, smoothing], void| [void, sky, curvature, smoothing]);
        }
        Ok(Planes { heights: heights.read(region)?, smooth: lit.heights(region)?, light, slopes: None })
    })?;
    drop(lit);
    drop((heights, voids));
    for level in 1.. {
        let Some(points) = above else { break };
        above = builder.write_level(level, folder, |region| {
            let points = points.read(region)?;
            let (heights, smooth) = (points.map(|point| point.height), points.map(|point| point.smooth));
            Ok(Planes {
                heights,
                smooth,
                light: points.map(|point| point.light),
                slopes: Some(points.map(|point| point.slope)),
            })
        })?;
    }
    builder.records.finish(&head(digest))
}

impl Builder {
    /// Returns the points of the next level, if there is one.
    fn write_level(
        &self,
        level: u32,
        folder: &Path,
        read: impl Fn(Region) -> Result<Planes> + Sync,
    ) -> Result<Option<Sheet<Point>>> {
        let (own, next) = (self.tiles.levels()[level as usize], self.tiles.levels().get(level as usize + 1));
        let above = next.map(|next| Sheet::new(next.last + 1, Some(folder))).transpose()?;
        in_blocks(own.last, BLOCK, |cells| {
            let planes = read(Region { last: cells.last + 1, ..cells }.grown(1, own.last))?;
            for at in (Region { first: cells.first / TILE_CELLS, last: cells.last / TILE_CELLS }).points() {
                self.write_tile(TileId { level, at }, &planes)?;
            }
            let coarse = Region { first: cells.first / 2, last: cells.last / 2 + 1 };
            above
                .iter()
                .try_for_each(|above| above.write(&Window::from_fn(coarse, |at| self.point_above(own, &planes, at))))
        })?;
        Ok(above)
    }

    fn write_tile(&self, tile: TileId, planes: &Planes) -> Result<()> {
        let (region, number) = (record_region(&self.tiles, tile), |plane: Plane| plane.record(&self.tiles, tile));
        self.records.add(number(Plane::Heights), &planes.heights.cut(region))?;
        self.records.add(number(Plane::Light), &planes.light.cut(region))?;
        self.progress.bar().inc(1);
        planes.slopes.iter().try_for_each(|slopes| self.records.add(number(Plane::Slopes), &slopes.cut(region)))
    }

    #[inline]
    fn point_above(&self, below: TileLevel, planes: &Planes, at: UVec2) -> Point {
        let (under, size, smooth) = ((2 * at).min(below.last), below.last + 1, |at| planes.smooth.at(at));
        // Two channels in one sum.
        let pair = |at| u32::from_le_bytes(planes.light.at(at)) >> 8 & 0xFFFF;
        let spread = |at| (pair(at) | pair(at) << 8) & 0x00FF_00FF;
        let mean = (tent_sum(at, self.tiles.levels()[0].last >> below.level, spread) + 0x0008_0008) >> 4;
        let [void, _, _, smoothing] = planes.light.at(under);
        Point {
            height: planes.heights.at(under),
            smooth: slopes::halved(size, at, smooth),
            light: [void, mean as u8, (mean >> 16) as u8, smoothing],
            slope: slopes::texel(slopes::averaged(size, self.cell, below.level + 1, at, smooth)),
        }
    }
}

/// 16 times the mean around a point of the next level, as in `shaders/tiles/average.comp`.
#[inline]
pub(super) fn tent_sum(at: UVec2, last: UVec2, value: impl Fn(UVec2) -> u32) -> u32 {
    let (before, middle, after) =
        ((2 * at).saturating_sub(UVec2::ONE).min(last), (2 * at).min(last), (2 * at + 1).min(last));
    let row = |y| value(before.with_y(y)) + 2 * value(middle.with_y(y)) + value(after.with_y(y));
    row(before.y) + 2 * row(middle.y) + row(after.y)
}
