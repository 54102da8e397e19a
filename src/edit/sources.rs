//! The files that a document's layers were read from, and what a save does about each: name it, or copy it.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use image::codecs::png::PngEncoder;
use image::{ImageBuffer, Pixel, PixelWithColorType};

use super::map_store::MapStore;
use crate::formats::{cannot_read, extension, stamp};
use crate::scene::file::saved_maps::{self, MapKind};
use crate::scene::file::write::path_text;
use crate::scene::{GroundOptions, LayerOptions, LayerOrigin, Material, Scene};

pub(super) struct Sources {
    ground: GroundOptions,
    material_stamp: String,
    /// The files that each layer's material was read from.
    material_files: Vec<Vec<PathBuf>>,
    /// The splat and alpha maps, as they were read. Their files may be gone by the time of a save.
    weight_maps: HashMap<PathBuf, Vec<u8>>,
}

impl Sources {
    /// The stamp is from before the materials were read.
    pub fn new(ground: GroundOptions, material_stamp: String, scene: &Scene) -> Result<Self> {
        let (layers, mut weight_maps) = (scene.layer_origins.iter().map(|origin| &origin.options), HashMap::new());
        for path in layers.clone().flat_map(LayerOptions::weight_files) {
            if !weight_maps.contains_key(path) {
                weight_maps.insert(path.clone(), fs::read(path).with_context(|| cannot_read(path))?);
            }
        }
        let material_files = layers.map(|layer| layer.material_files().collect()).collect();
        Ok(Self { ground, material_stamp, material_files, weight_maps })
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
        let LayerOrigin { options, is_stand_in } = &scene.layer_origins[index];
        let cannot_be_named = options.material_paths().any(|path| path_text(path, target).is_none());
        // A map in another save's folder is that save's to remove.
        let may_not_last =
            self.material_files[index].iter().any(|file| !file.exists() || saved_maps::hash_in(file).is_some());
        let mut layer = options.clone();
        // A material that could not be read keeps its path, since its disk may only be unplugged.
        if cannot_be_named || (may_not_last && !is_stand_in) {
            layer = with_copied_material(layer, &scene.ground.layers[index].material, store)?;
        }
        for path in layer.alpha.iter_mut().chain(layer.splat.iter_mut().map(|weights| &mut weights.map.file)) {
            // Only TGA is known by its extension alone.
            let is_plain = |text: &String| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
            let extension = Some(extension(path)).filter(is_plain).unwrap_or("image".into());
            *path = store.put(MapKind::Splat, &extension, &self.weight_maps[path])?;
        }
        Ok(layer)
    }
}

/// Writes the material as it is in memory, and has the layer name those maps.
fn with_copied_material(layer: LayerOptions, material: &Material, store: &mut MapStore) -> Result<LayerOptions> {
    let Material { name, albedo, normal, roughness, specular, height } = material;
    // As DirectX has it, because a reader takes that key at its word, and guesses for the other.
    let mut normal = normal.clone();
    normal.iter_mut().flat_map(|map| map.pixels_mut()).for_each(|pixel| pixel[1] = !pixel[1]);
    let mut put = |bytes: Result<Vec<u8>>| store.put(MapKind::Material, "png", &bytes?);
    Ok(LayerOptions {
        name: Some(name.clone()),
        material: None,
        built_in: None,
        albedo: Some(put(png(albedo))?),
        normal: None,
        normal_directx: normal.as_ref().map(png).map(&mut put).transpose()?,
        roughness: roughness.as_ref().map(png).map(&mut put).transpose()?,
        specular: specular.as_ref().map(png).map(&mut put).transpose()?,
        height: height.as_ref().map(png).map(&mut put).transpose()?,
        ..layer
    })
}

pub(super) fn png<P: Pixel<Subpixel = u8> + PixelWithColorType>(image: &ImageBuffer<P, Vec<u8>>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    image.write_with_encoder(PngEncoder::new(&mut bytes))?;
    Ok(bytes)
}
