//! Grids of values, in memory or on disk, and work on them block by block.

pub mod large_grid;
pub mod mipmap;
pub mod read;
pub mod region;
mod resample;
pub mod span;
pub mod window;
pub mod workers;
