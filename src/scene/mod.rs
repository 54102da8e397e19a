//! What to draw, and how: a terrain, the layers of its ground, a camera and a light. No Vulkan.

mod built_in;
mod camera;
mod drawing;
mod file;
mod ground;
mod ground_options;
mod heights;
mod layer;
mod light;
mod material;
mod material_files;
pub mod mipmaps;
pub(crate) mod noise_map;
mod options;
mod paint;
mod pick;
mod quality;
mod rules;
pub(crate) mod settings;
mod sky;
mod splat;
mod srgb;
mod view;
mod weights;

use std::sync::Arc;

use anyhow::Result;

use crate::formats::Voids;
use crate::stream::{self, Opened, Reading, Stream};
use crate::terrain::Heightmap;
pub use camera::{Camera, CameraOptions};
pub use drawing::{Drawing, DrawingOptions, PathChoice, Shading, VertexMemory};
pub(crate) use file::write::{SavedMaps, scene_text};
pub use ground::{Cover, Ground, Layer, MAX_LAYERS, Mapping, drape};
pub use ground_options::GroundOptions;
pub use heights::{Heights, SavedTerrain, TerrainOptions};
pub use layer::{LayerOptions, RuleOptions};
pub use light::{Light, LightOptions};
pub use material::Material;
pub use options::{SceneOptions, is_scene_file};
pub use paint::{Paint, Shares};
pub use pick::Pick;
pub use quality::{Effect, Effects, Quality};
pub use rules::{Band, Rule};
pub use sky::Sky;
pub use splat::Splat;
pub use view::View;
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

/// The height at which the block that a terrain is cut from stands.
pub fn block_base(terrain: &Heightmap) -> f32 {
    terrain.span().low - 0.025 * terrain.extent().max_element() as f32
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
