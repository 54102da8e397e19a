//! Where a document came from, so that it can tell what has changed since: on disk, or at the user's hand.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::formats::stamp;
use crate::scene::{Camera, DrawingOptions, Light, Scene, SceneOptions, View};

/// How a document's file is opened, and what that gave.
#[derive(Clone)]
pub(super) struct Origin {
    pub input: Option<PathBuf>,
    pub flags: SceneOptions,
    /// Of its files, from before they were read.
    pub stamp: String,
    pub view: View,
    pub tiling: Vec<f64>,
    drawing: DrawingOptions,
}

/// The flags over the input, and a text that changes when any of their files does, or when one that they lack appears.
pub(super) fn stamped_options(input: Option<&Path>, flags: &SceneOptions) -> (Result<SceneOptions>, String) {
    let own = stamp(input.map(Path::to_owned));
    let options = input.map_or(Ok(flags.clone()), |input| flags.clone().with_input(input));
    let named = options.as_ref().map_or_else(|error| format!("{error:#}"), |options| stamp(options.files()));
    (options, own + &named)
}

impl Origin {
    pub fn new(input: Option<&Path>, flags: SceneOptions, stamp: String, scene: &Scene) -> Self {
        let (input, drawing) = (input.map(Path::to_owned), scene.drawing_options.clone());
        Self { input, flags, stamp, view: scene.view, tiling: scene.ground.tiling(), drawing }
    }

    pub fn stamp_now(&self) -> String {
        stamped_options(self.input.as_deref(), &self.flags).1
    }

    /// Gives a scene that has been read anew what the user has set in the `old` one, unless the files have changed that too.
    ///
    /// `is_framed` is whether its camera only frames the terrain, and so moves with any change to the heights.
    pub fn carry_over(&self, old: &Scene, new: &mut Scene, is_framed: bool) {
        let (first, mine, view) = (&self.view, &old.view, &mut new.view);
        let place = |camera: &Camera| (camera.eye, camera.target);
        if place(&mine.camera) != place(&first.camera) && (is_framed || place(&view.camera) == place(&first.camera)) {
            (view.camera.eye, view.camera.target) = place(&mine.camera);
        }
        (view.size, view.frozen) = (mine.size, mine.frozen);
        view.water = merged(&first.water, &mine.water, &view.water);
        view.light = Light {
            azimuth: merged(&first.light.azimuth, &mine.light.azimuth, &view.light.azimuth),
            elevation: merged(&first.light.elevation, &mine.light.elevation, &view.light.elevation),
            exposure: merged(&first.light.exposure, &mine.light.exposure, &view.light.exposure),
            ..view.light
        };

        // Those that the window can set.
        let (first, mine, read) = (&self.drawing, &old.drawing_options, new.drawing_options.clone());
        new.drawing_options = DrawingOptions {
            path: merged(&first.path, &mine.path, &read.path),
            quality: merged(&first.quality, &mine.quality, &read.quality),
            pixel_error: merged(&first.pixel_error, &mine.pixel_error, &read.pixel_error),
            shading: merged(&first.shading, &mine.shading, &read.shading),
            wireframe: merged(&first.wireframe, &mine.wireframe, &read.wireframe),
            ..read
        };
        new.path = new.drawing_options.path_choice();
    }
}

fn merged<T: PartialEq + Clone>(first: &T, mine: &T, read: &T) -> T {
    if read == first { mine } else { read }.clone()
}
