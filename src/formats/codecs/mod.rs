//! One file or folder for each format.

pub mod asc;
pub mod encoding;
pub mod exr;
pub mod glb;
pub mod hgt;
pub mod picture;
pub mod png;
pub mod raw;
pub mod tiff;
