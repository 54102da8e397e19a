//! Level of detail: the quadtree of patches, its errors, and the selection for a view.

pub mod blocks;
pub mod deviation;
pub mod frustum;
pub mod horizon;
pub mod mesh;
pub mod nodes;
pub mod patch;
pub mod quadtree;
pub mod selection;
pub mod shape;
