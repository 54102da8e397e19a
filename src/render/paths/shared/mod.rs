//! What several paths are built from.

pub mod grid_mesh;
pub mod patch_mesh;
pub mod setup;
