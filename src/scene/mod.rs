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
pub(crate) mod mipmaps;
pub(crate) mod noise_map;
mod paint;
mod pick;
mod quality;
mod rules;
pub(crate) mod settings;
mod sky;
mod splat;
mod weights;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;
use glam::UVec2;

use crate::formats::{Voids, extension, tiles_in};
use crate::stream::{self, Opened, Reading, Stream, StreamOptions};
use crate::terrain::{Heightmap, Sun};
pub use camera::{Camera, CameraOptions};
pub use drawing::{Drawing, DrawingOptions, PathChoice, Shading, VertexMemory};
pub(crate) use file::write::{SavedMaps, scene_text};
pub use ground::{Cover, Ground, GroundOptions, Layer, MAX_LAYERS, Mapping, drape};
pub use heights::{Heights, SavedTerrain, TerrainOptions};
pub use layer::{LayerOptions, RuleOptions};
pub use light::{Light, LightOptions};
pub use material::Material;
pub use paint::{Paint, Shares};
pub use pick::Pick;
pub use quality::{Effect, Effects, Quality};
pub use rules::{Band, Rule};
pub use sky::Sky;
pub use splat::Splat;
pub use weights::Weights;

/// Everything that a picture depends on.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The heights.
    pub terrain: Arc<Heightmap>,
    /// Their tiles, if they are streamed.
    pub stream: Option<Stream>,
    /// What is drawn where they have no data.
    pub voids: Voids,
    /// What covers them.
    pub ground: Ground,
    /// What has been painted over that.
    pub paint: Option<Paint>,
    /// How their triangles reach the GPU.
    pub path: PathChoice,
    /// How they are seen. Unlike the rest, this may change from one frame to the next.
    pub view: View,
    /// What was asked for, of which [`Self::suit`] makes the view's drawing.
    pub drawing_options: DrawingOptions,
}

/// The part of a scene that is cheap to change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Where it is seen from.
    pub camera: Camera,
    /// Where triangles are chosen and culled for, if not the camera.
    pub frozen: Option<Camera>,
    /// The picture's width and height, in pixels.
    pub size: UVec2,
    /// The sun and the sky.
    pub light: Light,
    /// The height of the water, if there is any.
    pub water: Option<f64>,
    /// How triangles are chosen and coloured.
    pub drawing: Drawing,
}

impl View {
    /// The same, if it shows: only solid, fully shaded ground has water.
    ///
    /// It is a hair higher, because surveys give a sea or a lake as ground at just its level.
    pub fn water_level(&self, terrain: &Heightmap) -> Option<f32> {
        let hair = |level: f64| (1e-4 * terrain.cell().min_element()).max(2e-6 * level.abs());
        self.water
            .filter(|_| self.drawing.shading == Shading::Full && !self.drawing.wireframe)
            .map(|level| (level + hair(level)) as f32)
    }

    /// How far the eye is under that water, if this is above 0.
    pub fn eye_depth(&self, terrain: &Heightmap) -> f32 {
        let eye = self.camera.eye;
        self.water_level(terrain).filter(|_| terrain.covers(eye)).map_or(0.0, |level| level - eye.y as f32)
    }

    /// What casts shadows, if any are shown.
    pub fn sun(&self, terrain: &Heightmap) -> Option<Sun> {
        let sun = Sun {
            bearing: self.light.bearing(),
            elevation: self.light.elevation,
            water_level: self.water_level(terrain),
        };
        (self.drawing.applies(Effect::Shadows) && sun.elevation > -1.0).then_some(sun)
    }
}

/// The height at which the block that a terrain is cut from stands.
pub fn block_base(terrain: &Heightmap) -> f32 {
    terrain.span().low - 0.025 * terrain.extent().max_element() as f32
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
    #[command(flatten)]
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
    fn streaming(&self) -> StreamOptions {
        let SavedTerrain { void_mask, height_step, curvature_scale } = &self.terrain.saved;
        let is_edited =
            void_mask.is_some() || height_step.or(*curvature_scale).is_some() || !self.ground.paint.is_empty();
        StreamOptions { is_whole: self.stream.is_whole || is_edited, ..self.stream }
    }

    fn smooths(&self) -> bool {
        self.drawing.resolve(Quality::Medium, 1).effects.has(Effect::SmoothTerraces)
    }
}

/// Whether a path names a scene, not a heightmap.
pub fn is_scene_file(path: &Path) -> bool {
    extension(path) == "toml"
}

impl Scene {
    /// Reads all that the options name. What had to be assumed is added to `notes`.
    pub fn load(options: &SceneOptions, notes: &mut Vec<String>) -> Result<Self> {
        let mut options = options.clone();
        if options.terrain.is_built_in() {
            built_in::compose(&mut options);
        }
        let opened = match &options.terrain.heights {
            Some(Heights::File(path)) if !options.streaming().is_whole => {
                let (mut flags, smooths) = (settings::terrain(&options.terrain).to_flags(), options.smooths());
                flags.extend((!smooths).then(|| "--disable smooth-terraces".into()));
                stream::open(
                    Reading { path, read: &options.terrain.read, smooths, flags: &flags },
                    options.stream,
                    notes,
                )?
            }
            _ => Opened::Held(options.terrain.load(notes)?.into()),
        };
        match opened {
            Opened::Held(terrain) => Self::new(*terrain, &options, notes),
            Opened::Streamed(stream) => Self::around(stream.heightmap(), Some(stream), &options, notes),
        }
    }

    /// A scene around heights that are already in memory.
    pub fn new(terrain: Heightmap, options: &SceneOptions, notes: &mut Vec<String>) -> Result<Self> {
        if options.stream.memory_budget.is_some() && options.streaming().is_whole {
            notes.push("--memory-budget is ignored, because a terrain that is edited or exported is held whole".into());
        }
        match stream::from_memory(terrain, options.streaming(), options.smooths())? {
            Opened::Held(terrain) => Self::around(*terrain, None, options, notes),
            Opened::Streamed(stream) => Self::around(stream.heightmap(), Some(stream), options, notes),
        }
    }

    /// Fails if a streamed terrain could not read heights that were asked of it, so that an answer may be wrong.
    pub fn check(&self) -> Result<()> {
        self.stream.as_ref().map_or(Ok(()), Stream::check)
    }

    fn around(
        terrain: Heightmap,
        stream: Option<Stream>,
        options: &SceneOptions,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        let view = View {
            camera: options.camera.resolve(&terrain, notes)?,
            frozen: None,
            size: options.camera.size(),
            light: options.light.resolve(),
            water: options.drawing.water,
            drawing: options.drawing.resolve(Quality::Medium, 1),
        };
        if let Some(level) = view.water.filter(|&level| level < terrain.span().low.into()) {
            notes.push(format!(
                "water at {level} m does not show, since the lowest ground is at {} m",
                terrain.span().low
            ));
        }
        let ground = options.ground.resolve(&terrain, view.water, notes)?;
        let paint = (!options.ground.paint.is_empty())
            .then(|| Paint::read(&options.ground.paint, terrain.size(), ground.layers.len()));
        stream.iter().try_for_each(Stream::check)?;
        Ok(Self {
            stream,
            ground,
            paint: paint.transpose()?,
            terrain: Arc::new(terrain),
            voids: options.terrain.read.voids.unwrap_or(Voids::Fill),
            path: options.drawing.path_choice(),
            view,
            drawing_options: options.drawing.clone(),
        })
    }

    /// Chooses anew what its options left to the device: see [`DrawingOptions::resolve`]. Until then it is `medium`.
    pub fn suit(&mut self, usual: Quality, max_anisotropy: u32) {
        self.view.drawing = self.drawing_options.resolve(usual, max_anisotropy);
    }
}
