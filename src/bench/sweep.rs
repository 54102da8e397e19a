//! Sweeps: the same benchmark at several values of one setting.

use anyhow::{Result, bail, ensure};
use glam::UVec2;

use crate::options::{choose, values};
use crate::scene::{Scene, Shading};
use crate::terrain::PatchSize;

/// A setting's values, each with the name of its case.
#[derive(Clone, Debug)]
pub struct Sweep(pub(super) Vec<(String, Setting)>);

#[derive(Clone, Copy, Debug)]
pub(super) enum Setting {
    PatchSize(PatchSize),
    PixelError(f64),
    Size(UVec2),
    Shading(Shading),
}

impl Sweep {
    /// From `NAME=A,B,...`, or from a name alone, which has usual values.
    pub fn parse(text: &str) -> Result<Self> {
        let (name, given) = text.split_once('=').map_or((text, None), |(name, given)| (name, Some(given)));
        let (name, usual, parse): (_, _, fn(&str) -> Result<Setting>) = match name.replace('_', "-").as_str() {
            "patch-size" => ("patch-size", "2,8,32", |text| values::patch_size(text).map(Setting::PatchSize)),
            "pixel-error" => ("pixel-error", "1,2,8", |text| values::not_negative(text).map(Setting::PixelError)),
            "size" | "resolution" => {
                ("size", "320x180,1280x720,1920x1080", |text| values::size(text).map(Setting::Size))
            }
            "shading" => ("shading", "flat,full", |text| choose(text).map(Setting::Shading)),
            _ => bail!("expected patch-size, pixel-error, size or shading"),
        };
        let mut cases = Vec::new();
        for value in given.unwrap_or(usual).split(',').map(str::trim) {
            let case = format!("{name} {value}");
            ensure!(cases.iter().all(|(other, _)| *other != case), "{value} is given twice");
            cases.push((case, parse(value)?));
        }
        Ok(Self(cases))
    }
}

impl Setting {
    pub(super) fn apply(self, scene: &mut Scene) {
        match self {
            Self::PatchSize(size) => scene.path.patch_size = size,
            Self::PixelError(pixels) => scene.view.drawing.pixel_error = pixels,
            Self::Size(size) => scene.view.size = size,
            Self::Shading(shading) => scene.view.drawing.shading = shading,
        }
    }
}
