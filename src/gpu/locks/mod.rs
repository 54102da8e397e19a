//! Uploads and readbacks: the staging ring, and the locks on it.

pub mod discard;
pub mod lock;
pub mod mapped;
pub mod pitch;
pub mod readback;
pub mod ring;
pub mod staging;
