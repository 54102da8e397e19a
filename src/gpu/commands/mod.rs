//! Command buffers, the commands in them, and their submission.

pub mod barrier;
pub mod draw;
pub mod recorder;
pub mod recorder_ring;
pub mod rendering;
pub mod secondary;
pub mod timeline;
pub mod timestamps;
pub mod transfer;
