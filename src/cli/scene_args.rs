//! The arguments that describe a scene, for every command that draws one.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::bad_usage;
use crate::output::note;
use crate::render::paths::{self, PathInfo};
use crate::scene::{Scene, SceneOptions};

#[derive(clap::Args)]
pub(super) struct SceneArgs {
    /// A heightmap [default: the built-in scene]
    #[arg(help_heading = None)]
    pub input: Option<PathBuf>,
    #[command(flatten)]
    options: SceneOptions,
}

impl SceneArgs {
    pub fn load(&self, paths: &[PathInfo]) -> Result<Scene> {
        paths::find(paths, &self.options.drawing.path_choice().name).map_err(bad_usage)?;
        let mut notes = Vec::new();
        let scene = Scene::load(self.input.as_deref(), &self.options, &mut notes)?;
        notes.iter().for_each(note);
        Ok(scene)
    }

    /// The files that the scene is read from.
    pub fn sources(&self) -> impl Iterator<Item = &Path> {
        let ground = &self.options.ground;
        self.input.iter().chain(&ground.texture).chain(&ground.layers).chain(&ground.splats).map(PathBuf::as_path)
    }
}
