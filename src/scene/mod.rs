//! What to draw, and how: a terrain, the layers of its ground, a camera and a light. No Vulkan.

mod built_in;
mod camera;
mod drawing;
mod file;
mod ground;
mod heights;
mod layer;
mod light;
mod material;
mod material_files;
mod rules;
mod splat;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use glam::UVec2;

use crate::formats::{Voids, extension};
use crate::terrain::Heightmap;
pub use camera::{Camera, CameraOptions};
pub use drawing::{Drawing, DrawingOptions, PathChoice, Shading, VertexMemory};
pub use ground::{Cover, Ground, GroundOptions, Layer, MAX_LAYERS, Mapping, drape};
pub use heights::{Heights, TerrainOptions};
pub use layer::{LayerOptions, RuleOptions};
pub use light::{Light, LightOptions};
pub use material::Material;
pub use rules::{Band, Rule};
pub use splat::Splat;

/// Everything that a picture depends on.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The heights.
    pub terrain: Arc<Heightmap>,
    /// What is drawn where they have no data.
    pub voids: Voids,
    /// What covers them.
    pub ground: Ground,
    /// How their triangles reach the GPU.
    pub path: PathChoice,
    /// How they are seen. Unlike the rest, this may change from one frame to the next.
    pub view: View,
}

/// The part of a scene that is cheap to change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Where it is seen from.
    pub camera: Camera,
    /// The picture's width and height, in pixels.
    pub size: UVec2,
    /// The sun and the sky.
    pub light: Light,
    /// How triangles are chosen and coloured.
    pub drawing: Drawing,
}

/// All that flags or a scene file can say. Whatever is left out has a default.
#[derive(Clone, Debug, Default, clap::Args)]
#[expect(missing_docs, reason = "each field's type says what it is, and clap would print a comment as help")]
pub struct SceneOptions {
    #[command(flatten)]
    pub terrain: TerrainOptions,
    #[command(flatten)]
    pub ground: GroundOptions,
    #[command(flatten)]
    pub camera: CameraOptions,
    #[command(flatten)]
    pub light: LightOptions,
    #[command(flatten)]
    pub drawing: DrawingOptions,
}

impl SceneOptions {
    /// These options over a scene file's, or applied to a heightmap.
    pub fn with_input(mut self, input: &Path) -> Result<Self> {
        if !is_scene_file(input) {
            self.terrain.heights = Some(Heights::File(input.to_owned()));
            return Ok(self);
        }
        let scene = file::read(input)?;
        Ok(Self {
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
        self.ground.files().chain(heightmap)
    }
}

/// Whether a path names a scene, not a heightmap.
pub fn is_scene_file(path: &Path) -> bool {
    extension(path) == "toml"
}

impl Scene {
    /// Reads all that the options name. What had to be assumed is added to `notes`.
    pub fn load(options: &SceneOptions, notes: &mut Vec<String>) -> Result<Self> {
        Self::new(options.terrain.load(notes)?, options, notes)
    }

    /// A scene around heights that are already in memory.
    pub fn new(terrain: Heightmap, options: &SceneOptions, notes: &mut Vec<String>) -> Result<Self> {
        let view = View {
            camera: options.camera.resolve(&terrain, notes)?,
            size: options.camera.size(),
            light: options.light.resolve(),
            drawing: options.drawing.resolve(),
        };
        Ok(Self {
            ground: options.ground.resolve(&terrain, notes)?,
            terrain: Arc::new(terrain),
            voids: options.terrain.read.voids.unwrap_or(Voids::Fill),
            path: options.drawing.path_choice(),
            view,
        })
    }
}
