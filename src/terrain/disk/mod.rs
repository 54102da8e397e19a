//! Terrain that is larger than memory: its tiles in a file. `docs/streaming.md` tells the whole story.

pub mod builder;
pub mod disk_tiles;
pub mod home;
pub mod metadata;
pub mod records;
pub mod stream;
