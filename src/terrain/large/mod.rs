//! The same terrain, where it is larger than memory: on disk, worked through in blocks, and read back in pages.
//!
//! Every filter here gives the very numbers that its counterpart gives for a map in memory.

mod lit;
mod nodes;
mod pages;
mod sheet;
mod workers;

pub use lit::LitSheets;
pub use nodes::measure_nodes;
pub use pages::{Digest, Page, Pages};
pub use sheet::Sheet;
pub use workers::{BLOCK, in_blocks, in_parallel};
