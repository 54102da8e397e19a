//! A loaded scene, as the options that would give it again.

use super::{CameraOptions, DrawingOptions, LightOptions, Scene, Shading, TerrainOptions, View};
use crate::options::settings::{Settings, ToToml, short};
use crate::options::{Choice, Options};

pub(crate) fn terrain(TerrainOptions { read, grid, .. }: &TerrainOptions) -> Settings {
    read.settings().some("grid", grid.as_ref().map(ToToml::to_toml))
}

pub(crate) fn camera(&View { camera, size, .. }: &View) -> Settings {
    CameraOptions { eye: Some(camera.eye), target: Some(camera.target), fov: Some(camera.fov), size: Some(size) }
        .settings()
}

pub(crate) fn light(View { light, .. }: &View) -> Settings {
    let (sun, ambient) = (Some([light.azimuth, light.elevation].into()), light.ambient.map(|level| short(level.x)));
    LightOptions { sun, sun_color: light.sun_color, ambient, exposure: Some(light.exposure) }.settings()
}

/// What was left to the device stays so.
pub(crate) fn drawing(
    Scene { drawing_options: asked, path, .. }: &Scene,
    View { drawing, water, .. }: &View,
) -> Settings {
    let usual = DrawingOptions::default().path_choice();
    let options = DrawingOptions {
        path: (asked.path.is_some() || path.name != usual.name).then(|| path.name.clone()),
        wireframe: (asked.wireframe.is_some() || drawing.wireframe).then_some(drawing.wireframe),
        shading: (asked.shading.is_some() || drawing.shading != Shading::Full).then_some(drawing.shading),
        water: *water,
        ..asked.clone()
    };
    let [enable, disable] = [&asked.enable, &asked.disable].map(|effects| effects.iter().map(|effect| effect.name()));
    options.settings().list("enable", enable).list("disable", disable)
}
