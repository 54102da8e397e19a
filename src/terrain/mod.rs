//! The terrain as geometry: heights, how cells become triangles, and level of detail. No Vulkan.
//!
//! Coordinates are right-handed and in metres, with +Y up. Sample (col, row) stands at x = col × cell width and
//! z = row × cell height, so +X is east and +Z is south.

mod blocks;
mod deviation;
mod field;
mod frustum;
mod georeference;
pub mod grid;
mod heightmap;
mod landform;
mod lit;
mod mesh;
pub mod noise;
mod patch;
mod quadtree;
mod ray;
mod region;
mod selection;
mod slopes;
mod spans;
mod terraces;
mod tiles;
mod voids;

pub use blocks::{BLOCK_CELLS, Block, Blocks};
pub use field::{Field, Value};
pub use frustum::{Aabb, Frustum};
pub use georeference::{GeoKeys, Georeference};
pub use heightmap::{Heightmap, MAX_SAMPLES, Span, check_size};
pub use lit::{LitSurface, Part};
pub use mesh::Mesh;
pub use patch::{Patch, PatchSize, Side};
pub use quadtree::Quadtree;
pub use ray::{Hit, Ray};
pub use region::Region;
pub use selection::Selection;
pub use tiles::{TILE_CELLS, TILE_SAMPLES, TileLevel, TilePart, TilePyramid};
