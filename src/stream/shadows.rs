//! The sun's shadows for one tile at a time, as it loads. The finest level is too large to sweep whole.
//!
//! One coarse level, the base, is swept whole. A finer tile is swept at its own level from one tile further toward the
//! sun. There its lines take up the shadows of the next level, which is swept likewise, and so on up to the base. So
//! whatever casts a shadow is sampled at least 256 times finer than its distance, which is finer than the sun is wide.

use std::sync::Arc;

use anyhow::Result;
use glam::{UVec2, Vec2};
use parking_lot::Mutex;

use super::builder::tent_sum;
use super::pyramid::{Plane, Pyramid};
use crate::terrain::{Region, Sun, Sweep, TILE_CELLS, TileId, Window, grid, smoothed, unsigned};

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
    tops: Window<Vec2>,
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
        let mut sunlight = Window::filled(points, 255);
        self.sweep_part(pyramid, &base, tile.level, points, &mut |index, sun, _| {
            sunlight.values[index] = unsigned(sun)
        })?;
        Ok(sunlight)
    }

    /// Gives `store` what [`Sweep::run`] does, for each `wanted` point of a level under the base, by its index there.
    fn sweep_part(
        &self,
        pyramid: &Pyramid,
        base: &Base,
        level: u32,
        wanted: Region,
        store: &mut dyn FnMut(usize, f32, Vec2),
    ) -> Result<()> {
        let (sweep, levels) = (self.sweep(pyramid, level), &pyramid.tiles.levels()[level as usize..]);
        let away = sweep.ahead * TILE_CELLS as i32 + sweep.aside * (sweep.drift * TILE_CELLS as f32).ceil() as i32;
        let toward_sun = |point: UVec2| point.saturating_add_signed(-away).min(levels[0].last);
        let window = wanted
            .union(Region { first: toward_sun(wanted.first), last: toward_sun(wanted.last) })
            .grown(2, levels[0].last);

        let mut coarser = None;
        if level + 1 < base.level {
            let tops = coarser.insert(Window::filled(window.halved(levels[1].last), Vec2::ZERO));
            self.sweep_part(pyramid, base, level + 1, tops.region, &mut |index, _, top| tops.values[index] = top)?;
        }
        let tops = coarser.as_ref().unwrap_or(&base.tops);
        let entering =
            |at: UVec2| grid::CORNERS.iter().map(|&corner| tops.clamped((at + corner) / 2)).sum::<Vec2>() / 4.0;
        sweep.run(&lit_heights(pyramid, level, window)?, entering, |at, sun, top| {
            if wanted.contains(at) {
                store(wanted.index(at), sun, top);
            }
        });
        Ok(())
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
        let mut tops = Window { region: all, values: vec![Vec2::ZERO; if level > 0 { all.count() } else { 0 }] };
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
    Ok(heights.zip(&light, |height, texel| smoothed(height, texel[3], digest.step)))
}
