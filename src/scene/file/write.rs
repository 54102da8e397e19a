//! The text of a saved scene. It leaves nothing for the next load to fit to heights that have been edited.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{RecoveryOf, SAVED_KEY, VERSION};
use crate::formats::Voids;
use crate::options::settings::{Settings, short, triple};
use crate::options::{Choice, Options};
use crate::output::in_real_folder;
use crate::scene::{Band, Cover, Layer, LayerOptions, Rule, RuleOptions, Scene, settings};

/// The files that a saved scene names.
pub(crate) struct SavedFiles {
    pub heights: PathBuf,
    pub voids: Option<PathBuf>,
    /// The texture, and the bands of it that are shown.
    pub texture: Option<(PathBuf, Option<[u32; 3]>)>,
    /// Each layer with the files that it is to be read from, and its paint.
    pub layers: Vec<(LayerOptions, Option<PathBuf>)>,
}

/// `target` is the real, absolute path that the text will have.
pub(crate) fn scene_text(
    scene: &Scene,
    files: &SavedFiles,
    recovery_of: Option<&RecoveryOf>,
    target: &Path,
) -> Result<String> {
    let relative = |path: &PathBuf| {
        path_text(path, target).with_context(|| format!("a scene cannot hold the path {}; rename it", path.display()))
    };
    let recovery = (Settings::default().some("of", recovery_of.map(|of| &*of.path)))
        .some("first-opened", recovery_of.filter(|of| of.first_path != of.path).map(|of| &*of.first_path))
        .some("checksum", recovery_of.and_then(|of| of.checksum));
    let terrain = (Settings::default().with("file", relative(&files.heights)?))
        .list("cell-size", scene.terrain.cell().to_array())
        .with("height-scale", 1)
        .some("void-mask", files.voids.as_ref().map(relative).transpose()?)
        .some("voids", (scene.voids != Voids::Auto).then(|| scene.voids.name()))
        .with("height-step", short(scene.terrain.step()))
        .with("curvature-scale", short(scene.terrain.curvature_scale()));

    let mut text = format!("version = {VERSION}\n# Saving replaces this file, comments and all.\n{SAVED_KEY} = true\n");
    text += &(recovery.to_table("[recovery]") + &terrain.to_table("[terrain]"));
    if let Some((path, bands)) = &files.texture {
        text += &Settings::default()
            .with("texture", relative(path)?)
            .some("bands", bands.map(Vec::from))
            .to_table("[surface]");
    }
    for (layer, (source, paint)) in scene.ground.layers.iter().zip(&files.layers) {
        text += &layer_text(layer, source, paint, relative)?;
    }
    text += &settings::camera(&scene.view).to_table("[camera]");
    text += &settings::light(&scene.view).to_table("[light]");
    Ok(text + &settings::drawing(scene, &scene.view).to_table("[drawing]"))
}

/// How the scene at `target` names a file. It cannot if the path is not UTF-8, or would be read back as another.
pub(crate) fn path_text(path: &Path, target: &Path) -> Option<String> {
    let (folder, path) = (target.parent()?, std::path::absolute(path).ok()?);
    // A link within the scene's folder stays in the path. So does a link in the last part of any other path, since a
    // material's name says where it belongs.
    let is_within = path.strip_prefix(folder).is_ok_and(|rest| !rest.iter().any(|part| part == ".."));
    let real = if is_within { path } else { in_real_folder(&path).unwrap_or(path) };
    let relative = Path::new(".").join(pathdiff::diff_paths(&real, folder).unwrap_or(real));
    let text = relative.to_str().filter(|text| !text.contains(char::is_control))?;
    let text = if cfg!(windows) { text.replace('\\', "/") } else { text.to_owned() };
    (!text.contains('\\')).then(|| text.strip_prefix("./").filter(|rest| !rest.is_empty()).unwrap_or(&text).to_owned())
}

fn layer_text(
    layer: &Layer,
    source: &LayerOptions,
    paint: &Option<PathBuf>,
    relative: impl Fn(&PathBuf) -> Result<String>,
) -> Result<String> {
    let maps = source.maps.iter().map(|(map, path)| (map.into(), Some(path)));
    let files = [("material", source.material.as_ref())]
        .into_iter()
        .chain(maps)
        .chain([("alpha", source.alpha.as_ref()), ("paint", paint.as_ref())]);
    let mut own = Settings::default().some("name", source.name.clone()).some("built-in", source.built_in.clone());
    for (key, path) in files {
        own = own.some(key, path.map(&relative).transpose()?);
    }
    if let Some(weights) = &source.splat {
        let keys = Settings::default().with("file", relative(&weights.map.file)?);
        own = own
            .with("splat", keys.with("channel", weights.map.channel.name()).with("group", weights.group).into_value());
    }
    own = own
        .with("tiling", layer.tiling)
        .with("variation", short(layer.variation))
        .some("tint", source.tint.map(|_| triple(layer.tint)));
    Ok(own.to_table("[[layer]]")
        + &match (layer.cover, source.rule.clone()) {
            (Cover::Rule(rule), Some(given)) => {
                RuleOptions { height_fade: Some(short(rule.height.fade)), ..given }.settings().to_table("[layer.rule]")
            }
            (Cover::Rule(rule), None) => fitted_rule(rule).to_table("[layer.fitted]"),
            _ => String::new(),
        })
}

fn fitted_rule(rule: Rule) -> Settings {
    let open = |end: f32| if end.abs() == Band::ALL.to { f64::INFINITY.copysign(end.into()) } else { short(end) };
    let band = |band: Band| [open(band.from), open(band.to), short(band.fade)];
    (Settings::default().list("height", band(rule.height)))
        .list("slope", band(rule.slope))
        .list("curvature", band(rule.curvature))
        .with("noise", short(rule.noise))
        .with("lean", triple(rule.bias))
}
