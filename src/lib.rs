//! Oreum: a terrain renderer on raw Vulkan.
//!
//! `examples/` has five programs on this library, and `docs/tour.md` follows a frame through it. Data runs one way, from
//! file to pixel:
//!
//! | Module | Holds |
//! |---|---|
//! | [`gpu`] | The Vulkan backend. It knows nothing of terrain |
//! | [`terrain`] | Heights, triangles and level of detail. It knows nothing of Vulkan |
//! | [`formats`] | Files to heights, and back |
//! | [`scene`] | What to draw: terrain, ground layers, camera and light |
//! | [`edit`] | Brushes, undo and saving |
//! | [`cache`] | Those tiles, and converted files, kept between runs |
//! | [`generate`] | Terrain and materials from a seed |
//! | [`render`] | A scene on the GPU, and the draw paths |
//! | [`bench`](mod@bench), [`viewer`] | The benchmark, and the window |
//! | [`cli`] | The commands |

pub mod bench;
pub mod cache;
pub mod cli;
mod constants;
pub mod edit;
pub mod formats;
pub mod generate;
pub mod gpu;
mod memory;
mod output;
mod progress;
pub mod render;
pub mod scene;
mod srgb;
pub mod terrain;
mod values;
pub mod viewer;

pub use glam;

/// So that `cargo test` compiles and runs the Rust in the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/tour.md")]
#[doc = include_str!("../docs/direct3d.md")]
struct Manual;
