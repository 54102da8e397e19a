//! The terrain as geometry: heights, how cells become triangles, and level of detail. No Vulkan.
//!
//! Coordinates are right-handed and in metres, with +Y up. Sample (col, row) stands at x = col × cell width and
//! z = row × cell height, so +X is east and +Z is south.

mod blocks;
mod deviation;
mod field;
mod frustum;
pub mod grid;
mod heightmap;
mod landform;
pub mod noise;
mod patch;
mod quadtree;
mod selection;
mod slopes;
mod terraces;
mod tiles;
mod voids;

pub use blocks::{BLOCK_CELLS, Block, Blocks};
pub use field::{Field, Value};
pub use frustum::{Aabb, Frustum};
pub use heightmap::{Heightmap, MAX_SAMPLES, Span, check_size};
pub use landform::{curvature, sky_visibility};
pub use patch::{Patch, PatchSize, Side};
pub use quadtree::Quadtree;
pub use selection::Selection;
pub use slopes::SlopeLevel;
pub use terraces::without_terraces;
pub use tiles::{TILE_CELLS, TILE_SAMPLES, TileLevel, TilePyramid};
