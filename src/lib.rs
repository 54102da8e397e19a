//! Oreum.
pub mod gpu;
