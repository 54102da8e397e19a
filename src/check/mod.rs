//! `oreum check`: whether Oreum is right on this device. `docs/devices.md` lists the checks and what each allows.
//!
//! Each holds what the GPU draws against something that was made another way: the CPU's rays, a closed form, another
//! driver's picture, or a simpler way to draw the same. The benchmark and the tests use the same [`oracles`].

mod against_cpu;
mod against_itself;
pub mod oracles;
mod paths;
pub mod pictures;
pub mod scenes;
mod speed;

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use crate::gpu::Device;
use crate::options::{Choice, choice};
use crate::progress::Progress;
use crate::render::paths::PathInfo;

choice! {
    /// Checks that belong together, and share the first part of their names.
    pub enum Group {
        /// Each way to upload gives back its bytes
        Uploads,
        /// Sunlight against its closed form, and shadows against the CPU's rays
        Light,
        /// Depth and layer weights against the CPU's picks
        Picks,
        /// Whole pictures at each quality, against those of another driver
        Pictures,
        /// The surface cache against direct shading
        SurfaceCache,
        /// A streamed map against the same map held whole
        Streaming,
        /// An edit against a fresh load, on every path
        Edits,
        /// The benchmark's proof of every path, at each quality
        Paths,
        /// Frame times, and the last frame of each run against that frame alone
        Frames,
    }
}

/// How a check ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    /// The result was right.
    Ok,
    /// The device lacks an optional feature that it needs.
    Unsupported,
    /// The result was wrong, or there was none.
    Failed,
}

/// One line of the report.
#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    /// Such as `paths/high/mesh`.
    pub name: String,
    /// How the check ended.
    pub status: Status,
    /// What was measured, or what went wrong.
    pub detail: String,
}

impl Outcome {
    /// From a check's description of what it measured, or its failure.
    pub fn of(name: String, result: Result<String>) -> Self {
        match result {
            Ok(detail) => Self { name, status: Status::Ok, detail },
            Err(error) => Self { name, status: Status::Failed, detail: format!("{error:#}") },
        }
    }
}

/// Runs a group of checks, and returns their outcomes. One that fails does not stop the others.
pub fn run(device: &Arc<Device>, paths: &[PathInfo], group: Group) -> Vec<Outcome> {
    let _progress = Progress::start(format!("checking {}", group.name()), None);
    let mut checks = Checks { device, paths, group, outcomes: Vec::new() };
    let set_up = match group {
        Group::Uploads => against_cpu::uploads(&mut checks),
        Group::Light => against_cpu::light(&mut checks),
        Group::Picks => against_cpu::picks(&mut checks),
        Group::Pictures => pictures::compare_all(&mut checks),
        Group::SurfaceCache => against_itself::surface_cache(&mut checks),
        Group::Streaming => against_itself::streaming(&mut checks),
        Group::Edits => against_itself::edits(&mut checks),
        Group::Paths => paths::prove_all(&mut checks),
        Group::Frames => speed::frames(&mut checks),
    };
    checks.outcomes.extend(set_up.err().map(|error| Outcome::of(group.name().into(), Err(error))));
    checks.outcomes
}

/// A group of checks while it runs.
struct Checks<'a> {
    device: &'a Arc<Device>,
    paths: &'a [PathInfo],
    group: Group,
    outcomes: Vec<Outcome>,
}

impl Checks<'_> {
    fn check(&mut self, name: &str, check: impl FnOnce() -> Result<String>) {
        self.outcomes.push(Outcome::of(format!("{}/{name}", self.group.name()), check()));
    }

    fn unsupported(&mut self, name: &str, reason: String) {
        self.outcomes.push(Outcome {
            name: format!("{}/{name}", self.group.name()),
            status: Status::Unsupported,
            detail: reason,
        });
    }

    /// Runs a check of one path, unless the device cannot run that path.
    fn check_path(&mut self, name: &str, path: &PathInfo, check: impl FnOnce() -> Result<String>) {
        match (path.support)(self.device.adapter()) {
            Ok(()) => self.check(name, check),
            Err(reason) => self.unsupported(name, reason),
        }
    }
}
