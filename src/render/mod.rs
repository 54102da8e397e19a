//! A scene on the GPU. One [`Renderer`] draws offscreen, for the window and for pictures alike.
//!
//! The renderer owns the targets, the choice of patches and the shading. A [draw path](paths) decides only how
//! triangles reach the GPU.
//!
//! ```no_run
//! use oreum::gpu::OpenOptions;
//! use oreum::render::{Renderer, paths};
//! use oreum::scene::Scene;
//!
//! let scene = Scene::load(&Default::default(), &mut Vec::new())?;
//! let device = OpenOptions::default().open()?;
//!
//! let mut renderer = Renderer::new(&device, &scene)?;
//! let mut path = renderer.prepare(paths::BUILT_IN, &scene.path)?;
//! renderer.draw(&mut path, &scene.view)?;
//! renderer.read_color()?.save("oreum.png")?;
//! # anyhow::Ok(())
//! ```

mod dome;
mod edit_log;
mod frame;
mod frame_stats;
mod frame_uniforms;
#[cfg(feature = "watch-shaders")]
pub(crate) mod glsl;
mod ground;
#[cfg(test)]
mod layout_tests;
mod light_tiles;
mod maps;
mod near_plane;
mod overlay;
mod paint_tiles;
pub mod paths;
mod pipelines;
mod present;
mod renderer;
mod scenery;
pub mod shaders;
mod shadows;
mod sides;
mod streaming;
mod surface_cache;
mod targets;
mod tile_filters;
mod tiles;

pub use frame::Frame;
pub use frame_stats::FrameStats;
pub use pipelines::Geometry;
pub use present::Presenter;
pub use renderer::{PreparedPath, Renderer, usual_quality};
pub use surface_cache::PageCounts;
