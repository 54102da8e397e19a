//! The files that a document's layers were read from, and what a save does about each: name it, or copy it.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use glam::{DVec2, UVec2};
use image::codecs::png::PngEncoder;
use image::{ImageBuffer, Pixel, PixelWithColorType};

use super::map_store::MapStore;
use crate::formats::{cannot_read, extension, image_outline, image_tiff, stamp};
use crate::scene::file::saved_maps::{self, MapKind};
use crate::scene::file::write::path_text;
use crate::scene::{
    Channel, DrapedImage, GroundOptions, LayerOptions, LayerOrigin, Material, MaterialMap, Scene, SceneOptions,
};
use crate::terrain::{Georeference, Heightmap};

pub(super) struct Sources {
    ground: GroundOptions,
    material_stamp: String,
    /// Whether the texture spans more than the terrain, which is cropped from a larger map. A save has no crop.
    is_texture_cropped: bool,
    /// The files that each layer's material was read from.
    material_files: Vec<Vec<PathBuf>>,
    /// The splat and alpha maps, as they were read. Their files may be gone by the time of a save.
    weight_maps: HashMap<PathBuf, Vec<u8>>,
}

impl Sources {
    /// The stamp is from before the materials were read.
    pub fn new(options: &SceneOptions, material_stamp: String, scene: &Scene) -> Result<Self> {
        let (ground, mut weight_maps) = (options.ground.clone(), HashMap::new());
        let as_read = scene.layer_origins.iter().filter(|origin| origin.kept_weights.is_none());
        for path in as_read.flat_map(|origin| origin.options.weight_files()) {
            if !weight_maps.contains_key(path) {
                weight_maps.insert(path.clone(), fs::read(path).with_context(|| cannot_read(path))?);
            }
        }
        let material_files = scene.layer_origins.iter().map(|it| it.options.material_files().collect()).collect();
        let is_placed = |path: &PathBuf| {
            image_outline(path).is_ok_and(|it| it.place.is_some()) && scene.terrain.georeference().is_some()
        };
        let is_texture_cropped = options.terrain.read.crop.is_some() && !ground.texture.as_ref().is_none_or(is_placed);
        Ok(Self { ground, material_stamp, is_texture_cropped, material_files, weight_maps })
    }

    /// Whether a material or the texture could not be read.
    pub fn has_stand_ins(&self, scene: &Scene) -> bool {
        scene.layer_origins.iter().any(|origin| origin.is_stand_in)
            || (self.ground.texture.is_some() && scene.ground.image.is_none())
    }

    /// The texture and its bands, as the scene at `target` is to name them. A copy, if one is needed, is put in `store`.
    pub fn saved_texture(
        &self,
        scene: &Scene,
        target: &Path,
        store: &mut MapStore,
    ) -> Result<Option<(PathBuf, Option<[u32; 3]>)>> {
        let Some(path) = &self.ground.texture else { return Ok(None) };
        let must_be_copied = self.is_texture_cropped || may_not_last(path) || path_text(path, target).is_none();
        // A texture that could not be read keeps its path, since its disk may only be unplugged.
        Ok(Some(match scene.ground.image.as_deref().filter(|_| must_be_copied) {
            Some(image) => (copy_texture(image, &scene.terrain, store)?, None),
            None => (path.clone(), self.ground.bands),
        }))
    }

    pub fn have_materials_changed(&self) -> bool {
        stamp(self.ground.material_files()) != self.material_stamp
    }

    /// A layer as the scene at `target` is to name it. Whatever must be copied for that is put in `store`.
    pub fn saved_layer(
        &self,
        scene: &Scene,
        index: usize,
        target: &Path,
        store: &mut MapStore,
    ) -> Result<LayerOptions> {
        let LayerOrigin { options, is_stand_in, kept_weights } = &scene.layer_origins[index];
        let cannot_be_named = options.material_paths().any(|path| path_text(path, target).is_none());
        let may_not_last = self.material_files[index].iter().any(|file| may_not_last(file));
        let mut layer = options.clone();
        // A material that could not be read keeps its path, since its disk may only be unplugged.
        if cannot_be_named || (may_not_last && !is_stand_in) {
            layer = with_copied_material(layer, &scene.ground.layers[index].material, store)?;
        }
        layer.splat.iter_mut().filter(|_| kept_weights.is_some()).for_each(|it| it.map.channel = Channel::Grey);
        for path in layer.alpha.iter_mut().chain(layer.splat.iter_mut().map(|weights| &mut weights.map.file)) {
            if let Some(weights) = kept_weights {
                *path = store.put(MapKind::Splat, "png", &png(weights)?)?;
                continue;
            }
            // Only TGA is known by its extension alone.
            let is_plain = |text: &String| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
            let extension = Some(extension(path)).filter(is_plain).unwrap_or("image".into());
            *path = store.put(MapKind::Splat, &extension, &self.weight_maps[path])?;
        }
        Ok(layer)
    }
}

/// A map in another save's folder is that save's to remove.
fn may_not_last(file: &Path) -> bool {
    !file.exists() || saved_maps::hash_in(file).is_some()
}

/// Writes the texture as it is in memory: as a plain PNG if it spans the terrain, and otherwise with its place.
fn copy_texture(image: &DrapedImage, terrain: &Heightmap, store: &mut MapStore) -> Result<PathBuf> {
    let Some(place) = terrain.georeference().filter(|_| !image.spans(terrain.size())) else {
        return store.put(MapKind::Material, "png", &png(&image.pixels)?);
    };
    let DVec2 { x, y } = image.extent / UVec2::from(image.pixels.dimensions()).as_dvec2();
    let place =
        Georeference { across: place.across * x, down: place.down * y, ..place.starting_at(image.corner + 0.5) };
    store.put(MapKind::Material, "tif", &image_tiff(&image.pixels, &place)?)
}

/// Writes the material as it is in memory, and has the layer name those maps.
fn with_copied_material(layer: LayerOptions, material: &Material, store: &mut MapStore) -> Result<LayerOptions> {
    let Material { name, albedo, normal, roughness, specular, height } = material;
    // As DirectX has it, because a reader takes that key at its word, and guesses for the other.
    let mut normal = normal.clone();
    normal.iter_mut().flat_map(|map| map.pixels_mut()).for_each(|pixel| pixel[1] = !pixel[1]);
    let mut maps = BTreeMap::new();
    for (kind, bytes) in [
        (MaterialMap::Albedo, Some(png(albedo))),
        (MaterialMap::NormalDirectx, normal.as_ref().map(png)),
        (MaterialMap::Roughness, roughness.as_ref().map(png)),
        (MaterialMap::Specular, specular.as_ref().map(png)),
        (MaterialMap::Height, height.as_ref().map(png)),
    ] {
        let Some(bytes) = bytes else { continue };
        maps.insert(kind, store.put(MapKind::Material, "png", &bytes?)?);
    }
    Ok(LayerOptions { name: Some(name.clone()), material: None, built_in: None, maps, ..layer })
}

pub(super) fn png<P: Pixel<Subpixel = u8> + PixelWithColorType>(image: &ImageBuffer<P, Vec<u8>>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    image.write_with_encoder(PngEncoder::new(&mut bytes))?;
    Ok(bytes)
}
