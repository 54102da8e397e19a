//! All of a scene that shaders read: descriptor set 0, and the constants that say what is in it.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::dome::Dome;
use super::frame_uniforms::FrameUniforms;
use super::ground::GroundMaps;
use super::light_tiles::LightTiles;
use super::paint_tiles::PaintTiles;
use super::pipelines::{SHARED_SET, Variant};
use super::tiles::Tiles;
use crate::gpu::{Descriptor, Device, Recorder, Staging};
use crate::memory;
use crate::scene::{Drawing, Effect, Effects, Scene, View};
use crate::terrain::{Heightmap, PatchSize};

/// The process's memory for each sample of a terrain that is held whole: the filters that make its light.
const FILTER_BYTES: u64 = 16;
/// On a software device, each sample's part of the tiles of slopes and light is in the process's memory too.
const LIGHT_TILE_BYTES: u64 = 12;

pub(super) struct Maps {
    pub tiles: Tiles,
    pub light: LightTiles,
    pub paint: PaintTiles,
    pub ground: GroundMaps,
    pub dome: Dome,
    device: Arc<Device>,
}

impl Maps {
    pub fn upload(staging: &mut Staging, scene: &Scene) -> Result<Self> {
        let tiles = Tiles::upload(staging, scene)?;
        if scene.stream.is_none() {
            let is_software = staging.device().adapter().is_software();
            let sample_bytes = FILTER_BYTES + if is_software { LIGHT_TILE_BYTES } else { 0 };
            memory::check_available(sample_bytes * scene.terrain.size().as_u64vec2().element_product())
                .context("this terrain is too large to hold; give a --memory-budget to stream it")?;
        }
        let mut paint = PaintTiles::none(staging)?;
        if let Some(shares) = &scene.paint {
            paint.upload(staging, &tiles, shares, scene.terrain.region())?;
        }
        Ok(Self {
            light: LightTiles::new(staging, &tiles)?,
            ground: GroundMaps::upload(staging, &scene.ground, &scene.terrain)?,
            dome: Dome::new(staging, &scene.view.light)?,
            device: staging.device().clone(),
            tiles,
            paint,
        })
    }

    /// `is_cached` is whether this frame can go through the surface cache.
    pub fn variant(&self, terrain: &Heightmap, view: &View, patch_size: PatchSize, is_cached: bool) -> Variant {
        let Drawing { shading, wireframe, effects, msaa, anisotropy, .. } = view.drawing;
        let is_compiled = |&effect: &Effect| view.drawing.applies(effect) && effect != Effect::HorizonCulling;
        let effects: Effects = effects.iter().filter(is_compiled).collect();
        Variant {
            shading,
            wireframe,
            effects: effects.switched(&[Effect::SurfaceCache], is_cached),
            samples: msaa,
            taps: if anisotropy > 1 && self.device.limits().has_sound_anisotropy { 0 } else { anisotropy },
            patch_size,
            layer_count: self.ground.layer_count(),
            has_splat: self.ground.has_splat,
            has_noise: self.ground.has_noise,
            has_water: view.water_level(terrain).is_some(),
            cuts_voids: self.tiles.cuts_voids,
            has_paint: self.paint.exist,
            is_streamed: terrain.is_streamed(),
            is_under_water: view.eye_depth(terrain) > 0.0,
            has_image: self.ground.has_image(),
            image_hides_all: self.ground.image_hides_all && !self.paint.exist,
        }
    }

    /// Writes a frame's uniforms, and gives the whole set in the order of its bindings.
    pub fn descriptors(
        &mut self,
        recorder: &mut Recorder,
        view: &View,
        uniforms: FrameUniforms,
    ) -> Result<[Descriptor<'_>; SHARED_SET.len()]> {
        let frame = Descriptor::Uniform(recorder.write_discard(&[uniforms])?.untyped());
        let ([table, heights, voids], [slopes, light]) =
            (self.tiles.descriptors(), self.light.descriptors(&self.tiles));
        let [layers, albedo, finish, splat, noise, image] = self.ground.descriptors(&self.device, recorder, view)?;
        let (sky, paint, residency) =
            (self.dome.descriptor(), self.paint.descriptor(&self.tiles), self.tiles.residency());
        Ok([
            frame, table, heights, slopes, voids, light, layers, albedo, finish, splat, noise, sky, paint, residency,
            image,
        ])
    }
}
