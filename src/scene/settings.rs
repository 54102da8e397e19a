//! Options turned back into text. A key in a scene file and its flag have one name, so one list serves both.

use clap::ValueEnum;
use glam::{DVec2, UVec2, Vec3};
use toml::Value;

use super::{DrawingOptions, Scene, Shading, TerrainOptions, View};
use crate::formats::Nodata;

#[derive(Default)]
pub(crate) struct Settings(Vec<(&'static str, Value)>);

impl Settings {
    pub fn with(mut self, key: &'static str, value: impl Into<Value>) -> Self {
        self.0.push((key, value.into()));
        self
    }

    pub fn some(self, key: &'static str, value: Option<impl Into<Value>>) -> Self {
        value.into_iter().fold(self, |settings, value| settings.with(key, value))
    }

    /// Left out if it is empty.
    pub fn list(self, key: &'static str, items: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        self.some(key, Some(items.into_iter().map(Into::into).collect::<Vec<Value>>()).filter(|list| !list.is_empty()))
    }

    pub fn to_table(&self, heading: &str) -> String {
        let lines: String = self.0.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
        if lines.is_empty() { lines } else { format!("\n{heading}\n{lines}") }
    }

    /// As an inline table.
    pub fn into_value(self) -> Value {
        Value::Table(self.0.into_iter().map(|(key, value)| (key.to_owned(), value)).collect())
    }

    pub fn to_flags(&self) -> Vec<String> {
        fn text(value: &Value) -> String {
            match value {
                Value::String(text) => text.clone(),
                Value::Float(number) => number.to_string(),
                Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(","),
                other => other.to_string(),
            }
        }
        let words = |(key, value): &(&str, Value)| match value {
            Value::Boolean(is_on) => vec![format!("--{key}={is_on}")],
            _ => vec![format!("--{key}"), text(value)],
        };
        self.0.iter().flat_map(words).collect()
    }
}

/// The shortest decimal that reads back as the same `f32`.
pub(crate) fn short(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

pub(crate) fn triple(numbers: Vec3) -> Vec<f64> {
    numbers.to_array().map(short).into()
}

pub(crate) fn name(choice: impl ValueEnum) -> String {
    choice.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

fn size(size: UVec2) -> String {
    format!("{}x{}", size.x, size.y)
}

fn nodata(nodata: Nodata) -> Value {
    match nodata {
        Nodata::None => "none".into(),
        Nodata::Value(value) => value.into(),
    }
}

pub(crate) fn terrain(TerrainOptions { read, grid, .. }: &TerrainOptions) -> Settings {
    let pair = |pair: DVec2| pair.to_array().to_vec();
    (Settings::default().some("grid", grid.map(size)))
        .some("cell-size", read.cell_size.map(pair))
        .some("height-scale", read.height_scale)
        .some("height-offset", read.height_offset)
        .some("height-range", read.height_range.map(pair))
        .some("exaggeration", read.exaggeration)
        .some("raw-size", read.raw_size.map(size))
        .some("raw-type", read.raw_type.map(name))
        .some("byte-order", read.byte_order.map(name))
        .some("encoding", read.encoding.map(name))
        .some("nodata", read.nodata.map(nodata))
        .some("voids", read.voids.map(name))
        .some("flip-rows", read.flip_rows)
        .some("crop", read.crop.map(|crop| [crop.first, crop.size()].map(|pair| pair.to_array()).concat()))
}

pub(crate) fn camera(view: &View) -> Settings {
    (Settings::default().list("eye", view.camera.eye.to_array()))
        .list("target", view.camera.target.to_array())
        .with("fov", view.camera.fov)
        .with("size", size(view.size))
}

pub(crate) fn light(View { light, .. }: &View) -> Settings {
    (Settings::default().list("sun", [light.azimuth, light.elevation]))
        .some("sun-color", light.sun_color.map(triple))
        .some("ambient", light.ambient.map(|level| short(level.x)))
        .with("exposure", light.exposure)
}

/// What was left to the device stays so.
pub(crate) fn drawing(
    Scene { drawing_options: asked, path, .. }: &Scene,
    View { drawing, water, .. }: &View,
) -> Settings {
    let usual = DrawingOptions::default().path_choice();
    (Settings::default().some("path", (asked.path.is_some() || path.name != usual.name).then_some(&*path.name)))
        .some("pixel-error", asked.pixel_error)
        .some("patch-size", asked.patch_size.map(|size| size.get()))
        .some("vertex-memory", asked.vertex_memory.map(name))
        .some("wireframe", (asked.wireframe.is_some() || drawing.wireframe).then_some(drawing.wireframe))
        .some("shading", (asked.shading.is_some() || drawing.shading != Shading::Full).then(|| name(drawing.shading)))
        .some("quality", asked.quality.map(name))
        .list("enable", asked.enable.iter().copied().map(name))
        .list("disable", asked.disable.iter().copied().map(name))
        .some("msaa", asked.msaa)
        .some("anisotropy", asked.anisotropy)
        .some("water", *water)
}
