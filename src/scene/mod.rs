//! What to draw, and how: a terrain, the layers of its ground, a camera and a light. No Vulkan.

mod built_in;
mod camera;
mod drawing;
mod ground;
mod light;
mod material;
mod material_folder;
mod rules;
mod splat;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use glam::{DVec2, UVec2};

use crate::formats::{self, ReadOptions};
use crate::terrain::{Heightmap, check_size, generate};
use crate::values;
pub use camera::{Camera, CameraOptions};
pub use drawing::{Drawing, DrawingOptions, PathChoice, Shading};
pub use ground::{Cover, Ground, GroundOptions, Layer, MAX_LAYERS, Mapping, drape};
pub use light::{Light, LightOptions};
pub use material::Material;
pub use rules::{Band, Rule};
pub use splat::Splat;

/// Everything that a picture depends on.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The heights.
    pub terrain: Arc<Heightmap>,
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

/// All that can be said about a scene. Whatever is left out has a default.
#[derive(Clone, Debug, Default, clap::Args)]
#[expect(missing_docs, reason = "each field's type says what it is, and clap would print a comment as help")]
pub struct SceneOptions {
    #[command(flatten)]
    pub read: ReadOptions,

    /// A flat terrain of this many cells, instead of a file
    #[arg(long, value_name = "COLSxROWS", value_parser = values::size, allow_hyphen_values = true)]
    #[arg(conflicts_with = "input")]
    pub grid: Option<UVec2>,

    #[command(flatten)]
    pub ground: GroundOptions,
    #[command(flatten)]
    pub camera: CameraOptions,
    #[command(flatten)]
    pub light: LightOptions,
    #[command(flatten)]
    pub drawing: DrawingOptions,
}

impl Scene {
    /// Loads a heightmap, or without one the built-in scene. What had to be assumed is added to `notes`.
    pub fn load(input: Option<&Path>, options: &SceneOptions, notes: &mut Vec<String>) -> Result<Self> {
        let terrain = match (input, options.grid) {
            (Some(path), _) => formats::read_heightmap(path, &options.read, notes)?,
            (None, Some(cells)) => flat_grid(cells, &options.read).context("the grid cannot be made")?,
            (None, None) => built_in_terrain(&options.read)?,
        };
        Self::new(terrain, options, notes)
    }

    /// A scene around heights that are already in memory.
    pub fn new(terrain: Heightmap, options: &SceneOptions, notes: &mut Vec<String>) -> Result<Self> {
        let view = View {
            camera: options.camera.resolve(&terrain, notes)?,
            size: options.camera.size(),
            light: options.light.resolve(),
            drawing: options.drawing.resolve(),
        };
        let ground = options.ground.resolve(&terrain, notes)?;
        Ok(Self { terrain: Arc::new(terrain), ground, path: options.drawing.path_choice(), view })
    }
}

fn flat_grid(cells: UVec2, options: &ReadOptions) -> Result<Heightmap> {
    let size = check_size(u64::from(cells.x) + 1, u64::from(cells.y) + 1)?;
    Heightmap::from_fn(size, options.cell_size.unwrap_or(DVec2::ONE), |_| options.height_offset.unwrap_or(0.0) as f32)
}

fn built_in_terrain(options: &ReadOptions) -> Result<Heightmap> {
    let made = generate::mountains(513, 7)?;
    let (scale, offset) = (options.height_scale.unwrap_or(1.0), options.height_offset.unwrap_or(0.0));
    let height = |sample| (f64::from(made.height(sample)) * scale + offset) as f32;
    Heightmap::from_fn(made.size(), options.cell_size.unwrap_or(made.cell()), height)
}
