//! What can be said about the ground, and the layers that come of it.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
#[cfg(feature = "cli")]
use clap::builder::{PathBufValueParser, TypedValueParser};
use glam::Vec3;
use rayon::prelude::*;

use crate::options::values;
use crate::scene::built_in;
use crate::scene::ground::channel::MapChannel;
use crate::scene::ground::layer::{LayerOptions, LayerOrigin};
use crate::scene::ground::rules::{self, Role};
use crate::scene::ground::{Ground, Layer, MAX_LAYERS, placement};
use crate::scene::imagery::{DrapedImage, Footprint};
use crate::scene::materials::{noise_map, picture_limits};

/// Metres before a material repeats, unless it is built in or the user says. Rock is seen from further off.
const USUAL_TILING: f64 = 6.0;
const ROCK_TILING: f64 = 30.0;
/// The grey, in sRGB, that stands in for a material that cannot be read.
const STAND_IN_GREY: u8 = 128;

/// What covers the terrain. Without these, built-in layers are placed by height and slope.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Surface"))]
pub struct GroundOptions {
    /// A colour image to drape over the layers. A georeferenced one lies where it belongs, and any other spans the map
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub texture: Option<PathBuf>,

    /// The texture's bands that are shown as red, green and blue, counted from 1 [default: its own colours]
    #[cfg_attr(feature = "cli", arg(long, value_name = "R,G,B", value_parser = values::bands, allow_hyphen_values = true))]
    pub bands: Option<[u32; 3]>,

    /// A material folder, one albedo image, or a built-in name. Repeat it for up to 16 layers, which replace the built-in ones
    #[cfg_attr(feature = "cli", arg(long = "layer", value_name = "PATH", value_parser = PathBufValueParser::new().map(LayerOptions::from)))]
    pub layers: Vec<LayerOptions>,

    /// A map of the layers' weights: one per channel or, if grey, the next layer's alpha. May be repeated
    #[cfg_attr(feature = "cli", arg(long = "splat", value_name = "FILE"))]
    pub splats: Vec<PathBuf>,

    /// Metres that a material spans before it repeats: one value for all layers, or one each [default: by material]
    #[cfg_attr(feature = "cli", arg(long, value_name = "M[,M...]", value_delimiter = ',', value_parser = values::tiling))]
    #[cfg_attr(feature = "cli", arg(allow_hyphen_values = true))]
    pub tiling: Vec<f64>,

    /// Each layer's map of [`Paint`](crate::scene::Paint), if it has one.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub paint: Vec<Option<MapChannel>>,

    /// The pictures that a scene file names and that do not exist. Each is an error only if it comes to be used.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub missing: Vec<MissingFile>,

    /// Whether plain grey may stand in for a material that cannot be read, and the layers for a texture.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub allows_stand_ins: bool,

    /// Whether its texture and splat maps are those of a saved scene, which opens even if they miss the terrain.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub is_as_saved: bool,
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
    /// Layers or splat maps here replace the others' texture, which would hide them. Splat maps also replace the others'
    /// alpha maps and rules.
    pub(in crate::scene) fn or(mut self, mut others: Self) -> Self {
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
            is_as_saved: others.is_as_saved && !self.has_images(),
            bands: self.bands.or(others.bands.filter(|_| !self.replaces_layers())),
            texture: self.texture.or(others.texture.filter(|_| self.layers.is_empty() && self.splats.is_empty())),
            layers: either(self.layers, others.layers),
            splats: either(self.splats, others.splats),
            tiling: either(self.tiling, others.tiling),
            paint: either(self.paint, others.paint),
            missing: others.missing,
            allows_stand_ins: self.allows_stand_ins,
        }
    }

    pub(crate) fn replaces_layers(&self) -> bool {
        self.texture.is_some() || self.bands.is_some() || !self.layers.is_empty() || !self.splats.is_empty()
    }

    /// Whether there is a texture, a splat map or an alpha map.
    pub(in crate::scene) fn has_images(&self) -> bool {
        self.texture.is_some() || self.weight_files().next().is_some()
    }

    pub(in crate::scene) fn files(&self) -> impl Iterator<Item = PathBuf> {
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
    pub(in crate::scene) fn check_files(&self) -> Result<()> {
        let materials =
            || self.texture.as_deref().into_iter().chain(self.layers.iter().flat_map(LayerOptions::material_paths));
        let is_needed = |path: &Path| {
            self.weight_files().chain(self.paint_files()).any(|file| file == path)
                || (!self.allows_stand_ins && materials().any(|file| file == path))
        };
        if let Some(missing) = self.missing.iter().find(|missing| is_needed(&missing.path)) {
            bail!("{}", missing.message);
        }
        ensure!(
            self.bands.is_none() || self.texture.is_some(),
            "--bands chooses the bands of a --texture, and there is none"
        );
        self.texture
            .iter()
            .filter(|_| !self.allows_stand_ins)
            .try_for_each(|path| picture_limits::check_texture(path))?;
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

    /// The files of the texture and the materials, which a save names and does not copy.
    pub(crate) fn material_files(&self) -> impl Iterator<Item = PathBuf> {
        self.texture.iter().cloned().chain(self.layers.iter().flat_map(LayerOptions::material_files))
    }

    fn layers_or_built_in(&self) -> Vec<LayerOptions> {
        let by_name =
            |material: &built_in::BuiltIn| LayerOptions { built_in: Some(material.name.into()), ..Default::default() };
        if self.layers.is_empty() { built_in::MATERIALS.iter().map(by_name).collect() } else { self.layers.clone() }
    }

    /// Reads the layers, and gives what each was made from too. [`Self::check_files`] must have passed.
    pub(in crate::scene) fn resolve(
        &self,
        footprint: &Footprint,
        water: Option<f64>,
        notes: &mut Vec<String>,
    ) -> Result<(Ground, Vec<LayerOrigin>)> {
        let read_texture = |path: &PathBuf| DrapedImage::read(path, self.bands, footprint, notes);
        let image = self.texture.as_ref().map(read_texture).transpose();
        let image = self.or_stand_in(image, "the layers show instead", notes)?.flatten();
        let terrain = footprint.terrain;
        let mut wanted = self.layers_or_built_in();
        let (count, tilings) = (wanted.len(), self.tiling.len());
        ensure!(
            tilings <= 1 || tilings == count,
            "the tiling has {tilings} values for {count} layers; give 1 or {count}"
        );

        let read = |layer: &LayerOptions| {
            let mut notes = Vec::new();
            let read = self.or_stand_in(layer.read_material(&mut notes), "plain grey stands in for it", &mut notes)?;
            Ok((read.map_or_else(|| (layer.plain_material(STAND_IN_GREY), true), |material| (material, false)), notes))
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
        let placement::Placed { covers, splat, kept } =
            placement::place(&mut wanted, &self.splats, fitted, footprint, notes)?;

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
                ..Layer::new(material, metres, covers[index])
            }
        });
        let ground = Ground { layers: layers.collect(), splat, image: image.map(Into::into) };
        let origin = |((options, is_stand_in), kept_weights)| LayerOrigin { options, is_stand_in, kept_weights };
        Ok((ground, wanted.into_iter().zip(stand_ins).zip(kept).map(origin).collect()))
    }

    /// What was read or else, if that is allowed, `None` and a note that says what is shown `instead`.
    fn or_stand_in<T>(&self, read: Result<T>, instead: &str, notes: &mut Vec<String>) -> Result<Option<T>> {
        match read {
            Err(error) if self.allows_stand_ins => {
                notes.push(format!("{error:#}; {instead}, and a save still names it"));
                Ok(None)
            }
            read => read.map(Some),
        }
    }
}
