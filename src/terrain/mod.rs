//! The terrain on the CPU: heights, level of detail, and the tiles that the GPU is given. No Vulkan.
//!
//! Coordinates are right-handed and in metres, with +Y up. Sample (col, row) stands at x = col × cell width and
//! z = row × cell height, so +X is east and +Z is south.

mod disk;
mod elevations;
mod filters;
mod georeference;
pub mod grid;
mod heightmap;
mod limits;
mod lod;
mod min_max;
mod noise;
mod probes;
mod raster;
mod ray;
mod tiles;
pub(crate) mod voids;

pub(crate) use disk::builder::{BUILDING_BYTES, KEPT_BYTES, build_tiles};
pub(crate) use disk::disk_tiles::{DiskTiles, Header};
pub(crate) use disk::home::Home;
pub(crate) use disk::records::Damaged;
pub use disk::stream::Stream;
pub(crate) use elevations::Elevations;
pub use filters::landform::LandformOptions;
pub use filters::shadow_sweep::Sun;
pub use georeference::{GeoKeys, Georeference};
pub use heightmap::Heightmap;
pub(crate) use limits::{check_metres, check_size};
pub(crate) use lod::blocks::{BLOCK_CELLS, Block, Blocks};
pub use lod::frustum::{Aabb, Frustum};
pub use lod::patch::{Patch, PatchSize, Side};
pub use lod::quadtree::Quadtree;
pub use lod::selection::{Culling, Selection};
pub use probes::Probe;
pub(crate) use raster::large_grid::LargeGrid;
pub(crate) use raster::mipmap::{Mipmap, tent_filter};
pub(crate) use raster::read::ReadGrid;
pub use raster::region::Region;
pub use raster::span::Span;
pub use raster::window::Window;
pub(crate) use raster::workers::{BLOCK, in_blocks, in_parallel};
pub use ray::{Hit, Ray};
pub(crate) use tiles::change_log::{ChangeLog, LogCursor, TerrainChange};
pub(crate) use tiles::computed::tile_source;
pub(crate) use tiles::pyramid::{MAX_RESIDENT_TILES, TILE_SAMPLES, TileLevel, TilePart, TilePyramid, least_footprint};
pub use tiles::pyramid::{TILE_CELLS, TileId};
pub use tiles::source::{Channel, TileSource};
pub(crate) use tiles::store::{Needs, TileSink, TileStore};
pub use tiles::streamer::Residency;
pub(crate) use tiles::texels::{Plane, TILE_BYTES, padded};
pub use voids::{Void, VoidCounts};
internal! {
    pub use noise::Noise;
    pub use lod::mesh::Mesh;
}
