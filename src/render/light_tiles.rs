//! The tiles that the light and the rules read: slopes, and four bytes a sample for sun, sky, curvature and smoothing.

use anyhow::Result;
use glam::UVec2;

use super::tiles::{Tiles, fill, new_array};
use crate::gpu::{Descriptor, Image, Staging, Use, vk};
use crate::scene::{Effect, Effects};
use crate::terrain::{Heightmap, LitSurface, Region, signed, slopes, unsigned};

// Channels of the light tiles. The first is the sun's.
const SKY: u32 = 1;
const CURVATURE: u32 = 2;
const SMOOTHING: u32 = 3;

pub(super) struct LightTiles {
    /// `shadows` writes the sun, and after [`Self::suit`] the coarser levels.
    pub light: Image,
    pub slopes: Image,
    /// What they show, and whether it has smoothed terraces and sky occlusion.
    made: Option<(LitSurface, [bool; 2])>,
}

impl LightTiles {
    pub fn new(staging: &mut Staging, tiles: &Tiles) -> Result<Self> {
        Ok(Self {
            slopes: new_array(staging, "slope tiles", vk::Format::R16G16_SFLOAT, tiles.layers)?,
            light: new_array(staging, "light tiles", vk::Format::R8G8B8A8_UNORM, tiles.layers)?,
            made: None,
        })
    }

    pub fn surface(&self) -> Option<&LitSurface> {
        self.made.as_ref().map(|(lit, _)| lit)
    }

    /// Makes them all, unless they suit these effects already. Returns whether it did.
    pub fn suit(
        &mut self,
        staging: &mut Staging,
        tiles: &Tiles,
        terrain: &Heightmap,
        effects: Effects,
    ) -> Result<bool> {
        let wanted @ [smooths, occludes] =
            [Effect::SmoothTerraces, Effect::SkyOcclusion].map(|effect| effects.has(effect));
        self.made.take_if(|(_, made_with)| *made_with != wanted);
        if self.made.is_some() {
            return Ok(false);
        }
        if terrain.is_streamed() {
            self.made = Some((LitSurface::new(terrain, smooths, 1), wanted));
            return Ok(false);
        }
        let (all, finest) = (terrain.region(), tiles.pyramid.levels()[0]);
        let lit = LitSurface::new(terrain, smooths, tiles.pyramid.levels().len());
        upload_slopes(staging, tiles, &self.slopes, (&lit, terrain), finest.region())?;
        let (sky, curvature) = (occludes.then(|| lit.sky_visibility(terrain, all)), lit.curvature(terrain, all));
        fill(staging, &self.light, finest.parts(finest.region()), |point| {
            let at = point.min(terrain.last());
            let sky = sky.as_ref().map_or(1.0, |sky| sky.at(at));
            [255, unsigned(sky), signed(curvature.at(at)), lit.smoothing(terrain, at)]
        })?;
        self.made = Some((lit, wanted));
        Ok(true)
    }

    /// Brings slopes and curvature up to date with changed heights, and returns the samples that this has reached.
    pub fn follow(
        &mut self,
        staging: &mut Staging,
        tiles: &Tiles,
        terrain: &Heightmap,
        changed: Region,
    ) -> Result<Region> {
        let Some((lit, _)) = &mut self.made else { return Ok(changed) };
        lit.follow(terrain, changed);
        upload_slopes(staging, tiles, &self.slopes, (lit, terrain), changed.grown(1, terrain.last()))?;
        let curvature = lit.curvature(terrain, changed);
        set_channel(staging, tiles, &self.light, (CURVATURE, curvature.region), |at| signed(curvature.at(at)))?;
        Ok(curvature.region)
    }

    /// Does the same for what reaches too far to follow every step of a stroke: smoothing, and the view of the sky.
    pub fn settle(
        &mut self,
        staging: &mut Staging,
        tiles: &Tiles,
        terrain: &Heightmap,
        mut changed: Region,
    ) -> Result<()> {
        self.made.take_if(|(lit, _)| !lit.suits(terrain));
        let Some((lit, _)) = &mut self.made else { return Ok(()) };
        if let Some(smoothed) = lit.smooth_again(terrain, changed) {
            set_channel(staging, tiles, &self.light, (SMOOTHING, smoothed), |at| lit.smoothing(terrain, at))?;
            self.follow(staging, tiles, terrain, smoothed)?;
            changed = changed.union(smoothed);
        }
        let Some((lit, [_, true])) = &self.made else { return Ok(()) };
        let sky = lit.sky_visibility(terrain, changed);
        set_channel(staging, tiles, &self.light, (SKY, sky.region), |at| unsigned(sky.at(at)))
    }

    pub fn descriptors<'a>(&'a self, tiles: &'a Tiles) -> [Descriptor<'a>; 2] {
        [&self.slopes, &self.light].map(|image| Descriptor::Texture(image, &tiles.linear))
    }
}

fn upload_slopes(
    staging: &mut Staging,
    tiles: &Tiles,
    slopes: &Image,
    (lit, terrain): (&LitSurface, &Heightmap),
    changed: Region,
) -> Result<()> {
    tiles.pyramid.reached_by(changed).try_for_each(|(level, points)| {
        fill(staging, slopes, level.parts(points), |point| slopes::texel(lit.slope(terrain, level.level, point)))
    })
}

fn set_channel(
    staging: &mut Staging,
    tiles: &Tiles,
    light: &Image,
    part @ (_, samples): (u32, Region),
    byte: impl Fn(UVec2) -> u8,
) -> Result<()> {
    staging.record(|recorder| {
        recorder.image_barrier(light, Use::ShaderRead, Use::ComputeWrite);
        tiles.filters.set_channel(recorder, tiles.array(light, 0), part, byte)?;
        tiles.filters.average(recorder, tiles.array(light, 0), samples)?;
        recorder.image_barrier(light, Use::ComputeWrite, Use::ShaderRead);
        Ok(())
    })
}
