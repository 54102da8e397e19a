//! The ground: a stack of layers, each a material and a way to say where it lies.

pub mod channel;
pub mod ground_options;
pub mod layer;
pub mod paint;
pub mod placement;
pub mod rules;
pub mod splat;
pub mod splat_order;
pub mod weights;

use std::sync::Arc;

use glam::{DVec2, UVec2, Vec3};

use crate::scene::ground::rules::Rule;
use crate::scene::ground::splat::Splat;
use crate::scene::imagery::DrapedImage;
use crate::scene::materials::material::Material;

/// The most layers that a ground can have.
pub const MAX_LAYERS: usize = crate::constants::MAX_LAYERS as usize;

/// What covers a terrain.
#[derive(Clone, Debug, Default)]
pub struct Ground {
    /// From the bottom up. The first takes whatever weight the others leave.
    pub layers: Vec<Layer>,
    /// The weights of the layers that are placed by maps.
    pub splat: Option<Splat>,
    /// A texture over the layers. Paint lies over it.
    pub image: Option<Arc<DrapedImage>>,
}

impl Ground {
    /// The metres before each layer repeats.
    pub fn tiling(&self) -> Vec<f64> {
        self.layers.iter().map(|layer| layer.tiling).collect()
    }
}

/// One material, and where it lies.
#[derive(Clone, Debug)]
pub struct Layer {
    /// Its maps. A renderer shares them, to upload some only when they are first shown.
    pub material: Arc<Material>,
    /// Its maps repeat every so many metres eastward, and southward in proportion to their image, whose top is north.
    pub tiling: f64,
    /// A linear colour that multiplies its albedo.
    pub tint: Vec3,
    /// How much its colour and bumps vary across the map. At 0 it is the same everywhere.
    pub variation: f32,
    /// How broken it is at scales between its texture and the heights, from 0 to 1.
    pub ruggedness: f32,
    /// How much of the ground it covers at each point.
    pub cover: Cover,
}

impl Layer {
    /// A layer that shows its material just as it is.
    pub fn new(material: Material, tiling: f64, cover: Cover) -> Self {
        Self { material: material.into(), tiling, tint: Vec3::ONE, variation: 0.0, ruggedness: 0.0, cover }
    }
}

/// How much of the ground a layer covers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cover {
    /// All that no other layer covers.
    Base,
    /// It lies over the layers before it where a rule holds.
    Rule(Rule),
    /// It lies over the layers before it, with its weight in the [`Splat`] as its alpha.
    Over,
    /// It lies beside the layer before it, and has its weight in the [`Splat`] of the ground that the two share.
    Beside,
}

/// The scale and offset that take a point of the map, from (0, 0) to (1, 1), to a coordinate in an image that spans it.
///
/// An image with a pixel for every sample has each pixel's middle on its sample. Any other lies edge to edge.
pub fn drape(image: UVec2, samples: UVec2) -> (DVec2, DVec2) {
    let inset = if image == samples { 0.5 / image.as_dvec2() } else { DVec2::ZERO };
    (1.0 - 2.0 * inset, inset)
}
