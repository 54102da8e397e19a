//! A benchmark's results. These types are its JSON, field for field.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::{Result, ensure};
use image::imageops::thumbnail;
use image::{GrayImage, RgbImage};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::proof::{Proof, picture::Picture};
use super::statistics::{Ratio, Time, median};
use super::{BenchOptions, verdict};
use crate::gpu::Device;
use crate::render::FrameStats;
use crate::render::paths::SurfaceKind;

pub(super) const VERSION: u32 = 1;
const THUMBNAIL_WIDTH: u32 = 640;

/// One run of the benchmark.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Report {
    /// The version of this format.
    pub version: u32,
    /// The version of the program.
    pub oreum: String,
    /// What was compared.
    pub kind: Kind,
    /// The process's arguments.
    pub command_line: Vec<String>,
    /// The device's name.
    pub device: String,
    /// Discrete, integrated, software, and so on.
    pub device_type: String,
    /// The driver's name and version.
    pub driver: String,
    /// What the times depend on. A sweep overrides one of them in each case.
    pub settings: BTreeMap<String, Value>,
    /// The GPU memory that all paths share: tiles, textures and the staging ring.
    pub shared_memory_bytes: Option<u64>,
    /// Whether it was stopped before its last round.
    pub interrupted: bool,
    /// Reasons to take the figures with care.
    pub warnings: Vec<String>,
    /// One for each value of a sweep, or one in all.
    pub cases: Vec<Case>,
    /// Each path in each case.
    pub results: Vec<Entry>,
}

/// What a benchmark compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Draw paths.
    Paths,
    /// Ways to upload. Each counts as a path, and each upload as a frame.
    Uploads,
}

/// Paths that were timed in the same rounds.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Case {
    /// As in `patch-size 8`. `None` unless there is a sweep.
    pub name: Option<String>,
    /// Rounds that finished.
    pub rounds: usize,
    /// Frames for each path in each round.
    pub frames: usize,
    /// What the times show, in sentences.
    pub verdict: Vec<String>,
    /// `None` if nothing was timed.
    pub control: Option<Control>,
}

/// One path built and timed a second time, as if it were another. Any difference is noise.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Control {
    /// The name of the path that was timed twice.
    pub path: String,
    /// The second's frame time over the first's.
    #[serde(flatten)]
    pub noise: Ratio,
    /// The second's frames, round by round.
    pub samples: Vec<Vec<Sample>>,
}

/// Whether a path was timed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Status {
    /// The path was timed.
    #[default]
    Ok,
    /// The device cannot run it.
    Unsupported,
    /// It drew or uploaded the wrong thing.
    Mismatch,
}

/// One path in one case. Counts are medians over its frames.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Entry {
    /// Its name.
    pub path: String,
    /// The name of its [`Case`].
    pub case: Option<String>,
    /// Whether it was timed.
    pub status: Status,
    /// Why the path was not timed.
    pub reason: Option<String>,
    /// The triangles that it draws.
    pub surface: Option<SurfaceKind>,
    /// What its pictures showed.
    pub proof: Option<Proof>,
    /// 1 for the fastest. Paths that tie share a rank.
    pub rank: Option<usize>,
    /// Its frame time over the fastest's.
    pub versus_fastest: Option<Ratio>,
    /// Triangles in a frame.
    pub triangles: Option<u64>,
    /// Draw calls in a frame.
    pub draws: Option<u64>,
    /// Bytes uploaded in a frame.
    pub uploaded_bytes: Option<u64>,
    /// Its own buffers.
    pub memory_bytes: Option<u64>,
    /// From the end of one frame to the end of the next.
    pub frame_ms: Option<Time>,
    /// The sum of its passes. `None` on a device with no timestamps.
    pub gpu_ms: Option<Time>,
    /// The sum of select, record and submit.
    pub cpu_ms: Option<Time>,
    /// The GPU's time in each pass.
    pub gpu_passes_ms: BTreeMap<String, Time>,
    /// `select`, `record` and `submit`.
    pub cpu_parts_ms: BTreeMap<String, Time>,
    /// Its frames, round by round.
    pub samples: Vec<Vec<Sample>>,
    #[serde(skip)]
    pub(super) pictures: Option<Pictures>,
}

/// One frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// From the end of the frame before to its own end.
    pub frame_ms: f32,
    /// The CPU's time to choose its triangles.
    pub select_ms: f32,
    /// The CPU's time to record its commands.
    pub record_ms: f32,
    /// The CPU's time to submit its commands.
    pub submit_ms: f32,
    /// The GPU's time in each pass.
    pub gpu_passes_ms: BTreeMap<String, f32>,
    /// The triangles that it drew.
    pub triangles: u64,
    /// Draw calls.
    pub draws: u32,
    /// What the CPU wrote for it.
    pub uploaded_bytes: u64,
}

#[derive(Clone, Debug)]
pub(super) struct Pictures {
    pub color: RgbImage,
    pub difference: GrayImage,
    pub against: &'static str,
}

impl Report {
    pub(super) fn new(kind: Kind, device: &Device, mut settings: BTreeMap<String, Value>) -> Self {
        let adapter = device.adapter();
        settings.insert("validate".into(), json!(device.is_validated()));
        settings.insert("threads".into(), json!(rayon::current_num_threads()));
        let warnings = [
            (adapter.is_software(), "This is a software device. A GPU ranks these differently."),
            (device.is_validated(), "Validation is on, and slows the CPU's side many times over."),
            (cfg!(debug_assertions), "This is a debug build, which slows the CPU's side."),
            (adapter.clock.is_none(), "This device has no timestamps, so there are no GPU times."),
        ];
        Self {
            version: VERSION,
            oreum: env!("CARGO_PKG_VERSION").into(),
            kind,
            command_line: std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect(),
            device: adapter.name.clone(),
            device_type: adapter.kind_name().into(),
            driver: adapter.driver.clone(),
            settings,
            shared_memory_bytes: None,
            interrupted: false,
            warnings: warnings.into_iter().filter(|(holds, _)| *holds).map(|(_, text)| text.into()).collect(),
            cases: Vec::new(),
            results: Vec::new(),
        }
    }

    /// `timed` pairs rounds with the index of their entry. Its last is the control.
    pub(super) fn add_case(
        &mut self,
        name: Option<String>,
        mut entries: Vec<Entry>,
        mut timed: Vec<(usize, Vec<Vec<Sample>>)>,
    ) {
        let twin = timed.pop();
        let (rounds, frames) =
            twin.as_ref().map_or((0, 0), |(_, rounds)| (rounds.len(), rounds.first().map_or(0, Vec::len)));
        if rounds == 0 && entries.iter().all(|entry| entry.status != Status::Mismatch) && twin.is_some() {
            return;
        }
        timed.into_iter().for_each(|(index, rounds)| entries[index].summarise(rounds, self.kind));
        let control = twin.filter(|(index, _)| entries[*index].frame_ms.is_some()).map(|(index, samples)| Control {
            path: entries[index].path.clone(),
            noise: Ratio::paired(&round_medians(&samples), &round_medians(&entries[index].samples)),
            samples,
        });
        verdict::rank(&mut entries);
        let mut case = Case { name, rounds, frames, verdict: Vec::new(), control };
        case.verdict = verdict::in_words(&case, &entries);
        self.cases.push(case);
        self.results.append(&mut entries);
    }

    pub(super) fn finish(mut self, options: &BenchOptions) -> Result<Self> {
        self.interrupted = options.is_stopped();
        ensure!(!self.results.is_empty(), "it was stopped before a round had finished, so there are no results");
        if self.interrupted {
            self.warnings.push("The run was stopped early. These are the rounds that finished.".into());
        }
        Ok(self)
    }

    /// The entries of one case.
    pub fn entries<'a>(&'a self, case: &'a Case) -> impl Iterator<Item = &'a Entry> + Clone {
        self.results.iter().filter(|entry| entry.case == case.name)
    }
}

impl Entry {
    pub(super) fn new(path: &str, case: Option<String>) -> Self {
        Self { path: path.to_owned(), case, ..Self::default() }
    }

    pub(super) fn fail(&mut self, status: Status, reason: String) {
        (self.status, self.reason) = (status, Some(reason));
    }

    fn summarise(&mut self, rounds: Vec<Vec<Sample>>, kind: Kind) {
        if self.status != Status::Ok {
            return;
        }
        let time = |of: &dyn Fn(&Sample) -> Option<f64>| {
            Time::of(&rounds.iter().map(|round| round.iter().filter_map(of).collect()).collect::<Vec<_>>())
        };
        let count =
            |of: fn(&Sample) -> u64| time(&|sample| Some(of(sample) as f64)).map(|count| count.median.round() as u64);
        self.frame_ms = time(&|sample| Some(sample.frame_ms.into()));
        self.uploaded_bytes = count(|sample| sample.uploaded_bytes);
        if kind == Kind::Paths {
            (self.triangles, self.draws) = (count(|sample| sample.triangles), count(|sample| sample.draws.into()));
            (self.gpu_ms, self.cpu_ms) = (time(&Sample::gpu_ms), time(&|sample| Some(sample.cpu_ms())));
            for (index, part) in Sample::CPU_PARTS.into_iter().enumerate() {
                self.cpu_parts_ms
                    .extend(time(&|sample| Some(sample.cpu_parts_ms()[index].into())).map(|time| (part.into(), time)));
            }
            for pass in rounds.iter().flatten().flat_map(|sample| sample.gpu_passes_ms.keys()).collect::<BTreeSet<_>>()
            {
                self.gpu_passes_ms.extend(
                    time(&|sample| sample.gpu_passes_ms.get(pass).map(|&ms| ms.into()))
                        .map(|time| (pass.clone(), time)),
                );
            }
        }
        self.samples = rounds;
    }
}

pub(super) fn round_medians(rounds: &[Vec<Sample>]) -> Vec<f64> {
    rounds.iter().map(|round| median(&round.iter().map(|sample| sample.frame_ms.into()).collect::<Vec<_>>())).collect()
}

impl Sample {
    pub(super) const CPU_PARTS: [&str; 3] = ["select", "record", "submit"];

    pub(super) fn of_frame(frame: &FrameStats, time: Duration, passes: &[(&str, f64)]) -> Self {
        let [frame_ms, select_ms, record_ms, submit_ms] =
            [time, frame.select, frame.record, frame.submit].map(|time| (time.as_secs_f64() * 1e3) as f32);
        let mut gpu_passes_ms = BTreeMap::new();
        passes.iter().for_each(|&(name, ms)| *gpu_passes_ms.entry(name.to_owned()).or_default() += ms as f32);
        let FrameStats { triangles, draws, uploaded_bytes, .. } = *frame;
        Self { frame_ms, select_ms, record_ms, submit_ms, gpu_passes_ms, triangles, draws, uploaded_bytes }
    }

    pub(super) fn cpu_parts_ms(&self) -> [f32; 3] {
        [self.select_ms, self.record_ms, self.submit_ms]
    }

    pub(super) fn cpu_ms(&self) -> f64 {
        self.cpu_parts_ms().iter().sum::<f32>().into()
    }

    pub(super) fn gpu_ms(&self) -> Option<f64> {
        self.gpu_passes_ms.values().map(|&ms| f64::from(ms)).reduce(|sum, ms| sum + ms)
    }
}

impl Pictures {
    pub fn new(picture: &Picture, other: &Picture, against: &'static str) -> Self {
        let difference = picture.difference(other, THUMBNAIL_WIDTH);
        Self { color: thumbnail(&picture.color, difference.width(), difference.height()), difference, against }
    }
}
