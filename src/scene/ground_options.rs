//! What can be said about the ground, and the layers that come of it.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::builder::{PathBufValueParser, TypedValueParser};
use glam::Vec3;
use rayon::prelude::*;

use super::channel::{MapChannel, Picture};
use super::ground::{Cover, Ground, Layer, MAX_LAYERS, Mapping};
use super::layer::{LayerOptions, LayerOrigin};
use super::material::Material;
use super::rules::{self, Role};
use super::splat::{self, Splat};
use super::{built_in, material_files, noise_map, picture_limits, splat_order};
use crate::formats::read_picture;
use crate::terrain::Heightmap;
use crate::values;

/// Metres before a material repeats, unless it is built in or the user says. Rock is seen from further off.
const USUAL_TILING: f64 = 6.0;
const ROCK_TILING: f64 = 30.0;
/// The grey, in sRGB, that stands in for a material that cannot be read.
const STAND_IN_GREY: u8 = 128;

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

    /// Each layer's map of [`Paint`](super::Paint), if it has one.
    #[arg(skip)]
    pub paint: Vec<Option<MapChannel>>,

    /// The pictures that a scene file names and that do not exist. Each is an error only if it comes to be used.
    #[arg(skip)]
    pub missing: Vec<MissingFile>,

    /// Whether plain grey may stand in for a material or texture that cannot be read.
    #[arg(skip)]
    pub allows_stand_ins: bool,
}

/// A file that a scene names, and that does not exist.
#[derive(Clone, Debug)]
pub struct MissingFile {
    /// Where it was looked for.
    pub path: PathBuf,
    /// The error, with the scene's line.
    pub message: String,
}

impl GroundOptions {
    /// A texture and layers exclude each other, and splat maps here replace the others' alpha maps and rules.
    pub(super) fn or(mut self, mut others: Self) -> Self {
        if self.texture.is_some() {
            return self;
        }
        for layer in &mut others.layers {
            layer.tiling.take_if(|_| !self.tiling.is_empty());
            layer.alpha.take_if(|_| !self.splats.is_empty());
            layer.rule.take_if(|_| !self.splats.is_empty());
            layer.splat.take_if(|_| !self.splats.is_empty());
        }
        // New layers take the old ones' places in the splat maps, as they do in the paint.
        self.layers.iter_mut().zip(&others.layers).for_each(|(new, old)| new.splat = old.splat.clone());
        fn either<T>(first: Vec<T>, second: Vec<T>) -> Vec<T> {
            if first.is_empty() { second } else { first }
        }
        Self {
            texture: others.texture.filter(|_| self.layers.is_empty() && self.splats.is_empty()),
            layers: either(self.layers, others.layers),
            splats: either(self.splats, others.splats),
            tiling: either(self.tiling, others.tiling),
            paint: either(self.paint, others.paint),
            missing: others.missing,
            allows_stand_ins: self.allows_stand_ins,
        }
    }

    pub(crate) fn replaces_layers(&self) -> bool {
        self.texture.is_some() || !self.layers.is_empty() || !self.splats.is_empty()
    }

    pub(super) fn files(&self) -> impl Iterator<Item = PathBuf> {
        self.weight_files().chain(self.paint_files()).cloned().chain(self.material_files())
    }

    /// The splat and alpha maps.
    fn weight_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.splats.iter().chain(self.layers.iter().flat_map(LayerOptions::weight_files))
    }

    fn paint_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.paint.iter().flatten().map(|map| &map.file)
    }

    /// Fails for what can be told before any picture, or the terrain, is decoded: missing files, counts and sizes.
    pub(super) fn check_files(&self) -> Result<()> {
        let materials =
            || self.texture.as_deref().into_iter().chain(self.layers.iter().flat_map(LayerOptions::material_paths));
        let is_needed = |path: &Path| {
            self.weight_files().chain(self.paint_files()).any(|file| file == path)
                || (!self.allows_stand_ins && materials().any(|file| file == path))
        };
        if let Some(missing) = self.missing.iter().find(|missing| is_needed(&missing.path)) {
            bail!("{}", missing.message);
        }
        if let Some(texture) = &self.texture {
            return if self.allows_stand_ins { Ok(()) } else { picture_limits::check_texture(texture) };
        }
        let (layers, splats) = (self.layers_or_built_in().len(), self.splats.len());
        ensure!(layers <= MAX_LAYERS, "there are {layers} layers, and the limit is {MAX_LAYERS}");
        ensure!(
            splats <= MAX_LAYERS,
            "there are {splats} splat maps, and the limit is {MAX_LAYERS}, one for each layer"
        );
        let mut files: Vec<_> = self.weight_files().collect();
        files.sort();
        files.dedup();
        picture_limits::check_weights(&files, layers)
    }

    /// Those that a save names, and does not copy.
    pub(crate) fn material_files(&self) -> impl Iterator<Item = PathBuf> {
        self.texture.iter().cloned().chain(self.layers.iter().flat_map(LayerOptions::material_files))
    }

    fn layers_or_built_in(&self) -> Vec<LayerOptions> {
        let by_name =
            |material: &built_in::BuiltIn| LayerOptions { built_in: Some(material.name.into()), ..Default::default() };
        if self.layers.is_empty() { built_in::MATERIALS.iter().map(by_name).collect() } else { self.layers.clone() }
    }

    /// Reads the layers, and gives what each was made from too. [`Self::check_files`] must have passed.
    pub(super) fn resolve(
        &self,
        terrain: &Heightmap,
        water: Option<f64>,
        notes: &mut Vec<String>,
    ) -> Result<(Ground, Vec<LayerOrigin>)> {
        if let Some(path) = &self.texture {
            let options =
                LayerOptions { name: Some("texture".into()), albedo: Some(path.clone()), ..Default::default() };
            let picture = picture_limits::check_texture(path).and_then(|()| read_picture(path));
            let read = picture.map(|picture| Material::from_albedo("texture", material_files::into_srgb(picture)));
            let (material, is_stand_in) = self.or_stand_in(read, &options, notes)?;
            let layer = Layer::new(material, Mapping::Draped, Cover::Base);
            return Ok((Ground { layers: vec![layer], splat: None }, vec![LayerOrigin { options, is_stand_in }]));
        }
        let mut wanted = self.layers_or_built_in();
        let (count, tilings) = (wanted.len(), self.tiling.len());
        ensure!(
            tilings <= 1 || tilings == count,
            "the tiling has {tilings} values for {count} layers; give 1 or {count}"
        );

        let read = |layer: &LayerOptions| {
            let mut notes = Vec::new();
            self.or_stand_in(layer.read_material(&mut notes), layer, &mut notes).map(|material| (material, notes))
        };
        // Whoever draws them will want the noise too.
        let (read, _) = rayon::join(|| wanted.par_iter().map(read).collect::<Result<_>>(), || &*noise_map::NOISE_MAP);
        let ((materials, stand_ins), remarks): ((Vec<_>, Vec<_>), Vec<_>) = read?;
        notes.extend(remarks.concat());
        let roles: Vec<_> = materials.iter().map(rules::role).collect();
        let fitted = rules::fit(terrain, &rules::with_a_rock(roles.clone()), water.map(|level| level as f32));
        if wanted[0].places_itself() {
            notes.push("the first layer is the base, which lies everywhere, so its alpha or rule is not used".into());
            (wanted[0].alpha, wanted[0].rule) = (None, None);
        }
        let (covers, splat) = self.place(&mut wanted, fitted, terrain)?;

        // Layers that are left to fit themselves stand for nature. Whoever places them gets just what they gave.
        let are_wild = count > 1 && splat.is_none() && !wanted.iter().any(LayerOptions::places_itself);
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
        let ground = Ground { layers: layers.collect(), splat };
        let origin = |(options, is_stand_in)| LayerOrigin { options, is_stand_in };
        Ok((ground, wanted.into_iter().zip(stand_ins).map(origin).collect()))
    }

    /// The material that was read or else, if that is allowed, plain grey; and whether it is the grey.
    fn or_stand_in(
        &self,
        read: Result<Material>,
        layer: &LayerOptions,
        notes: &mut Vec<String>,
    ) -> Result<(Material, bool)> {
        match read {
            Err(error) if self.allows_stand_ins => {
                notes.push(format!("{error:#}; plain grey stands in for it, and a save still names it"));
                Ok((layer.plain_material(STAND_IN_GREY), true))
            }
            read => Ok((read?, false)),
        }
    }

    /// A layer's own alpha map or rule places it. Splat maps place the rest, or else rules that fit the terrain.
    /// Each layer that a splat map places gets its channel in `layers`.
    fn place(
        &self,
        layers: &mut [LayerOptions],
        fitted: Vec<Cover>,
        terrain: &Heightmap,
    ) -> Result<(Vec<Cover>, Option<Splat>)> {
        let mut covers = fitted;
        for (cover, layer) in covers.iter_mut().zip(&*layers).skip(1) {
            *cover = layer.fitted.map_or(*cover, Cover::Rule);
        }
        let own_files: Vec<_> = layers.iter().flat_map(|layer| &layer.splat).map(|it| it.map.file.clone()).collect();
        let pictures = Picture::read_all(self.splats.iter().chain(&own_files))?;
        if !self.splats.is_empty() {
            let count = layers.iter().take_while(|layer| !layer.places_itself()).count();
            let are_last = layers[count..].iter().all(LayerOptions::places_itself);
            ensure!(are_last, "the layers that the splat maps place must come before those with an alpha or a rule");
            let maps: Vec<_> = self.splats.iter().map(|file| (file, &pictures[file])).collect();
            layers
                .iter_mut()
                .zip(splat_order::assign(&maps, count)?)
                .for_each(|(layer, weights)| layer.splat = weights);
        }
        let channel = |MapChannel { file, channel }: &MapChannel| pictures[file].to_grey_image(*channel);
        let mut channels: Vec<_> = layers.par_iter().map(|layer| Some(channel(&layer.splat.as_ref()?.map))).collect();
        drop(pictures);
        for (index, layer) in layers.iter().enumerate().skip(1) {
            if let Some(path) = &layer.alpha {
                (covers[index], channels[index]) = (Cover::Over, Some(splat::read_alpha(path)?));
            } else if let Some(weights) = &layer.splat {
                let is_beside = layers[index - 1].splat.as_ref().is_some_and(|before| before.group == weights.group);
                covers[index] = if is_beside { Cover::Beside } else { Cover::Over };
            } else if let Some(rule) = layer.rule {
                covers[index] = Cover::Rule(rule.resolve(rules::relief(terrain)));
            }
        }
        let splat = channels.iter().any(Option::is_some).then(|| Splat::new(&channels, &covers, terrain.size()));
        Ok((covers, splat))
    }
}
