//! Checks the benchmark itself on this machine: ten runs of `instanced` against a path that does a quarter more work.
//!
//! It takes the flags of `oreum bench`: `cargo run --release --example sensitivity -- --rounds 12 --frames 1`.

use anyhow::Result;
use clap::Parser;
use oreum::bench::statistics::Call;
use oreum::bench::{BenchOptions, compare_paths};
use oreum::gpu::OpenOptions;
use oreum::render::Frame;
use oreum::render::paths::{self, BUILT_IN, DrawPath, Drawn, PathInfo};
use oreum::scene::{Scene, SceneOptions};

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    bench: BenchOptions,
    #[command(flatten)]
    scene: SceneOptions,
}

/// Draws the middle quarter of the patches a second time, which leaves the picture as it was.
struct Heavier(Box<dyn DrawPath>);

impl DrawPath for Heavier {
    fn record(&mut self, frame: &mut Frame) -> Result<Drawn> {
        let all = self.0.record(frame)?;
        frame.patches = &frame.patches[frame.patches.len() * 3 / 8..frame.patches.len() * 5 / 8];
        let again = self.0.record(frame)?;
        Ok(Drawn { triangles: all.triangles + again.triangles, draws: all.draws + again.draws })
    }
}

fn main() -> Result<()> {
    let flags = Flags::parse();
    let instanced = *paths::find(BUILT_IN, "instanced")?;
    let heavier = PathInfo {
        name: "heavier",
        create: |setup| Ok(Box::new(Heavier((paths::find(BUILT_IN, "instanced")?.create)(setup)?))),
        ..instanced
    };
    let (scene, device) = (Scene::load(&flags.scene, &mut Vec::new())?, OpenOptions::default().open()?);

    let (mut ties, mut slower) = (0, 0);
    for _ in 0..10 {
        let report = compare_paths(&device, &scene, &[instanced, heavier], &flags.bench)?;
        if let (Some(control), Some(ratio)) = (&report.cases[0].control, report.results[1].versus_fastest) {
            println!("control {}, heavier {ratio}", control.noise);
            ties += u32::from(control.noise.call == Call::Tie);
            slower += u32::from(ratio.call == Call::Slower);
        }
    }
    println!("The control was a tie in {ties} of 10 runs, and the heavier path slower in {slower}.");
    Ok(())
}
