//! The arguments that describe a scene, for every command that draws one.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::cli::bad_usage;
use crate::edit::Document;
use crate::output::{Outputs, note, resolve};
use crate::render::paths::{self, PathInfo};
use crate::scene::{Scene, SceneOptions, holds_scene};

#[derive(clap::Args)]
pub struct SceneArgs {
    /// A heightmap, a folder of tiles, or a scene in TOML [default: the built-in scene]
    #[arg(help_heading = None)]
    pub input: Option<PathBuf>,
    #[command(flatten)]
    flags: SceneOptions,
}

impl SceneArgs {
    pub fn path_flag(&self) -> Option<String> {
        self.flags.drawing.path.clone()
    }

    pub fn hold_whole(&mut self) {
        if self.flags.stream.memory_budget.is_some() {
            note("--memory-budget is ignored, because a terrain that is exported is held whole");
        }
        self.flags.stream.is_whole = true;
    }

    /// The flags over the scene file. Nothing large is read yet.
    pub fn options(&self, paths: &[PathInfo]) -> Result<SceneOptions> {
        let options = with_input(self.flags.clone(), self.input.as_deref())?;
        paths::find(paths, &options.drawing.path_choice().name).map_err(|error| {
            match &options.drawing.path_given_at {
                Some(place) => error.context(place.clone()),
                None => bad_usage(error),
            }
        })?;
        Ok(options)
    }

    /// For a command's outputs, which must leave all that `options` read as it is.
    pub fn outputs(&self, options: &SceneOptions) -> Outputs<impl Fn(&Path) -> bool + use<>> {
        let (input, options) = (self.input.as_deref().and_then(|input| resolve(input).ok()), options.clone());
        Outputs::new(move |path: &Path| input.as_deref() == Some(path) || options.would_read(path))
    }

    /// Opens the scene for editing or saving, and prints its notes.
    pub fn open(&self, paths: &[PathInfo]) -> Result<Document> {
        self.options(paths)?;
        let mut notes = Vec::new();
        let document = Document::open(self.input.as_deref(), &self.flags, &mut notes)?;
        notes.iter().for_each(note);
        Ok(document)
    }
}

pub fn with_input(flags: SceneOptions, input: Option<&Path>) -> Result<SceneOptions> {
    match input {
        Some(input) if flags.terrain.grid.is_some() && !holds_scene(input) => {
            Err(bad_usage("--grid is instead of a heightmap; give one or the other"))
        }
        Some(input) => flags.with_input(input),
        None => Ok(flags),
    }
}

/// Loads a scene, and prints its notes.
pub fn load(options: &SceneOptions) -> Result<Scene> {
    let mut notes = Vec::new();
    let scene = Scene::load(options, &mut notes)?;
    notes.iter().for_each(note);
    Ok(scene)
}
