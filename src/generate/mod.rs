//! Makes terrain and materials from a seed. The built-in scene is this module's output, kept in `assets/built-in`.
//!
//! Only exact arithmetic and square roots are used, and work is divided by the map and not by the number of cores, so
//! a seed gives the same bytes everywhere.

mod canvas;
mod droplets;
mod materials;
mod rivers;
mod terrain;

pub use materials::materials;
pub use terrain::{MAX_SIDE, terrain};
