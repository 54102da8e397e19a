//! Measures what the surface cache costs when things change: the camera, the sun, and the number of layers.
//!
//! `cargo run --release --example cache_costs -- [INPUT] [FLAGS]`. All that is compared is drawn by turns, view by view.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use clap::Parser;
use oreum::bench::Motion;
use oreum::gpu::{Device, OpenOptions};
use oreum::render::{PreparedPath, Renderer, paths};
use oreum::scene::{Light, Scene, SceneOptions, View};

const MATERIALS: [&str; 4] = ["grass", "scrub", "rock", "snow"];

#[derive(Parser)]
struct Flags {
    input: Option<PathBuf>,
    /// In each row
    #[arg(long, default_value_t = 60)]
    frames: u32,
    #[command(flatten)]
    scene: SceneOptions,
}

struct Subject {
    scene: Scene,
    renderer: Renderer,
    path: PreparedPath,
}

impl Subject {
    fn new(device: &Arc<Device>, options: &SceneOptions) -> Result<Self> {
        let scene = Scene::load(options, &mut Vec::new())?;
        let mut renderer = Renderer::new(device, &scene)?;
        Ok(Self { path: renderer.prepare(paths::BUILT_IN, &scene.path)?, scene, renderer })
    }

    fn milliseconds(&mut self, view: &View) -> Result<f64> {
        let start = Instant::now();
        let frame = self.renderer.draw(&mut self.path, view)?;
        self.renderer.device().wait(frame.ticket)?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    }
}

/// Means, so that a rare slow frame counts. The first view only gets both there.
fn row(name: &str, views: &[View], mut pair: impl FnMut(&View) -> Result<[f64; 2]>) -> Result<()> {
    let pairs = views.iter().map(&mut pair).collect::<Result<Vec<_>>>()?;
    let [this, that] =
        [0, 1].map(|side| pairs[1..].iter().map(|pair| pair[side]).sum::<f64>() / (pairs.len() - 1) as f64);
    println!("{name:<44} {this:>7.2} ms against {that:>7.2}: {:.2} times", this / that);
    Ok(())
}

fn main() -> Result<()> {
    let (flags, device) = (Flags::parse(), OpenOptions::default().open()?);
    let options = flags.input.iter().try_fold(flags.scene, |options, input| options.with_input(input))?;
    let mut subject = Subject::new(&device, &options)?;
    let (start, terrain) = (subject.scene.view, subject.scene.terrain.clone());
    // The benchmark's laps take half a minute at 60 frames a second, or at 15 with four steps a frame.
    let route = |motion: Motion, steps: u32| -> Vec<_> {
        let camera = |frame| motion.camera(start.camera, &terrain, frame * steps);
        (0..=flags.frames).map(|frame| View { camera: camera(frame), ..start }).collect()
    };
    let sun = |frame| Light { azimuth: start.light.azimuth + f64::from(frame), ..start.light };
    let changes = [
        ("orbit", route(Motion::Orbit, 1)),
        ("orbit, 4 times as fast", route(Motion::Orbit, 4)),
        ("flyover", route(Motion::Flyover, 1)),
        ("flyover, 4 times as fast", route(Motion::Flyover, 4)),
        ("turning sun", (0..=flags.frames).map(|frame| View { light: sun(frame), ..start }).collect()),
    ];
    for (name, views) in &changes {
        let moving_then_still = |view: &View| Ok([subject.milliseconds(view)?, subject.milliseconds(view)?]);
        row(&format!("{name}, against still"), views, moving_then_still)?;
    }

    let with_layers = |count| {
        let mut options = options.clone();
        options.ground.layers = MATERIALS.iter().cycle().take(count).map(|name| PathBuf::from(name).into()).collect();
        Subject::new(&device, &options)
    };
    let (mut many, mut few) = (with_layers(16)?, with_layers(4)?);
    for (name, motion) in [("still", Motion::Still), ("orbit", Motion::Orbit), ("flyover", Motion::Flyover)] {
        let both = |view: &View| Ok([many.milliseconds(view)?, few.milliseconds(view)?]);
        row(&format!("16 layers against 4, {name}"), &route(motion, 1), both)?;
    }
    Ok(())
}
