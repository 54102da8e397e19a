//! Options turned back into text. A key in a scene file and its flag have one name, so one list serves both.

use glam::{DVec2, DVec3, UVec2, Vec3};
use toml::Value;

use crate::terrain::{PatchSize, Region};

#[derive(Default)]
pub(crate) struct Settings(Vec<(String, Value)>);

impl Settings {
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.push((key.replace('_', "-"), value.into()));
        self
    }

    pub fn some(self, key: &str, value: Option<impl Into<Value>>) -> Self {
        value.into_iter().fold(self, |settings, value| settings.with(key, value))
    }

    /// Left out if it is empty.
    pub fn list(self, key: &str, items: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        self.some(key, Some(items.into_iter().map(Into::into).collect::<Vec<Value>>()).filter(|list| !list.is_empty()))
    }

    pub fn to_table(&self, heading: &str) -> String {
        let lines: String = self.0.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
        if lines.is_empty() { lines } else { format!("\n{heading}\n{lines}") }
    }

    /// As an inline table.
    pub fn into_value(self) -> Value {
        Value::Table(self.0.into_iter().collect())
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
        let words = |(key, value): &(String, Value)| match value {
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

/// The value of an option, as it is written.
pub(crate) trait ToToml {
    fn to_toml(&self) -> Value;
}

macro_rules! written_as {
    ($($type:ty: $convert:expr,)*) => {$(
        impl ToToml for $type {
            fn to_toml(&self) -> Value {
                ($convert)(<$type>::clone(self)).into()
            }
        }
    )*};
}
written_as! {
    bool: Value::from,
    u32: Value::from,
    f64: Value::from,
    String: Value::from,
    DVec2: |pair: DVec2| pair.to_array().to_vec(),
    DVec3: |point: DVec3| point.to_array().to_vec(),
    Vec3: triple,
    UVec2: |size: UVec2| format!("{}x{}", size.x, size.y),
    PatchSize: PatchSize::get,
    Region: |crop: Region| [crop.first, crop.size()].map(|pair| pair.to_array()).concat(),
}
