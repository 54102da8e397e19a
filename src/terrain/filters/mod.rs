//! What is derived from heights. Each filter serves a map in memory or on disk, whole or after an edit.

pub mod bytes;
pub mod curvature;
pub mod gaussian;
pub mod landform;
pub mod shadow_sweep;
pub mod sky_visibility;
pub mod slopes;
pub mod terraces;
