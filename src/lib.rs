//! Oreum: a terrain renderer on raw Vulkan.
//!
//! `examples/` has programs on this library, `docs/tour.md` follows a frame through it, and `docs/host.md` puts it into a
//! program with its own device. Data runs one way, from file to pixel:
//!
//! | Module | Holds |
//! |---|---|
//! | [`gpu`] | The Vulkan backend. It knows nothing of terrain |
//! | [`terrain`] | Heights, triangles, level of detail and the tile store. It knows nothing of Vulkan |
//! | [`formats`] | Files to heights |
//! | [`scene`] | What to draw: terrain, ground layers, camera and light |
//! | [`edit`] | Brushes, undo and saving |
//! | [`render`] | A scene on the GPU, a frame's passes, and the draw paths |
//! | `bench`, `cli` | The benchmark and the commands, with the default feature `cli` |

// Without the program, the parts of the library that only it calls are left unused.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports, clippy::drop_non_drop))]

/// Items that are private, but for the tests: see the feature `internals`.
macro_rules! internal {
    ($(pub use $($path:ident)::+ $(::{$($name:ident),*})?;)*) => {$(
        #[cfg(feature = "internals")]
        pub use $($path)::+ $(::{$($name),*})?;
        #[cfg(not(feature = "internals"))]
        #[allow(unused_imports)]
        pub(crate) use $($path)::+ $(::{$($name),*})?;
    )*};
}

#[cfg(feature = "cli")]
pub mod bench;
mod cache;
#[cfg(feature = "internals")]
pub mod check;
#[cfg(all(feature = "cli", not(feature = "internals")))]
mod check;
#[cfg(feature = "cli")]
pub mod cli;
mod constants;
pub mod edit;
pub mod formats;
#[cfg(feature = "internals")]
pub mod generate;
#[cfg(all(feature = "cli", not(feature = "internals")))]
mod generate;
pub mod gpu;
mod memory;
mod options;
mod output;
#[cfg_attr(feature = "cli", path = "progress/bar.rs")]
#[cfg_attr(not(feature = "cli"), path = "progress/silent.rs")]
mod progress;
pub mod render;
pub mod scene;
mod srgb;
pub mod terrain;
#[cfg(feature = "internals")]
pub mod viewer;
#[cfg(all(feature = "cli", not(feature = "internals")))]
mod viewer;

pub use glam;

/// So that `cargo test` compiles and runs the Rust in the manual.
#[cfg(doctest)]
#[doc = include_str!("../docs/tour.md")]
#[doc = include_str!("../docs/direct3d.md")]
struct Manual;
