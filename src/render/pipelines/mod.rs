//! The renderer's pipelines: what each is made from, which of them a frame needs, and their compilation on other threads.

pub mod compiler;
pub mod plan;
mod recipe;
mod store;
pub mod variant;

pub use recipe::Geometry;
pub(crate) use recipe::{Compute, Pixels, Recipe};
pub(crate) use store::{Pipelines, StillCompiling};
