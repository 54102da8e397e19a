//! Draw paths: the ways in which a terrain's triangles can reach the GPU.
//!
//! A path is one file, its shaders, and one line in [`BUILT_IN`]. Whatever takes a list of paths takes yours too.

mod grid_mesh;
mod instanced;
mod list;
mod patch_mesh;
mod strip;

use anyhow::{Context, Result};
use serde::Serialize;

use super::frame::Frame;
use crate::gpu::{Adapter, Staging};
use crate::terrain::{Heightmap, PatchSize};

/// The paths that Oreum comes with.
pub const BUILT_IN: &[PathInfo] = &[list::PATH, strip::PATH, instanced::PATH];

/// A draw path's entry in a list.
#[derive(Clone, Copy, Debug)]
pub struct PathInfo {
    /// What `--path` calls it.
    pub name: &'static str,
    /// How its triangles reach the GPU, in one line.
    pub summary: &'static str,
    /// Which triangles those are.
    pub surface: SurfaceKind,
    /// Says what a device lacks to run it.
    pub support: fn(&Adapter) -> Result<(), String>,
    /// Builds its buffers.
    pub create: fn(&mut Setup) -> Result<Box<dyn DrawPath>>,
}

/// The triangles that a path draws. Paths of one kind draw the same picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SurfaceKind {
    /// Every sample.
    Full,
    /// The patches that the renderer selects.
    Lod,
}

/// What a path is given to build itself from.
pub struct Setup<'a> {
    /// For uploads, and for the device.
    pub staging: &'a mut Staging,
    /// The heights.
    pub terrain: &'a Heightmap,
    /// The size of the patches that it will be given.
    pub patch_size: PatchSize,
}

/// A built path.
pub trait DrawPath {
    /// Records the terrain's draws for one frame.
    fn record(&mut self, frame: &mut Frame) -> Result<Drawn>;
}

/// What a path submitted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Drawn {
    /// Triangles, not counting those that only join strips.
    pub triangles: u64,
    /// Draw calls.
    pub draws: u32,
}

/// The path with this name.
pub fn find<'a>(paths: &'a [PathInfo], name: &str) -> Result<&'a PathInfo> {
    paths.iter().find(|path| path.name == name).with_context(|| {
        let names: Vec<_> = paths.iter().map(|path| path.name).collect();
        format!("there is no draw path \"{name}\"; choose one of: {}", names.join(", "))
    })
}

/// The `support` of a path that needs nothing beyond Vulkan 1.3.
pub fn everywhere(_: &Adapter) -> Result<(), String> {
    Ok(())
}
