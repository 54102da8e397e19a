//! The text of a saved scene. It leaves nothing for the next load to fit to heights that have been edited.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::{SAVED_KEY, VERSION};
use crate::formats::Voids;
use crate::scene::settings::{self, Settings, name, short, triple};
use crate::scene::{Band, Cover, GroundOptions, Layer, LayerOptions, Mapping, Rule, RuleOptions, Scene};

/// The files that a save has written.
pub(crate) struct SavedMaps {
    pub heights: PathBuf,
    pub voids: Option<PathBuf>,
    pub paint: Vec<PathBuf>,
    /// Of the splat and alpha maps, by their first paths.
    pub copies: HashMap<PathBuf, PathBuf>,
}

/// `ground` is what the scene's layers were made from, and `folder` is where the text will lie.
pub(crate) fn scene_text(scene: &Scene, ground: &GroundOptions, maps: &SavedMaps, folder: &Path) -> Result<String> {
    let folder = Path::new(".").join(folder).canonicalize()?;
    let relative = |path: &PathBuf| {
        let path = std::path::absolute(maps.copies.get(path).unwrap_or(path))?;
        // Not through a link in its last part, since a material's name says where it belongs.
        let real =
            path.parent().and_then(|parent| Some(parent.canonicalize().ok()?.join(path.file_name()?))).unwrap_or(path);
        let relative = Path::new(".").join(pathdiff::diff_paths(&real, &folder).unwrap_or(real));
        let text =
            relative.to_str().with_context(|| format!("the path {} is not UTF-8; rename it", relative.display()))?;
        ensure!(cfg!(windows) || !text.contains('\\'), "the path {text} has a backslash; rename it");
        Ok(text.replace('\\', "/").trim_start_matches("./").to_owned())
    };
    let all = |paths: &[PathBuf]| paths.iter().map(relative).collect::<Result<Vec<_>>>();

    let terrain = (Settings::default().with("file", relative(&maps.heights)?))
        .list("cell-size", scene.terrain.cell().to_array())
        .with("height-scale", 1)
        .some("void-mask", maps.voids.as_ref().map(relative).transpose()?)
        .some("voids", (scene.voids != Voids::Fill).then(|| name(scene.voids)))
        .with("height-step", short(scene.terrain.step()))
        .with("curvature-scale", short(scene.terrain.curvature_scale()));
    let surface = (Settings::default().some("texture", ground.texture.as_ref().map(relative).transpose()?))
        .list("splat", all(&ground.splats)?)
        .list("paint", all(&maps.paint)?);

    let mut text = format!("version = {VERSION}\n# Saving replaces this file, comments and all.\n{SAVED_KEY} = true\n");
    text += &(terrain.to_table("[terrain]") + &surface.to_table("[surface]"));
    for (layer, source) in scene.ground.layers.iter().zip(ground.layers_or_built_in()) {
        text += &layer_text(layer, &source, relative)?;
    }
    text += &settings::camera(&scene.view).to_table("[camera]");
    text += &settings::light(&scene.view).to_table("[light]");
    Ok(text + &settings::drawing(scene, &scene.view).to_table("[drawing]"))
}

fn layer_text(layer: &Layer, source: &LayerOptions, relative: impl Fn(&PathBuf) -> Result<String>) -> Result<String> {
    let Mapping::Tiled(tiling) = layer.mapping else { return Ok(String::new()) };
    let files = [
        ("material", &source.material),
        ("albedo", &source.albedo),
        ("normal", &source.normal),
        ("normal-directx", &source.normal_directx),
        ("roughness", &source.roughness),
        ("specular", &source.specular),
        ("height", &source.height),
        ("alpha", &source.alpha),
    ];
    let mut own = Settings::default().some("built-in", source.built_in.clone());
    for (key, path) in files {
        own = own.some(key, path.as_ref().map(&relative).transpose()?);
    }
    own = own
        .with("tiling", tiling)
        .with("variation", short(layer.variation))
        .some("tint", source.tint.map(|_| triple(layer.tint)));
    Ok(own.to_table("[[layer]]")
        + &match (layer.cover, source.rule) {
            (Cover::Rule(rule), Some(given)) => given_rule(given, rule).to_table("[layer.rule]"),
            (Cover::Rule(rule), None) => fitted_rule(rule).to_table("[layer.fitted]"),
            _ => String::new(),
        })
}

fn given_rule(given: RuleOptions, resolved: Rule) -> Settings {
    (Settings::default().some("min-height", given.min_height))
        .some("max-height", given.max_height)
        .with("height-fade", short(resolved.height.fade))
        .some("min-slope", given.min_slope)
        .some("max-slope", given.max_slope)
        .some("slope-fade", given.slope_fade)
        .some("min-curvature", given.min_curvature)
        .some("max-curvature", given.max_curvature)
        .some("noise", given.noise)
}

fn fitted_rule(rule: Rule) -> Settings {
    let open = |end: f32| if end.abs() == Band::ALL.to { f64::INFINITY.copysign(end.into()) } else { short(end) };
    let band = |band: Band| [open(band.from), open(band.to), short(band.fade)];
    (Settings::default().list("height", band(rule.height)))
        .list("slope", band(rule.slope))
        .list("curvature", band(rule.curvature))
        .with("noise", short(rule.noise))
        .with("lean", triple(rule.lean))
}
