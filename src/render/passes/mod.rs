//! A frame's passes, one file each. `renderer/draw.rs` lists them in their order.

mod objects;
pub mod resolve;
pub mod select;
pub mod sides;
pub mod sky;
pub mod surface_cache;
pub mod terrain;
pub mod water;
