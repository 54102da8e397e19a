//! The ground: a stack of layers, each a material and a way to say where it lies.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use glam::{DVec2, UVec2, Vec3};
use rayon::prelude::*;

use super::material::Material;
use super::rules::{self, Rule};
use super::splat::Splat;
use super::{built_in, material_folder};
use crate::formats::read_picture;
use crate::terrain::Heightmap;
use crate::values;

/// The most layers that a ground can have.
pub const MAX_LAYERS: usize = 16;

/// By default a material repeats once in this many cells: fine enough to stand for what the heights cannot show.
const CELLS_PER_REPEAT: f64 = 8.0;

/// What covers a terrain.
#[derive(Clone, Debug)]
pub struct Ground {
    /// From the bottom up. The first takes whatever weight the others leave.
    pub layers: Vec<Layer>,
    /// The weights of the layers that are placed by maps.
    pub splat: Option<Splat>,
}

/// One material, and where it lies.
#[derive(Clone, Debug)]
pub struct Layer {
    /// Its maps.
    pub material: Material,
    /// How they are laid on the terrain.
    pub mapping: Mapping,
    /// A linear colour that multiplies its albedo.
    pub tint: Vec3,
    /// How much of the ground it covers at each point.
    pub cover: Cover,
}

/// How a material is laid on the terrain. The top of its image is always north.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mapping {
    /// It repeats every so many metres eastward, and southward in proportion to its image.
    Tiled(f64),
    /// It spans the map once; see [`drape`].
    Draped,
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

/// What covers the terrain. Without these, built-in layers are placed by height and slope.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Surface")]
pub struct GroundOptions {
    /// One colour image to drape over the whole map, instead of layers
    #[arg(long, value_name = "FILE", conflicts_with_all = ["layers", "splats", "tiling"])]
    pub texture: Option<PathBuf>,

    /// A material folder or one albedo image. Repeat it for up to 16 layers, which replace the built-in ones
    #[arg(long = "layer", value_name = "PATH")]
    pub layers: Vec<PathBuf>,

    /// A map of the layers' weights: one per channel or, if grey, the next layer's alpha. May be repeated
    #[arg(long = "splat", value_name = "FILE")]
    pub splats: Vec<PathBuf>,

    /// Metres that a material spans before it repeats: one value for all layers, or one each [default: 8 cells]
    #[arg(long, value_name = "M[,M...]", value_delimiter = ',', value_parser = values::positive)]
    #[arg(allow_hyphen_values = true)]
    pub tiling: Vec<f64>,
}

impl GroundOptions {
    pub(super) fn resolve(&self, terrain: &Heightmap, notes: &mut Vec<String>) -> Result<Ground> {
        if let Some(path) = &self.texture {
            let material = Material::from_albedo("texture", read_picture(path)?.into_rgb8());
            let layer = Layer { material, mapping: Mapping::Draped, tint: Vec3::ONE, cover: Cover::Base };
            return Ok(Ground { layers: vec![layer], splat: None });
        }
        let count = self.layers.len();
        ensure!(count <= MAX_LAYERS, "there are {count} layers, and the limit is {MAX_LAYERS}");
        let mut materials = match count {
            0 => built_in::materials(),
            _ => self.layers.par_iter().map(|path| material_folder::read(path)).collect::<Result<_>>()?,
        };
        materials.iter_mut().for_each(|material| material.limit_size(notes));

        let (count, tilings) = (materials.len(), self.tiling.len());
        ensure!(
            tilings <= 1 || tilings == count,
            "--tiling has {tilings} values for {count} layers; give 1 or {count}"
        );
        let default = [CELLS_PER_REPEAT * terrain.cell().max_element()];
        let tilings = if self.tiling.is_empty() { &default[..] } else { &self.tiling }.iter().cycle();

        let (splat, covers) = if self.splats.is_empty() {
            (None, rules::fit(terrain, &materials))
        } else {
            Splat::read(&self.splats, count, terrain.size()).map(|(splat, covers)| (Some(splat), covers))?
        };
        let layer =
            |((material, cover), &metres)| Layer { material, mapping: Mapping::Tiled(metres), tint: Vec3::ONE, cover };
        Ok(Ground { layers: materials.into_iter().zip(covers).zip(tilings).map(layer).collect(), splat })
    }
}

/// The scale and offset that take a point of the map, from (0, 0) to (1, 1), to a coordinate in an image that spans it.
///
/// An image with a pixel for every sample has each pixel's middle on its sample. Any other lies edge to edge.
pub fn drape(image: UVec2, samples: UVec2) -> (DVec2, DVec2) {
    let inset = if image == samples { 0.5 / image.as_dvec2() } else { DVec2::ZERO };
    (1.0 - 2.0 * inset, inset)
}
