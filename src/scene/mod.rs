//! What to draw, and how: a terrain, the layers of its ground, a camera and a light. No Vulkan.

mod built_in;
mod change;
pub(crate) mod file;
mod ground;
mod heights;
mod imagery;
mod materials;
pub mod mipmaps;
pub(crate) mod open;
mod options;
mod pick;
pub(crate) mod settings;
mod view;

use std::num::NonZeroU32;
use std::sync::Arc;

use anyhow::Result;
use glam::UVec2;

pub use crate::formats::SavedTerrain;
use crate::formats::Voids;
use crate::terrain::Heightmap;
pub use built_in::{RELIEF_METRES, SIDE_METRES};
pub use change::Change;
pub use file::RecoveryOf;
pub use ground::channel::{Channel, MapChannel};
pub use ground::ground_options::{GroundOptions, MissingFile};
pub use ground::layer::{LayerOptions, LayerOrigin, RuleOptions};
pub use ground::paint::{Paint, PaintWeights};
pub use ground::rules::{Band, Rule};
pub use ground::splat::{Splat, SplatWeights};
pub use ground::weights::Weights;
pub use ground::{Cover, Ground, Layer, MAX_LAYERS, drape};
pub use heights::{Heights, TerrainOptions};
pub use imagery::DrapedImage;
use imagery::Footprint;
pub(crate) use materials::noise_map;
pub use materials::{material::Material, material_files::MaterialMap};
pub use open::StreamOptions;
pub use options::{SceneOptions, holds_scene, is_scene_file};
pub use pick::Pick;
pub use view::View;
pub use view::camera::{Camera, CameraOptions};
pub use view::drawing::{Drawing, DrawingOptions, PathChoice, Shading, VertexMemory};
pub use view::light::{Light, LightOptions};
pub use view::quality::{Effect, Effects, Quality};
pub use view::sky::Sky;

/// Everything that a picture depends on.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The heights.
    pub terrain: Arc<Heightmap>,
    /// The GPU memory in MiB for a streamed terrain's tiles. With none, the device decides.
    pub memory_budget: Option<NonZeroU32>,
    /// What is drawn where the heights have no data.
    pub voids: Voids,
    /// What covers the terrain.
    pub ground: Ground,
    /// What each of its layers was made from.
    pub layer_origins: Vec<LayerOrigin>,
    /// What has been painted over the ground.
    pub paint: Option<Paint>,
    /// How the terrain's triangles reach the GPU.
    pub path: PathChoice,
    /// How the terrain is seen. Unlike the rest, this may change from one frame to the next.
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
        options.reading(|| Self::read(options, notes))
    }

    fn read(options: &SceneOptions, notes: &mut Vec<String>) -> Result<Self> {
        let mut options = options.clone();
        if options.terrain.is_built_in() {
            built_in::compose(&mut options);
        }
        options.ground.check_files()?;
        options.stream.is_whole |= options.is_saved_and_within_budget();
        let terrain = match &options.terrain.heights {
            Some(Heights::File(path)) if !options.stream.is_whole => open::open(path, &options, notes)?,
            _ => options.terrain.load(notes)?,
        };
        Self::around(terrain, &options, notes)
    }

    /// A scene around heights that are already in memory.
    pub fn new(terrain: Heightmap, options: &SceneOptions, notes: &mut Vec<String>) -> Result<Self> {
        options.ground.check_files()?;
        Self::around(terrain, options, notes)
    }

    /// Whether some of its samples are not drawn, because they are voids.
    pub fn cuts_voids(&self) -> bool {
        self.terrain.void_counts().has_any(self.voids.cut_kinds())
    }

    /// Whether a sample is not drawn, because it is a void.
    pub fn is_cut(&self, sample: UVec2) -> bool {
        self.terrain.void_at(sample).is_some_and(|kind| self.voids.cut_kinds().contains(&kind))
    }

    fn around(terrain: Heightmap, options: &SceneOptions, notes: &mut Vec<String>) -> Result<Self> {
        let terrain = open::within_budget(terrain, options)?;
        let view = View {
            camera: options.camera.resolve(&terrain, notes)?,
            frozen: None,
            size: options.camera.size(),
            light: options.light.resolve(),
            water: options.drawing.water.or(terrain.sea_level().map(f64::from)),
            drawing: options.drawing.resolve(Quality::Medium, 1),
        };
        if let Some(level) = view.water.filter(|&level| level < terrain.span().low.into()) {
            notes.push(format!(
                "water at {level} m does not show, since the lowest ground is at {} m",
                terrain.span().low
            ));
        }
        let crop = options.terrain.read.crop;
        let whole = crop
            .filter(|_| options.ground.has_images())
            .map(|crop| options.terrain.full_size().map(|size| (crop.first, size)));
        let whole = whole.transpose()?;
        let footprint = Footprint { terrain: &terrain, whole, is_lenient: options.ground.is_as_saved };
        let (ground, layer_origins) = options.ground.resolve(&footprint, view.water, notes)?;
        if options.ground.paint.iter().flatten().any(|map| map.channel != Channel::Grey) {
            notes.push(
                "this scene is of version 1, whose paint goes by the layers' order; before you insert or delete a layer, \
                 save it, or convert it with: oreum export SCENE -o NEW.toml"
                    .into(),
            );
        }
        let paint = Paint::read(&options.ground.paint, (terrain.size(), crop), ground.layers.len())?;
        terrain.check()?;
        Ok(Self {
            memory_budget: options.stream.memory_budget,
            ground,
            layer_origins,
            paint,
            terrain: Arc::new(terrain),
            voids: options.terrain.read.voids.unwrap_or_default(),
            path: options.drawing.path_choice(),
            view,
            drawing_options: options.drawing.clone(),
        })
    }

    /// Chooses anew what its options left to the device: see [`DrawingOptions::resolve`]. Until then it is `medium`.
    #[doc(alias = "set_default_quality")]
    pub fn suit(&mut self, usual: Quality, max_anisotropy: u32) {
        self.view.drawing = self.drawing_options.resolve(usual, max_anisotropy);
    }
}
