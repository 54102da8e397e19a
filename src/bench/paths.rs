//! The benchmark of draw paths.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::motion::FRAMES_PER_LAP;
use super::proof::Proof;
use super::proof::references::{LOD_REFERENCE, References};
use super::report::{Entry, Kind, Pictures, Report, Sample, Status};
use super::rounds::{BUDGET_SECONDS, Plan};
use super::settings::settings;
use super::statistics::median;
use super::sweep::Setting;
use super::{BenchOptions, Motion};
use crate::gpu::Device;
use crate::progress::Progress;
use crate::render::paths::{self, PathInfo};
use crate::render::{FrameStats, PreparedPath, Renderer};
use crate::scene::{PathChoice, Scene, View};

const WARM_UP: Duration = Duration::from_millis(100);
/// With a moving camera, the pictures are also proved a quarter of a lap on.
const SECOND_PROOF_FRAME: u32 = FRAMES_PER_LAP / 4;

/// Proves and times the paths that `options` chooses among `paths`.
pub fn compare_paths(
    device: &Arc<Device>,
    scene: &Scene,
    paths: &[PathInfo],
    options: &BenchOptions,
) -> Result<Report> {
    let mut chosen =
        options.paths.iter().map(|name| paths::find(paths, name.trim()).copied()).collect::<Result<Vec<_>>>()?;
    if chosen.is_empty() {
        chosen = paths.to_vec();
    }
    let mut seen = HashSet::new();
    chosen.retain(|path| seen.insert(path.name));

    let deadline = Instant::now() + Duration::from_secs_f64(BUDGET_SECONDS);
    let mut renderer = Renderer::new(device, scene)?;
    renderer.time_passes();
    let mut report = Report::new(Kind::Paths, device, settings(scene, options));
    device.wait_idle()?;
    report.shared_memory_bytes = Some(device.allocated_bytes());

    let cases = options.sweep.as_ref().map_or(vec![None], |sweep| sweep.0.iter().map(Some).collect());
    let mut scene = scene.clone();
    for (name, setting) in cases.iter().flatten() {
        let most = device.limits().max_image_side;
        ensure!(
            !matches!(setting, Setting::Size(size) if size.max_element() > most),
            "{name} is over this device's limit of {most} a side"
        );
    }
    for (index, case) in cases.iter().enumerate().take_while(|_| !options.is_stopped()) {
        case.inspect(|(_, setting)| setting.apply(&mut scene));
        let allowed = deadline.saturating_duration_since(Instant::now()) / (cases.len() - index) as u32;
        let mut run =
            Run { renderer: &mut renderer, scene: &scene, paths: &chosen, options, deadline: Instant::now() + allowed };
        run.case(case.map(|(name, _)| name.clone()), &mut report)?;
    }
    report.finish(options)
}

struct Run<'a> {
    renderer: &'a mut Renderer,
    scene: &'a Scene,
    paths: &'a [PathInfo],
    options: &'a BenchOptions,
    deadline: Instant,
}

/// A path that passed.
struct Contender {
    path: PreparedPath,
    /// Its place among the entries.
    entry: usize,
    seconds_per_frame: f64,
    /// Whether frames before and after the timed ones must keep the queue full.
    overlaps: bool,
    /// What each of its turns takes besides its frames.
    seconds_per_turn: f64,
}

impl Run<'_> {
    fn case(&mut self, name: Option<String>, report: &mut Report) -> Result<()> {
        let label = name.as_deref().unwrap_or("the paths");
        let progress = Progress::start(format!("proving {label}"), Some(self.paths.len() as u64));
        let references = self.references(&mut report.warnings)?;
        let (mut entries, mut contenders) = (Vec::new(), Vec::new());
        for info in self.paths.iter().take_while(|_| !self.options.is_stopped()) {
            let mut entry = Entry { surface: Some(info.surface), ..Entry::new(info.name, name.clone()) };
            match self.prepare(info.name) {
                Ok(mut path) => {
                    self.prove(&mut path, &references, &mut entry)?;
                    if entry.status == Status::Ok {
                        contenders.push(self.warm_up(path, entries.len())?);
                    }
                }
                Err(error) => entry.fail(
                    Status::Unsupported,
                    (info.support)(self.renderer.device().adapter()).err().unwrap_or(format!("{error:#}")),
                ),
            }
            entries.push(entry);
            progress.advance(1);
        }
        drop((progress, references));

        // The control is the default path if that runs, and otherwise the cheapest.
        let cost = |contender: &&Contender| {
            if contender.path.info().name == LOD_REFERENCE { 0.0 } else { contender.seconds_per_frame }
        };
        if let Some(original) = contenders.iter().min_by(|a, b| cost(a).total_cmp(&cost(b))) {
            let twin = self.prepare(original.path.info().name)?;
            contenders.push(self.warm_up(twin, original.entry)?);
        }
        let seconds = |of: fn(&Contender) -> f64| contenders.iter().map(of).sum::<f64>();
        let left = self.deadline.saturating_duration_since(Instant::now()).as_secs_f64();
        let plan = Plan::fitting(
            self.options,
            left,
            seconds(|one| one.seconds_per_frame),
            seconds(|one| one.seconds_per_turn),
        );
        let rounds = plan.run(label, contenders.len(), self.options, |index, round| {
            let Contender { path, overlaps, .. } = &mut contenders[index];
            // Short rounds would otherwise never get a moving camera far from its start.
            let first = round * FRAMES_PER_LAP / plan.rounds;
            self.time(path, first..first + plan.frames, *overlaps)
        })?;
        report.add_case(name, entries, contenders.iter().map(|contender| contender.entry).zip(rounds).collect());
        Ok(())
    }

    fn prepare(&mut self, name: &str) -> Result<PreparedPath> {
        self.renderer.prepare(self.paths, &PathChoice { name: name.to_owned(), ..self.scene.path })
    }

    fn view(&self, frame: u32) -> View {
        View {
            camera: self.options.motion.camera(self.scene.view.camera, &self.scene.terrain, frame),
            ..self.scene.view
        }
    }

    fn references(&mut self, warnings: &mut Vec<String>) -> Result<Vec<References>> {
        let frames: &[u32] = if self.options.motion == Motion::Still { &[0] } else { &[0, SECOND_PROOF_FRAME] };
        let views = Vec::from_iter(frames.iter().map(|&frame| self.view(frame)));
        References::of_views(self.renderer, self.scene, &views, warnings)
    }

    fn prove(&mut self, path: &mut PreparedPath, references: &[References], entry: &mut Entry) -> Result<()> {
        let (mut worst, size) = (Proof::default(), self.scene.view.size);
        for references in references {
            let (proof, picture) = references.prove(self.renderer, self.scene, path)?;
            let (other, other_name) = references.to_show_beside(path.info(), self.scene);
            // The page shows the first view, or the first that fails.
            if entry.pictures.is_none() || (proof.fault(size).is_some() && worst.fault(size).is_none()) {
                entry.pictures = Some(Pictures::new(&picture, other, other_name));
            }
            worst = worst.worst(proof);
        }
        if let Some(fault) = worst.fault(size) {
            entry.fail(Status::Mismatch, fault);
        }
        (entry.proof, entry.memory_bytes) = (Some(worst), Some(path.memory_bytes()));
        Ok(())
    }

    fn warm_up(&mut self, mut path: PreparedPath, entry: usize) -> Result<Contender> {
        let (start, mut samples) = (Instant::now(), Vec::new());
        while samples.is_empty() || start.elapsed() < WARM_UP {
            samples.extend(self.time(&mut path, 0..1, false)?);
        }
        let typical = |of: fn(&Sample) -> f64| median(&samples.iter().map(of).collect::<Vec<_>>());
        let (frame_ms, cpu_ms) = (typical(|sample| sample.frame_ms.into()), typical(Sample::cpu_ms));
        // Where frames are long and nearly all the GPU's, overlap changes nothing, and two more would be dear.
        let (overlaps, seconds_per_frame) = (frame_ms < 30.0 || cpu_ms > frame_ms / 50.0, frame_ms / 1e3);
        let arriving = (start.elapsed().as_secs_f64() / samples.len() as f64 - seconds_per_frame).max(0.0);
        let seconds_per_turn = arriving + if overlaps { 2.0 * seconds_per_frame } else { 0.0 };
        Ok(Contender { path, entry, seconds_per_frame, overlaps, seconds_per_turn })
    }

    /// Draws with two frames in flight. A frame's time runs from the end of the frame before it to its own end.
    fn time(&mut self, path: &mut PreparedPath, frames: Range<u32>, overlaps: bool) -> Result<Vec<Sample>> {
        let extra = u32::from(overlaps && !self.meets_new_tiles());
        // A lap on, so that there are frames before the first.
        let frames = frames.start + FRAMES_PER_LAP..frames.end + FRAMES_PER_LAP;
        if self.options.motion != Motion::Still {
            // Another path has just come this way, and this one must not find its pages.
            self.renderer.invalidate_pages();
            self.time_settled(path, frames.start - extra - 1)?;
        }
        if self.meets_new_tiles() {
            return frames
                .take_while(|_| !self.options.is_stopped())
                .map(|number| self.time_settled(path, number))
                .collect();
        }
        self.renderer.settle(path, &self.view(frames.start))?;
        let numbers = frames.start - extra..frames.end + extra;
        let (mut samples, mut running, mut last_end) = (Vec::new(), None::<FrameStats>, Instant::now());
        for number in numbers.take_while(|_| !self.options.is_stopped()).map(Some).chain([None]) {
            let next = number.map(|number| self.renderer.draw(path, &self.view(number))).transpose()?;
            if let Some(frame) = std::mem::replace(&mut running, next) {
                // The clock is read first, because lavapipe finishes the next frame too before it gives timestamps.
                self.renderer.device().wait(frame.ticket)?;
                let (end, passes) = (Instant::now(), self.renderer.pass_times(&frame)?);
                samples.push(Sample::of_frame(&frame, end - std::mem::replace(&mut last_end, end), &passes));
            }
        }
        Ok(samples.into_iter().skip(extra as usize).take(frames.len()).collect())
    }

    fn meets_new_tiles(&self) -> bool {
        self.scene.terrain.stream().is_some() && self.options.motion != Motion::Still
    }

    /// One frame by itself, once its tiles are on the GPU. Loading is no path's work, and would fall to whichever ran first.
    fn time_settled(&mut self, path: &mut PreparedPath, number: u32) -> Result<Sample> {
        let view = self.view(number);
        self.renderer.settle(path, &view)?;
        self.renderer.device().wait_idle()?;
        let start = Instant::now();
        let frame = self.renderer.draw(path, &view)?;
        let passes = self.renderer.pass_times(&frame)?;
        Ok(Sample::of_frame(&frame, start.elapsed(), &passes))
    }
}
