//! What can be said about the ground, and the layers that come of it.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::builder::{PathBufValueParser, TypedValueParser};
use glam::Vec3;
use rayon::prelude::*;

use super::ground::{Cover, Ground, Layer, MAX_LAYERS, Mapping};
use super::layer::LayerOptions;
use super::material::Material;
use super::rules::{self, Role};
use super::splat::{self, Splat};
use super::{built_in, material_files, noise_map};
use crate::formats::read_picture;
use crate::terrain::Heightmap;
use crate::values;

/// Metres before a material repeats, unless it is built in or the user says. Rock is seen from further off.
const USUAL_TILING: f64 = 6.0;
const ROCK_TILING: f64 = 30.0;

/// What covers the terrain. Without these, built-in layers are placed by height and slope.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Surface")]
pub struct GroundOptions {
    /// One colour image to drape over the whole map, instead of layers
    #[arg(long, value_name = "FILE", conflicts_with_all = ["layers", "splats", "tiling"])]
    pub texture: Option<PathBuf>,

    /// A material folder, one albedo image, or a built-in name. Repeat it for up to 16 layers, which replace the built-in ones
    #[arg(long = "layer", value_name = "PATH", value_parser = PathBufValueParser::new().map(LayerOptions::from))]
    pub layers: Vec<LayerOptions>,

    /// A map of the layers' weights: one per channel or, if grey, the next layer's alpha. May be repeated
    #[arg(long = "splat", value_name = "FILE")]
    pub splats: Vec<PathBuf>,

    /// Metres that a material spans before it repeats: one value for all layers, or one each [default: by material]
    #[arg(long, value_name = "M[,M...]", value_delimiter = ',', value_parser = values::tiling)]
    #[arg(allow_hyphen_values = true)]
    pub tiling: Vec<f64>,

    /// The maps of a saved scene's [`Paint`](super::Paint).
    #[arg(skip)]
    pub paint: Vec<PathBuf>,
}

impl GroundOptions {
    /// A texture and layers exclude each other, and splat maps here replace the others' alpha maps and rules.
    pub(super) fn or(self, mut others: Self) -> Self {
        if self.texture.is_some() {
            return self;
        }
        for layer in &mut others.layers {
            layer.tiling.take_if(|_| !self.tiling.is_empty());
            layer.alpha.take_if(|_| !self.splats.is_empty());
            layer.rule.take_if(|_| !self.splats.is_empty());
        }
        fn either<T>(first: Vec<T>, second: Vec<T>) -> Vec<T> {
            if first.is_empty() { second } else { first }
        }
        Self {
            texture: others.texture.filter(|_| self.layers.is_empty() && self.splats.is_empty()),
            layers: either(self.layers, others.layers),
            splats: either(self.splats, others.splats),
            tiling: either(self.tiling, others.tiling),
            paint: either(self.paint, others.paint),
        }
    }

    pub(crate) fn replaces_layers(&self) -> bool {
        self.texture.is_some() || !self.layers.is_empty() || !self.splats.is_empty()
    }

    pub(super) fn files(&self) -> impl Iterator<Item = PathBuf> {
        let alphas = self.layers.iter().flat_map(|layer| &layer.alpha);
        self.splats.iter().chain(&self.paint).chain(alphas).cloned().chain(self.material_files())
    }

    /// Those that a save names, and does not copy.
    pub(crate) fn material_files(&self) -> impl Iterator<Item = PathBuf> {
        self.texture.iter().cloned().chain(self.layers.iter().flat_map(LayerOptions::material_files))
    }

    pub(super) fn layers_or_built_in(&self) -> Vec<LayerOptions> {
        let by_name =
            |material: &built_in::BuiltIn| LayerOptions { built_in: Some(material.name.into()), ..Default::default() };
        if self.layers.is_empty() { built_in::MATERIALS.iter().map(by_name).collect() } else { self.layers.clone() }
    }

    pub(super) fn resolve(&self, terrain: &Heightmap, water: Option<f64>, notes: &mut Vec<String>) -> Result<Ground> {
        if let Some(path) = &self.texture {
            let material = Material::from_albedo("texture", material_files::into_srgb(read_picture(path)?));
            let layer = Layer::new(material, Mapping::Draped, Cover::Base);
            return Ok(Ground { layers: vec![layer], splat: None });
        }
        let wanted = &self.layers_or_built_in();
        let (count, tilings) = (wanted.len(), self.tiling.len());
        ensure!(count <= MAX_LAYERS, "there are {count} layers, and the limit is {MAX_LAYERS}");
        ensure!(
            tilings <= 1 || tilings == count,
            "the tiling has {tilings} values for {count} layers; give 1 or {count}"
        );

        let read = |layer: &LayerOptions| {
            let mut notes = Vec::new();
            layer.read_material(&mut notes).map(|material| (material, notes))
        };
        // Whoever draws them will want the noise too.
        let (read, _) = rayon::join(|| wanted.par_iter().map(read).collect::<Result<_>>(), || &*noise_map::NOISE_MAP);
        let (materials, remarks): (Vec<_>, Vec<_>) = read?;
        notes.extend(remarks.concat());
        let roles: Vec<_> = materials.iter().map(rules::role).collect();
        let fitted = rules::fit(terrain, &rules::with_a_rock(roles.clone()), water.map(|level| level as f32));
        let (covers, splat) = self.place(wanted, fitted, terrain)?;

        // Layers that are left to fit themselves stand for nature. Whoever places them gets just what they gave.
        let are_wild = count > 1 && self.splats.is_empty() && !wanted.iter().any(LayerOptions::places_itself);
        // On a small map, as on a model, all detail is smaller.
        let shrinking = (terrain.extent().max_element() / 2000.0).sqrt().min(1.0);
        let layers = materials.into_iter().enumerate().map(|(index, material)| {
            let (wanted, role) = (&wanted[index], roles[index]);
            let own_tiling =
                wanted.built_in.as_ref().and_then(|name| built_in::find(name).ok()).map(|built_in| built_in.tiling);
            let usual_tiling =
                shrinking * own_tiling.unwrap_or(if role == Role::Rock { ROCK_TILING } else { USUAL_TILING });
            let metres = wanted.tiling.or(self.tiling.get(index % tilings.max(1)).copied()).unwrap_or(usual_tiling);
            let usual_variation = if !are_wild && own_tiling.is_none() {
                0.0
            } else if role == Role::Snow {
                0.15
            } else {
                1.0
            };
            Layer {
                tint: wanted.tint.unwrap_or(Vec3::ONE),
                variation: wanted.variation.unwrap_or(usual_variation) as f32,
                ruggedness: role.ruggedness(),
                ..Layer::new(material, Mapping::Tiled(metres), covers[index])
            }
        });
        Ok(Ground { layers: layers.collect(), splat })
    }

    /// A layer's own alpha map or rule places it. Splat maps place the rest, or else rules that fit the terrain.
    fn place(
        &self,
        layers: &[LayerOptions],
        fitted: Vec<Cover>,
        terrain: &Heightmap,
    ) -> Result<(Vec<Cover>, Option<Splat>)> {
        let (mut covers, mut channels) = (fitted, Vec::new());
        for (cover, layer) in covers.iter_mut().zip(layers).skip(1) {
            *cover = layer.fitted.map_or(*cover, Cover::Rule);
        }
        if !self.splats.is_empty() {
            let count = layers.iter().take_while(|layer| !layer.places_itself()).count();
            let are_last = layers[count..].iter().all(LayerOptions::places_itself);
            ensure!(are_last, "the layers that the splat maps place must come before those with an alpha or a rule");
            let splat_covers;
            (splat_covers, channels) = splat::read_weights(&self.splats, count)?.into_iter().unzip::<_, _, Vec<_>, _>();
            covers[..count].copy_from_slice(&splat_covers);
        }
        channels.resize(layers.len(), None);
        for (index, layer) in layers.iter().enumerate().skip(1) {
            if let Some(path) = &layer.alpha {
                (covers[index], channels[index]) = (Cover::Over, Some(splat::read_alpha(path)?));
            } else if let Some(rule) = layer.rule {
                covers[index] = Cover::Rule(rule.resolve(rules::relief(terrain)));
            }
        }
        let splat = channels.iter().any(Option::is_some).then(|| Splat::new(&channels, &covers, terrain.size()));
        Ok((covers, splat))
    }
}
