//! Tiles that are computed from heights: those of a terrain in memory, and those that go into a file of tiles.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::pyramid::TilePyramid;
use super::source::{Channel, TileLayout, TileSource};
use crate::terrain::filters::landform::{Landform, LandformOptions};
use crate::terrain::filters::terraces;
use crate::terrain::{Heightmap, LargeGrid, ReadGrid, Region, Window};

pub struct ComputedTiles<H> {
    pub layout: TileLayout,
    pub heights: Arc<H>,
    pub voids: Option<Arc<LargeGrid<u8>>>,
    /// Flat shading does without it.
    pub landform: Option<Landform>,
}

/// The tiles of any terrain: its stream's, or else computed now.
pub fn tile_source(terrain: &Arc<Heightmap>, options: LandformOptions) -> Result<Arc<dyn TileSource>> {
    if let Some(stream) = terrain.stream() {
        return Ok(stream.tiles.clone());
    }
    let mut tiles = ComputedTiles::of(terrain.clone());
    tiles.ensure_landform(options)?;
    Ok(Arc::new(tiles))
}

impl ComputedTiles<Heightmap> {
    pub fn of(terrain: Arc<Heightmap>) -> Self {
        let layout =
            TileLayout { pyramid: TilePyramid::new(terrain.last()), cell: terrain.cell(), step: terrain.step() };
        Self { layout, voids: terrain.pinned_voids(), heights: terrain, landform: None }
    }

    /// Computes the landform, unless it has these options already. Returns whether it did.
    pub fn ensure_landform(&mut self, options: LandformOptions) -> Result<bool> {
        let (terrain, layout @ TileLayout { cell, step, .. }) = (&*self.heights, &self.layout);
        let smooths = options.smooths && terraces::are_visible(terrain.size(), *cell, *step, terrain.span());
        let options = LandformOptions { smooths, ..options };
        self.landform.take_if(|landform| landform.options != options);
        if self.landform.is_some() {
            return Ok(false);
        }
        self.landform = Some(Landform::new(terrain, layout, Some(terrain.curvature_scale()), options, None)?);
        Ok(true)
    }
}

impl<H: ReadGrid + Send> TileSource for ComputedTiles<H> {
    fn layout(&self) -> &TileLayout {
        &self.layout
    }

    fn heights(&self, level: u32, region: Region) -> Result<Window> {
        self.heights.subsampled(level, region)
    }

    fn coarse_slopes(&self, level: u32, region: Region) -> Result<Window<u32>> {
        self.landform.as_ref().context("the landform is not computed")?.coarse_slopes(&*self.heights, level, region)
    }

    fn channel(&self, channel: Channel, level: u32, region: Region) -> Result<Option<Window<u8>>> {
        let landform = self.landform.as_ref().context("the landform is not computed")?;
        let bytes = match channel {
            Channel::Sky => landform.sky.as_ref().map(|sky| sky.read(level, region)),
            Channel::Curvature => Some(landform.curvature.read(level, region)),
            Channel::Smoothing => landform.smoothing.as_ref().map(|bytes| bytes.subsampled(level, region)),
            Channel::Voids => self.voids.as_ref().map(|kinds| kinds.subsampled(level, region)),
        };
        bytes.transpose()
    }
}

#[cfg(test)]
mod tests {
    use glam::{DVec2, UVec2, Vec2};
    use half::f16;

    use super::*;
    use crate::terrain::grid;

    fn tiles_of(map: Heightmap, smooths: bool) -> Arc<dyn TileSource> {
        tile_source(&map.into(), LandformOptions { smooths, has_sky: true }).unwrap()
    }

    fn slope(tiles: &dyn TileSource, level: u32, point: UVec2) -> Vec2 {
        if level == 0 {
            return tiles.slopes(Region::at(point)).unwrap().values[0];
        }
        let texel = tiles.coarse_slopes(level, Region::at(point)).unwrap().values[0];
        bytemuck::cast::<u32, [f16; 2]>(texel).map(f32::from).into()
    }

    #[test]
    fn a_plane_has_its_own_slope_at_every_level_up_to_every_border() {
        for size in [UVec2::new(2, 2), UVec2::new(1037, 22), UVec2::new(3, 4200)] {
            let plane = |at: UVec2| 100.0 + at.x as f32 - 1.25 * at.y as f32;
            let tiles = tiles_of(Heightmap::from_fn(size, DVec2::new(2.0, 5.0), plane).unwrap(), false);
            for level in tiles.layout().pyramid.levels() {
                let is_right = |at| slope(&*tiles, level.level, at).abs_diff_eq(Vec2::new(0.5, -0.25), 1e-4);
                assert!(grid::points(level.last + 1).all(is_right), "{size} {level:?}");
            }
        }
    }

    #[test]
    fn a_bowl_has_the_gradient_of_its_formula() {
        let bowl = |at: UVec2| (at.as_vec2() - 32.0).length_squared() / 64.0;
        let tiles = tiles_of(Heightmap::from_fn(UVec2::new(1100, 65), DVec2::ONE, bowl).unwrap(), false);
        for level in 0..4 {
            assert!(slope(&*tiles, level, UVec2::new(16, 40) >> level).abs_diff_eq(Vec2::new(-0.5, 0.25), 1e-4));
        }
    }

    #[test]
    fn a_valley_floor_sees_the_sky_that_its_walls_leave_and_curves_the_other_way_from_a_ridge() {
        let map = Heightmap::from_fn(UVec2::splat(257), DVec2::ONE, |at| (at.x % 128).abs_diff(64) as f32).unwrap();
        let tiles = tiles_of(map, false);
        let [sky, curvature] = [Channel::Sky, Channel::Curvature].map(|channel| {
            let bytes = tiles.channel(channel, 0, Region::up_to(UVec2::splat(256))).unwrap().unwrap();
            [64, 96, 128].map(|x| f32::from(bytes.at(UVec2::new(x, 128))) / 255.0)
        });
        // Walls of 45° stand 45° high across the valley, 35.3° on the diagonals, and 0° along it.
        assert!((sky[0] - (1.0 - (2.0 * 0.707 + 4.0 * 0.577) / 8.0)).abs() < 0.15 && sky[2] > 0.9, "{sky:?}");
        assert!(curvature[0] < 0.1 && (curvature[1] - 0.5).abs() < 0.05 && curvature[2] > 0.9, "{curvature:?}");
    }

    #[test]
    fn a_rounded_slope_is_even_again_and_a_cliff_stays() {
        for rise in [0.05, 0.13, 0.4] {
            let height = |at: UVec2| (rise * at.x as f32).round() + if at.y >= 250 { 40.0 } else { 0.0 };
            let map = Heightmap::from_fn(UVec2::new(400, 300), DVec2::ONE, height).unwrap().with_step(1.0);
            let [raw, smooth] = [false, true].map(|smooths| tiles_of(map.clone(), smooths));
            let worst = |tiles: &dyn TileSource| {
                let slopes = tiles.slopes(Region { first: UVec2::splat(50), last: UVec2::new(349, 149) }).unwrap();
                slopes.values.iter().map(|slope| slope.distance(Vec2::X * rise)).fold(0.0, f32::max)
            };
            assert!(worst(&*raw) > 0.3 && worst(&*smooth) < 0.02, "{rise}: {}", worst(&*smooth));
            assert!(slope(&*smooth, 0, UVec2::new(200, 250)).y > 19.5);
        }
    }
}
