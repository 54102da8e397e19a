//! The terrain on the GPU: all of a scene that shaders read, which is descriptor set 0.

pub mod ground;
mod paint_tiles;
mod sky_lut;
pub mod tile_arrays;
pub mod tile_layout;

use anyhow::{Context, Result};

use super::frame::camera::FrameCamera;
use super::frame::uniforms::FrameUniforms;
use super::pipelines::variant::Contents;
use crate::constants::{self as binding, by_index};
use crate::gpu::vk::DescriptorType as Kind;
use crate::gpu::{Descriptor, DescriptorSet, Recorder, Staging};
use crate::memory;
use crate::scene::{Change, Scene, Shading, View};
use crate::terrain::{Needs, PatchSize, TerrainChange, TileStore};
use ground::GroundMaps;
use paint_tiles::PaintTiles;
use sky_lut::SkyLut;
use tile_arrays::{TileArrays, TileUpload};

/// The process's memory for each sample of a resident terrain: the filters that make its light.
const FILTER_BYTES: u64 = 16;
/// On a software device, each sample's part of the tiles of slopes and light is in the process's memory too.
const LIGHT_TILE_BYTES: u64 = 12;

/// The kinds of binding in descriptor set 0, for a compute pipeline that is to bind [`Frame::shared_set`](super::Frame).
pub const SHARED_SET: [Kind; 14] = {
    let mut kinds = [Kind::COMBINED_IMAGE_SAMPLER; 14];
    kinds[binding::FRAME_BINDING as usize] = Kind::UNIFORM_BUFFER;
    kinds[binding::TILES_BINDING as usize] = Kind::UNIFORM_BUFFER;
    kinds[binding::GROUND_BINDING as usize] = Kind::UNIFORM_BUFFER;
    kinds
};

pub(crate) struct GpuTerrain {
    /// Its log is where every change here is noted, for the caches to read.
    pub store: TileStore,
    pub tiles: TileArrays,
    pub paint: PaintTiles,
    pub ground: GroundMaps,
    pub sky: SkyLut,
    contents: Contents,
}

impl GpuTerrain {
    pub fn upload(staging: &mut Staging, scene: &Scene) -> Result<Self> {
        let (terrain, tiles) = (&scene.terrain, TileArrays::new(staging, scene)?);
        let contents = Contents::of(scene, tiles.layout);
        if terrain.stream().is_none() {
            let is_software = staging.device().adapter().is_software();
            let sample_bytes = FILTER_BYTES + if is_software { LIGHT_TILE_BYTES } else { 0 };
            memory::check_available(sample_bytes * terrain.size().as_u64vec2().element_product())
                .context("this terrain is too large to hold; give a --memory-budget to stream it")?;
        }
        let cut = if contents.cuts_voids { scene.voids.cut_kinds() } else { &[] };
        let store = TileStore::new(terrain.clone(), tiles.layout.slots, cut, &mut TileUpload(&tiles, staging))?;
        let mut paint = PaintTiles::none(staging)?;
        if let Some(weights) = &scene.paint {
            paint.upload(staging, &tiles, weights, terrain.region())?;
        }
        let ground = GroundMaps::upload(staging, &scene.ground, terrain)?;
        Ok(Self { sky: SkyLut::new(staging, &scene.view.light)?, store, tiles, paint, ground, contents })
    }

    pub fn contents(&self) -> Contents {
        let mut contents = self.contents;
        contents.has_paint = self.paint.exist();
        contents
    }

    /// Uploads what an edit of the scene reaches.
    pub fn follow(&mut self, staging: &mut Staging, scene: &Scene, change: Change) -> Result<()> {
        if change.heights.is_some() && self.store.terrain().stream().is_some() {
            // The edit has read the heights into memory, so from now on all tiles are pinned. Caches keep their place in the log.
            let streamed = std::mem::replace(self, Self::upload(staging, scene)?);
            self.store.changes = streamed.store.changes;
            self.store.changes.push(TerrainChange::AllLook);
            return Ok(());
        }
        self.store.edit(&scene.terrain, change.heights, change.is_final, &mut TileUpload(&self.tiles, staging))?;
        if let Some((changed, paint)) = change.paint.zip(scene.paint.as_ref()) {
            self.paint.upload(staging, &self.tiles, paint, changed)?;
            self.store.changes.push(TerrainChange::Look(changed, u32::MAX));
        }
        Ok(())
    }

    /// The tiles that a view reads.
    pub fn needs(&self, view: &View, camera: &FrameCamera, patch_size: PatchSize) -> Needs {
        let (terrain, reads_tiles) =
            (self.store.terrain(), view.drawing.shading != Shading::Flat || self.contents.cuts_voids);
        Needs {
            frustum: camera.frustum,
            culling: camera.culling,
            pixel_error: view.drawing.pixel_error,
            patch_size,
            landform: reads_tiles.then(|| view.drawing.landform()),
            water_level: view.water_level(terrain),
            sun: view.sun(terrain),
        }
    }

    /// Writes a frame's uniforms, and descriptor set 0.
    pub fn write_set(&self, recorder: &mut Recorder, view: &View, uniforms: FrameUniforms) -> Result<DescriptorSet> {
        use Descriptor::{Texture, Uniform};
        let Self { tiles, paint, ground, sky, .. } = self;
        let ([heights, slopes, light], (layer_sampler, image_sampler)) = (&tiles.planes, &ground.samplers);
        // Something must be bound, even where no shader reads it.
        let [normals, image] =
            [&ground.normal_roughness, &ground.image].map(|map| map.as_ref().unwrap_or(&ground.albedo));
        let descriptors = by_index([
            (binding::FRAME_BINDING, Uniform(recorder.write_discard(&[uniforms])?.untyped())),
            (binding::TILES_BINDING, Uniform(tiles.uniforms.slice().untyped())),
            (binding::GROUND_BINDING, Uniform(recorder.write_discard(&[ground.uniforms(view.camera.eye)])?.untyped())),
            (binding::HEIGHT_TILES_BINDING, Texture(heights, &tiles.nearest)),
            (binding::SLOPE_TILES_BINDING, Texture(slopes, &tiles.linear)),
            (binding::LIGHT_TILES_BINDING, Texture(light, &tiles.linear)),
            (binding::PAINT_TILES_BINDING, Texture(&paint.image, &tiles.linear)),
            (binding::RESIDENCY_BINDING, Texture(&tiles.residency, &tiles.nearest)),
            (binding::ALBEDO_MAPS_BINDING, Texture(&ground.albedo, layer_sampler)),
            (binding::NORMAL_ROUGHNESS_MAPS_BINDING, Texture(normals, layer_sampler)),
            (binding::SPLAT_MAPS_BINDING, Texture(&ground.splat, &tiles.linear)),
            (binding::NOISE_MAP_BINDING, Texture(&ground.noise, &ground.noise_sampler)),
            (binding::DRAPED_IMAGE_BINDING, Texture(image, image_sampler)),
            (binding::SKY_LUT_BINDING, Texture(&sky.image, &tiles.linear)),
        ]);
        Ok(recorder.write_descriptors(&descriptors)?)
    }
}
