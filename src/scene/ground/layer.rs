//! What can be said about one layer, and the material that comes of it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use glam::Vec3;
use image::{GrayImage, Rgb, RgbImage};

use crate::options::{options, values};
use crate::scene::built_in;
use crate::scene::ground::rules::{Band, HEIGHT_FADE, Rule};
use crate::scene::ground::splat::SplatWeights;
use crate::scene::materials::material::Material;
use crate::scene::materials::material_files::{self, MaterialMap};

/// One layer. `--layer` gives only its `material`; a scene file can give the rest.
#[derive(Clone, Debug, Default)]
pub struct LayerOptions {
    /// Its name in messages, and the hint to where it belongs, in place of the material's.
    pub name: Option<String>,
    /// A folder of maps, or one albedo image.
    pub material: Option<PathBuf>,
    /// The name of a built-in material.
    pub built_in: Option<String>,
    /// Maps that replace the material's own.
    pub maps: BTreeMap<MaterialMap, PathBuf>,
    /// How much its colour and bumps vary across the map; 1 is as for natural ground.
    pub variation: Option<f64>,
    /// Metres that the material spans before it repeats.
    pub tiling: Option<f64>,
    /// A linear colour that multiplies the albedo.
    pub tint: Option<Vec3>,
    /// A grey map that lays it over the layers before it.
    pub alpha: Option<PathBuf>,
    /// A rule that lays it over the layers before it, in place of an alpha map.
    pub rule: Option<RuleOptions>,
    /// A channel of a splat map that places it, in place of an alpha map or a rule.
    pub splat: Option<SplatWeights>,
    /// For a layer that nothing else places: the rule that was fitted to the terrain before it was edited.
    pub fitted: Option<Rule>,
}

/// What a layer of a loaded scene was made from.
#[derive(Clone, Debug)]
pub struct LayerOrigin {
    /// With the channel of the splat maps that fell to it.
    pub options: LayerOptions,
    /// Its material could not be read, and plain grey stands in for it.
    pub is_stand_in: bool,
    /// Its splat channel or alpha map as it spans the terrain, if a copy of that one file would not give the same.
    pub kept_weights: Option<Arc<GrayImage>>,
}

options! {
    /// A [`Rule`], in metres and degrees. An end that is left out is open.
    pub struct RuleOptions {
        /// The lowest ground that it covers.
        min_height: f64, values::number;
        /// The highest ground that it covers.
        max_height: f64, values::number;
        /// The metres over which it fades at those two heights.
        height_fade: f64, values::not_negative;
        /// The gentlest slope that it covers.
        min_slope: f64, values::within(0.0..=90.0);
        /// The steepest slope that it covers.
        max_slope: f64, values::within(0.0..=90.0);
        /// The degrees over which it fades at those two slopes.
        slope_fade: f64, values::within(0.0..=90.0);
        /// The least [curvature](Rule::curvature) that it covers.
        min_curvature: f64, values::within(-1.0..=1.0);
        /// The greatest curvature that it covers.
        max_curvature: f64, values::within(-1.0..=1.0);
        /// See [`Rule::noise`].
        noise: f64, values::within(0.0..=100.0);
    }
}

/// A material's path or, where nothing has that path, a built-in material's name.
impl From<PathBuf> for LayerOptions {
    fn from(material: PathBuf) -> Self {
        match material.to_str().filter(|name| !material.exists() && built_in::find(name).is_ok()) {
            Some(name) => Self { built_in: Some(name.to_owned()), ..Self::default() },
            None => Self { material: Some(material), ..Self::default() },
        }
    }
}

impl LayerOptions {
    pub(in crate::scene) fn places_itself(&self) -> bool {
        self.alpha.is_some() || self.rule.is_some()
    }

    /// Its alpha map or its splat map.
    pub(crate) fn weight_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.alpha.iter().chain(self.splat.iter().map(|weights| &weights.map.file))
    }

    /// The folder and the maps that it names for its material.
    pub(crate) fn material_paths(&self) -> impl Iterator<Item = &Path> {
        self.material.iter().chain(self.maps.values()).map(PathBuf::as_path)
    }

    /// The files that its material is read from.
    pub(crate) fn material_files(&self) -> impl Iterator<Item = PathBuf> {
        let in_material =
            self.material.iter().flat_map(|path| material_files::find_maps(path, &mut Vec::new()).unwrap_or_default());
        self.maps.values().cloned().chain(in_material.map(|(_, path)| path))
    }

    pub(in crate::scene) fn read_material(&self, notes: &mut Vec<String>) -> Result<Material> {
        let mut material = match &self.built_in {
            Some(name) => built_in::find(name)?.material()?,
            None => self.plain_material(255),
        };
        material.name = self.material_name();
        let found = self.material.as_deref().map(|path| material_files::find_maps(path, notes)).transpose()?;
        for (kind, path) in found.into_iter().flatten().chain(self.maps.clone()) {
            material_files::read_map(&mut material, kind, &path, notes)?;
            // At once, so that only one map at a time has its full size.
            material.limit_size(notes);
        }
        notes.dedup();
        Ok(material)
    }

    /// One shade of grey, under its material's name.
    pub(in crate::scene) fn plain_material(&self, grey: u8) -> Material {
        Material::from_albedo(&self.material_name(), RgbImage::from_pixel(1, 1, Rgb([grey; 3])))
    }

    fn material_name(&self) -> String {
        let built_in = self.built_in.as_ref().and_then(|name| Some(built_in::find(name).ok()?.name.to_owned()));
        let of_file =
            || self.material.as_ref().or(self.maps.get(&MaterialMap::Albedo)).map(|path| material_files::name_of(path));
        self.name.clone().or(built_in).or_else(of_file).unwrap_or_default()
    }
}

impl RuleOptions {
    /// `relief` is the terrain's, which sets how softly heights fade.
    pub(in crate::scene) fn resolve(&self, relief: f32) -> Rule {
        let band = |from: Option<f64>, to: Option<f64>, fade: Option<f64>, usual_fade: f32| Band {
            from: from.map_or(Band::ALL.from, |from| from as f32),
            to: to.map_or(Band::ALL.to, |to| to as f32),
            fade: fade.map_or(usual_fade, |fade| fade as f32).max(1e-6),
        };
        // No ground lies beyond 0° or 90°, so a layer that reaches them must not fade there.
        let (min_slope, max_slope) =
            (self.min_slope.filter(|&slope| slope > 0.0), self.max_slope.filter(|&slope| slope < 90.0));
        Rule {
            height: band(self.min_height, self.max_height, self.height_fade, relief * HEIGHT_FADE),
            slope: band(min_slope, max_slope, self.slope_fade, 4.0),
            curvature: band(self.min_curvature, self.max_curvature, None, 0.15),
            noise: self.noise.unwrap_or(0.0) as f32,
            ..Rule::ALL
        }
    }
}
