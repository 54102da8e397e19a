//! The sun's shadows for one tile at a time, as it loads. The finest level is too large to sweep whole.
//!
//! One coarse level, the base, is swept whole. A finer tile is swept at its own level from one tile further toward the
//! sun, where its lines take up the base's shadows. So near ground casts sharp shadows, and ground at any range casts some.

use std::sync::Arc;

use anyhow::Result;
use glam::{UVec2, Vec2};
use parking_lot::Mutex;

use super::builder::tent_sum;
use super::pyramid::{Plane, Pyramid};
use crate::terrain::{Field, Region, Sun, Sweep, TILE_CELLS, TileId, Window, smoothed, unsigned};

/// The base is the finest level with no more cells than this along a side.
const BASE_CELLS: u32 = 1024;

/// For one position of the sun.
pub(super) struct Shadows {
    pub sun: Sun,
    /// Swept by the first thread that needs it.
    base: Mutex<Option<Arc<Base>>>,
}

struct Base {
    level: u32,
    /// The heights up to which part of the sun is hidden, and all of it. Empty if no level is finer.
    tops: Field<Vec2>,
    /// From its own level up.
    sunlight: Vec<Window<u8>>,
}

impl Shadows {
    pub fn new(sun: Sun) -> Self {
        Self { sun, base: None.into() }
    }

    /// The share of the sun that each of its points sees.
    pub fn of_tile(&self, pyramid: &Pyramid, tile: TileId) -> Result<Window<u8>> {
        let (base, points) = (self.base(pyramid)?, pyramid.tiles.points(tile));
        if let Some(above) = tile.level.checked_sub(base.level) {
            return Ok(base.sunlight[above as usize].cut(points));
        }
        let (sweep, last) = (self.sweep(pyramid, tile.level), pyramid.tiles.levels()[tile.level as usize].last);
        let runs_back = (sweep.ahead + sweep.aside).cmplt(glam::IVec2::ZERO);
        let margin = |is_sunward| UVec2::select(is_sunward, UVec2::splat(TILE_CELLS), UVec2::ONE);
        let window = Region {
            first: points.first.saturating_sub(margin(!runs_back)),
            last: (points.last + margin(runs_back)).min(last),
        };

        let (mut sunlight, scale) = (Window::filled(points, 255), 1.0 / (1 << (base.level - tile.level)) as f32);
        let entering = |at: UVec2| base.tops.bilinear(at.as_vec2() * scale);
        sweep.run(&lit_heights(pyramid, tile.level, window)?, entering, |at, sun, _| {
            if points.contains(at) {
                sunlight.values[points.index(at)] = unsigned(sun);
            }
        });
        Ok(sunlight)
    }

    fn sweep(&self, pyramid: &Pyramid, level: u32) -> Sweep {
        let size = pyramid.tiles.levels()[level as usize].last + 1;
        Sweep::new(size, pyramid.head.digest.cell * f64::from(1 << level), self.sun)
    }

    fn base(&self, pyramid: &Pyramid) -> Result<Arc<Base>> {
        let mut base = self.base.lock();
        if let Some(base) = &*base {
            return Ok(base.clone());
        }
        let levels = pyramid.tiles.levels();
        let level = levels.iter().filter(|level| level.last.max_element() > BASE_CELLS).count();
        let all = Region::up_to(levels[level].last);
        let mut tops = Field { size: all.size(), values: vec![Vec2::ZERO; if level > 0 { all.count() } else { 0 }] };
        let mut sunlight = vec![Window::filled(all, 255)];
        self.sweep(pyramid, level as u32).run(
            &lit_heights(pyramid, level as u32, all)?,
            |_| Vec2::MIN,
            |at, sun, top| {
                sunlight[0].values[all.index(at)] = unsigned(sun);
                if let Some(slot) = tops.values.get_mut(all.index(at)) {
                    *slot = top;
                }
            },
        );
        for (below, next) in levels[level + 1..].iter().enumerate() {
            let sum = |at| tent_sum(at, levels[0].last >> (next.level - 1), |at| sunlight[below].at(at).into());
            sunlight.push(Window::from_fn(Region::up_to(next.last), |at| ((sum(at) + 8) / 16) as u8));
        }
        Ok(base.insert(Arc::new(Base { level: level as u32, tops, sunlight })).clone())
    }
}

/// Without terraces, which would cast shadows of their own.
fn lit_heights(pyramid: &Pyramid, level: u32, region: Region) -> Result<Window> {
    let (heights, digest) = (pyramid.gather(level, region, Plane::Heights)?, &pyramid.head.digest);
    if !digest.is_smoothed {
        return Ok(heights);
    }
    let light = pyramid.gather::<[u8; 4]>(level, region, Plane::Light)?;
    Ok(heights.zip(&light, |height, texel| smoothed(height, (texel[3] ^ 128) as i8, digest.step)))
}
