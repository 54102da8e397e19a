//! Draw paths: the ways in which a terrain's triangles can reach the GPU.
//!
//! A path is one file, its shaders, and one line in the table behind [`BUILT_IN`]. Whatever takes a list of paths takes yours too.

mod chunks;
mod direct;
mod gpu_cull;
mod indirect;
mod instanced;
mod list;
mod mesh;
pub(crate) mod shared;
mod strip;
mod strip_restart;
mod tessellation;
mod threaded;

use anyhow::{Context, Result, anyhow};
use glam::UVec2;
use serde::{Deserialize, Serialize};

use super::frame::Frame;
use super::pipelines::{Compute, Geometry};
use crate::gpu::{Adapter, Device, Staging};
use crate::terrain::{Frustum, Heightmap, Region};
pub use shared::setup::Setup;

/// Each path that Oreum comes with, the geometry that it draws, and its compute shaders. With those two,
/// `oreum shaders` can compile a path without building its buffers.
const TABLE: [(PathInfo, &Geometry, &[Compute]); 11] = [
    (list::PATH, &shared::grid_mesh::GEOMETRY, &[]),
    (strip::PATH, &strip::GEOMETRY, &[]),
    (strip_restart::PATH, &strip_restart::GEOMETRY, &[]),
    (chunks::PATH, &shared::grid_mesh::GEOMETRY, &[]),
    (direct::PATH, &direct::GEOMETRY, &[]),
    (threaded::PATH, &direct::GEOMETRY, &[]),
    (instanced::PATH, &instanced::GEOMETRY, &[]),
    (indirect::PATH, &instanced::GEOMETRY, &[]),
    (gpu_cull::PATH, &gpu_cull::GEOMETRY, &[gpu_cull::CULL]),
    (mesh::PATH, &mesh::GEOMETRY, &[]),
    (tessellation::PATH, &tessellation::GEOMETRY, &[]),
];

/// The paths that Oreum comes with.
pub const BUILT_IN: &[PathInfo] = &{
    let (mut paths, mut index) = ([list::PATH; TABLE.len()], 0);
    while index < paths.len() {
        paths[index] = TABLE[index].0;
        index += 1;
    }
    paths
};

/// A draw path's entry in a list.
#[derive(Clone, Copy, Debug)]
pub struct PathInfo {
    /// What `--path` calls it.
    pub name: &'static str,
    /// How its triangles reach the GPU, in one line.
    pub summary: &'static str,
    /// Which triangles the path draws.
    pub surface: SurfaceKind,
    /// Says what a device lacks to run it.
    pub support: fn(&Adapter) -> Result<(), String>,
    /// Builds its buffers.
    pub create: fn(&mut Setup) -> Result<Box<dyn DrawPath>>,
}

impl PathInfo {
    /// Fails, and says what to do, if the device or the terrain rules the path out.
    pub(super) fn check_support(&self, device: &Device, terrain: &Heightmap) -> Result<()> {
        let reason = match (self.support)(device.adapter()) {
            Err(reason) => format!("{reason}; choose another path"),
            Ok(()) if self.surface == SurfaceKind::Lod || terrain.stream().is_none() => return Ok(()),
            Ok(()) => "it needs every sample at once, and this terrain is streamed; choose a lod path".into(),
        };
        Err(anyhow!("{}: {reason}", self.cannot_use()))
    }

    pub(super) fn cannot_use(&self) -> String {
        format!("the {} path cannot be used", self.name)
    }
}

/// The triangles that a path draws. Paths that draw `Full` give one picture, and so do those that draw `Lod`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum SurfaceKind {
    /// Every sample.
    Full,
    /// The patches that the renderer selects.
    Lod,
    /// Triangles that the driver chooses, between samples that the path chooses.
    Driver,
}

/// A built path.
pub trait DrawPath {
    /// Chooses the triangles for a frame, if the path does that itself, and returns the pixel error that they meet.
    fn select(&mut self, _frustum: &Frustum, _pixel_error: f64) -> f64 {
        0.0
    }

    /// For a path that chooses its own triangles: where it leaves samples out, so that the block's sides can meet its edge.
    fn squares(&self) -> &[Square] {
        &[]
    }

    /// Whether it wants the patches that are out of sight too, to cull them on the GPU: see [`Frame::patch_buffer`].
    fn culls_patches(&self) -> bool {
        false
    }

    /// Catches up with changed heights. Only a path that keeps heights or bounds of its own need do anything.
    fn follow(&mut self, _staging: &mut Staging, _terrain: &Heightmap, _changed: Region) -> Result<()> {
        Ok(())
    }

    /// Records the terrain's draws for one frame.
    fn record(&mut self, frame: &mut Frame) -> Result<Drawn>;

    /// For a path that leaves a count on the GPU: the triangles in its last frame.
    fn read_triangle_count(&self, _staging: &mut Staging) -> Result<Option<u64>> {
        Ok(None)
    }
}

/// A square of the map whose edges are drawn with every `step`-th sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Square {
    /// Its north-west sample.
    pub origin: UVec2,
    /// In samples.
    pub side: u32,
    /// In samples.
    pub step: u32,
}

/// What a path submitted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Drawn {
    /// Triangles, not counting those that only join strips.
    pub triangles: u64,
    /// Draw calls recorded; an indirect call counts once.
    pub draws: u32,
}

/// The path with this name.
pub fn find<'a>(paths: &'a [PathInfo], name: &str) -> Result<&'a PathInfo> {
    paths.iter().find(|path| path.name == name).with_context(|| {
        let names: Vec<_> = paths.iter().map(|path| path.name).collect();
        format!("there is no draw path \"{name}\"; choose one of: {}", names.join(", "))
    })
}

/// Whether a path of this name comes with Oreum.
pub fn is_built_in(name: &str) -> bool {
    pipelines_of(name).is_some()
}

/// The geometry and the compute shaders of a built-in path.
pub(super) fn pipelines_of(name: &str) -> Option<(&'static Geometry, &'static [Compute])> {
    TABLE.into_iter().find(|(info, ..)| info.name == name).map(|(_, geometry, compute)| (geometry, compute))
}

/// The `support` of a path that needs nothing beyond Vulkan 1.3.
pub fn everywhere(_: &Adapter) -> Result<(), String> {
    Ok(())
}

/// For a `support`: names those of the features that are missing.
pub fn needs(features: &[(&str, bool)]) -> Result<(), String> {
    let missing: Vec<_> = features.iter().filter(|(_, is_present)| !is_present).map(|(name, _)| *name).collect();
    if missing.is_empty() { Ok(()) } else { Err(format!("the device lacks {}", missing.join(" and "))) }
}
