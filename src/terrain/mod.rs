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
mod horizon;
mod landform;
pub mod large;
mod limits;
mod lit;
mod mesh;
pub mod noise;
mod patch;
mod probes;
mod quadtree;
mod ray;
mod region;
mod samples;
mod selection;
mod shape;
pub(crate) mod slopes;
mod span;
mod spans;
mod sweep;
mod terraces;
mod tiles;
pub(crate) mod voids;
mod window;

pub use blocks::{BLOCK_CELLS, Block, Blocks};
pub use field::{Field, Value};
pub use frustum::{Aabb, Frustum};
pub use georeference::{GeoKeys, Georeference};
pub use heightmap::Heightmap;
pub use limits::{MAX_SAMPLES, check_metres, check_size};
pub use lit::LitSurface;
pub(crate) use lit::{signed, smoothed, unsigned};
pub use mesh::Mesh;
pub use patch::{Patch, PatchSize, Side};
pub use probes::Probe;
pub use quadtree::{Node, Quadtree};
pub use ray::{Hit, Ray};
pub use region::Region;
pub use selection::{Culling, Selection};
pub use span::Span;
pub use spans::SpanTree;
pub use sweep::Sun;
pub(crate) use sweep::Sweep;
pub use tiles::{TILE_CELLS, TILE_SAMPLES, TileId, TileLevel, TilePart, TilePyramid, least_footprint};
pub use voids::{Void, VoidCounts};
pub use window::Window;
