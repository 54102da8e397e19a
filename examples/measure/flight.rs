//! Measures a flight over a streamed map against one over a small map, as the window would draw them.
//!
//! `cargo run --release --example flight -- small.tif large.tif [FRAMES]`. Memory is read from Linux's `/proc`.

use std::f64::consts::TAU;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::Parser;
use oreum::bench::statistics::median;
use oreum::glam::{DVec2, DVec3, Vec3Swizzles};
use oreum::gpu::{Device, OpenOptions};
use oreum::render::{FrameStats, PreparedPath, Renderer, paths};
use oreum::scene::{Camera, Scene, SceneOptions, View};

/// In cells a frame. The fast flight crosses a tile in every fourth frame.
const LOW_SPEED: f64 = 4.0;
const FAST_SPEED: f64 = 64.0;
/// In cells, above the highest ground close ahead.
const CLEARANCE: f64 = 10.0;

#[derive(Parser)]
struct Flags {
    small: PathBuf,
    large: PathBuf,
    /// Of the fast flight
    #[arg(default_value_t = 2000)]
    frames: usize,
    #[command(flatten)]
    scene: SceneOptions,
}

struct Flier {
    scene: Scene,
    renderer: Renderer,
    path: PreparedPath,
}

impl Flier {
    fn new(device: &Arc<Device>, options: SceneOptions) -> Result<Self> {
        let scene = Scene::load(&options, &mut Vec::new())?;
        let mut renderer = Renderer::new(device, &scene)?;
        Ok(Self { path: renderer.prepare(paths::BUILT_IN, &scene.path)?, scene, renderer })
    }

    /// Round a circle, looking ahead and a little down.
    fn route(&self, speed: f64, frames: usize) -> Vec<View> {
        let terrain = &self.scene.terrain;
        let (radius, cell) = (0.35 * terrain.extent().min_element(), terrain.cell().x);
        let place = |cells: f64| terrain.extent() / 2.0 + radius * DVec2::from_angle((cells * cell / radius) % TAU);
        let view = |frame: usize| {
            let flown = frame as f64 * speed;
            let ground = (0..8)
                .map(|step| terrain.surface(place(flown + 4.0 * f64::from(step)) / terrain.cell()))
                .fold(f64::MIN, f64::max);
            let eye = place(flown).extend(ground + CLEARANCE * cell).xzy();
            let target = place(flown + 50.0).extend(eye.y).xzy() - 8.0 * cell * DVec3::Y;
            View { camera: Camera { eye, target, ..self.scene.view.camera }, ..self.scene.view }
        };
        (0..frames).map(view).collect()
    }

    fn time(&mut self, view: &View) -> Result<(f64, FrameStats)> {
        let start = Instant::now();
        let frame = self.renderer.draw(&mut self.path, view)?;
        self.renderer.device().wait(frame.ticket)?;
        Ok((start.elapsed().as_secs_f64() * 1e3, frame))
    }

    /// Has the tiles and the pipelines for a view made.
    fn start_at(&mut self, view: &View) -> Result<()> {
        self.renderer.settle(&self.path, view)?;
        self.time(view).map(drop)
    }
}

fn mebibytes(field: &str) -> Result<u64> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix(field)).context("no such field")?;
    Ok(line.trim().trim_end_matches(" kB").parse::<u64>()? / 1024)
}

fn main() -> Result<()> {
    let (flags, device) = (Flags::parse(), OpenOptions::default().open()?);
    let mut large = Flier::new(&device, flags.scene.clone().with_input(&flags.large)?)?;
    let (fast, low) = (large.route(FAST_SPEED, flags.frames), large.route(LOW_SPEED, 100));
    large.scene.terrain.stream().context("the large map is not streamed")?.stop_waiting();

    large.start_at(&fast[0])?;
    let (mut times, mut bounds, mut memory) = (Vec::new(), Vec::new(), Vec::new());
    let mut most_wanted = 0;
    for (index, view) in fast.iter().enumerate() {
        let (time, frame) = large.time(view)?;
        times.push(time);
        bounds.push(frame.pixel_error);
        most_wanted = most_wanted.max(frame.residency.unwrap_or_default().wanted);
        if (index + 1) % flags.frames.div_ceil(10) == 0 {
            memory.push(mebibytes("VmRSS:")?);
        }
    }
    let (usual, slowest) = (median(&times), times.iter().copied().fold(0.0, f64::max));
    let within = bounds.iter().filter(|&&bound| bound <= fast[0].drawing.pixel_error).count();
    println!("fast flight: median {usual:.2} ms, slowest {slowest:.2} ms, {:.2} times", slowest / usual);
    println!("the bound held in {within} of {} frames, and the median met was {:.1} px", fast.len(), median(&bounds));
    println!("a view needed up to {most_wanted} tiles");
    println!("resident MiB at each tenth: {memory:?}; peak {}", mebibytes("VmHWM:")?);

    let mut small = Flier::new(&device, flags.scene.with_input(&flags.small)?)?;
    let overviews = [&small, &large].map(|flier| vec![flier.scene.view; 30]);
    for (name, [over_small, over_large]) in
        [("overview", overviews), ("low flight", [small.route(LOW_SPEED, low.len()), low])]
    {
        small.start_at(&over_small[0])?;
        large.start_at(&over_large[0])?;
        let pair = |(a, b)| Ok((small.time(a)?.0, large.time(b)?.0));
        let (first, second): (Vec<_>, Vec<_>) = over_small.iter().zip(&over_large).map(pair).collect::<Result<_>>()?;
        let (first, second) = (median(&first), median(&second));
        println!("{name}: {first:.2} ms small, {second:.2} ms large, {:.2} times", second / first);
    }
    Ok(())
}
