//! A layer's maps, and the files that they come from.

pub mod material;
pub mod material_files;
pub mod noise_map;
pub mod picture_limits;
