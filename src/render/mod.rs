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

mod frame;
#[cfg(feature = "watch-shaders")]
pub(crate) mod glsl;
mod gpu_terrain;
#[cfg(test)]
mod layout_tests;
#[cfg(all(test, target_os = "linux"))]
mod metal_tests;
mod passes;
pub mod paths;
mod pipelines;
mod quality;
mod renderer;
pub mod shaders;

pub use frame::camera::HostCamera;
pub use frame::stats::FrameStats;
pub use frame::{Frame, targets::HostTargets};
pub use gpu_terrain::SHARED_SET;
#[cfg(feature = "cli")]
pub(crate) use gpu_terrain::tile_layout::TileLayout;
pub use passes::select::Candidate;
pub use passes::surface_cache::PageCounts;
#[cfg(feature = "internals")]
pub use pipelines::compiler::stall_compilers;
pub use pipelines::{Geometry, plan::compile_pipelines};
pub use quality::{interactive_quality, usual_quality};
pub use renderer::{PreparedPath, Renderer};
