//! Georeferencing: where a raster lies on the Earth, whichever format it is in.
//!
//! A coordinate system is always kept as GeoTIFF keys, so that it can be written again. `crs` turns those into a
//! projection when ground distances or another system's coordinates are needed.

mod crs;
pub(super) mod hdr;
pub(super) mod keys;
mod metadata;
mod orientation;
mod placement;
mod proj_string;
mod reprojection;
mod sidecars;
mod units;

pub(super) use crs::{Crs, EARTH_RADIUS};
pub(super) use metadata::Metadata;
pub(super) use orientation::Orientation;
pub use placement::Outline;
pub(super) use placement::ground_cell;
pub use reprojection::Grid;
pub(super) use sidecars::find_world_file;
pub use sidecars::sidecar_paths;
