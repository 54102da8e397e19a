//! A scene before it is loaded: flags, over what a scene file says.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{
    CameraOptions, DrawingOptions, Effect, GroundOptions, Heights, LightOptions, Quality, SavedTerrain, TerrainOptions,
    file,
};
use crate::formats::{extension, tiles_in};
use crate::stream::StreamOptions;

/// All that flags or a scene file can say. Whatever is left out has a default.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct SceneOptions {
    #[command(flatten)]
    /// The heights.
    pub terrain: TerrainOptions,
    #[command(flatten)]
    /// What covers them.
    pub ground: GroundOptions,
    #[command(flatten)]
    /// Where they are seen from.
    pub camera: CameraOptions,
    #[command(flatten)]
    /// The sun and the sky.
    pub light: LightOptions,
    #[command(flatten)]
    /// How triangles are chosen and coloured.
    pub drawing: DrawingOptions,
    #[command(flatten)]
    /// How much may be held in memory.
    pub stream: StreamOptions,
    /// They come from a file that Oreum saved, and so may replace.
    #[arg(skip)]
    pub is_saved: bool,
}

impl SceneOptions {
    /// These options over a scene file's, or applied to a heightmap.
    pub fn with_input(mut self, input: &Path) -> Result<Self> {
        if !is_scene_file(input) {
            self.terrain.heights = Some(Heights::File(input.to_owned()));
            return Ok(self);
        }
        let mut scene = file::read(input)?;
        if self.terrain.grid.is_some() || self.terrain.rescales() {
            // What was fitted to other heights would not suit these.
            (scene.terrain.saved.height_step, scene.terrain.saved.curvature_scale) = (None, None);
            scene.ground.layers.iter_mut().for_each(|layer| layer.fitted = None);
            scene.ground.paint.retain(|_| self.terrain.grid.is_none());
        }
        Ok(Self {
            is_saved: scene.is_saved,
            stream: self.stream,
            terrain: self.terrain.or(scene.terrain),
            ground: self.ground.or(scene.ground),
            camera: self.camera.or(scene.camera),
            light: self.light.or(scene.light),
            drawing: self.drawing.or(scene.drawing),
        })
    }

    /// The files that they lead to.
    pub fn files(&self) -> impl Iterator<Item = PathBuf> {
        let heightmap = if let Some(Heights::File(path)) = &self.terrain.heights { Some(path.clone()) } else { None };
        let tiles = heightmap.as_deref().and_then(|folder| tiles_in(folder).ok()).unwrap_or_default();
        self.ground.files().chain(heightmap).chain(tiles).chain(self.terrain.saved.void_mask.clone())
    }

    /// Paint, and what was fitted before edits, exist only for a terrain in memory.
    pub(super) fn streaming(&self) -> StreamOptions {
        let SavedTerrain { void_mask, height_step, curvature_scale } = &self.terrain.saved;
        let is_edited =
            void_mask.is_some() || height_step.or(*curvature_scale).is_some() || !self.ground.paint.is_empty();
        StreamOptions { is_whole: self.stream.is_whole || is_edited, ..self.stream }
    }

    pub(super) fn smooths(&self) -> bool {
        self.drawing.resolve(Quality::Medium, 1).effects.has(Effect::SmoothTerraces)
    }
}

/// Whether a path names a scene, not a heightmap.
pub fn is_scene_file(path: &Path) -> bool {
    extension(path) == "toml"
}
