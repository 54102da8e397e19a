//! Resizes, switches, edits and reloads in a seeded random order, under synchronization validation.

use std::process::Command;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use fastrand::Rng;
use image::{Rgb, RgbImage};
use oreum::edit::Document;
use oreum::glam::{DQuat, DVec2, UVec2};
use oreum::render::paths::BUILT_IN;
use oreum::render::shaders::SOURCES;
use oreum::scene::{Quality, SceneOptions, Shading};
use oreum::viewer::{Remote, WindowOptions};

use super::desktop::{Desktop, Weston};
use super::{ROLE, window_options};
use crate::common::program::{Folder, Run};
use crate::common::strokes::Stroke;
use crate::common::{is_long, terrains};

const SEED: &str = "OREUM_TEST_SEED";
const SCENE: &str = "version = 1
terrain = { file = 'hills.r32', cell-size = 4 }
camera = { size = [160, 100] }
layer = [{ albedo = 'ground.png' }, { built-in = 'rock', rule = { min-slope = 25 } }]
";
/// Only so that a reload that never comes is a failure, and no hang.
const LONGEST_WAIT: u32 = 5000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Resize,
    Path,
    Quality,
    Shading,
    Stroke,
    Undo,
    Save,
    /// Until the next reload of its kind mends it.
    BreakTheScene,
    #[cfg(feature = "watch-shaders")]
    BreakAShader,
    ReloadHeights,
    ReloadImage,
    #[cfg(feature = "watch-shaders")]
    ReloadShader,
}

/// They are dealt like cards, so that a short run has some of each.
const DECK: &[Step] = {
    use Step::*;
    &[
        Resize,
        Resize,
        Resize,
        Resize,
        Path,
        Path,
        Path,
        Quality,
        Quality,
        Shading,
        Stroke,
        Stroke,
        Stroke,
        Undo,
        Save,
        BreakTheScene,
        #[cfg(feature = "watch-shaders")]
        BreakAShader,
        ReloadHeights,
        ReloadImage,
        #[cfg(feature = "watch-shaders")]
        ReloadShader,
    ]
};

#[derive(Debug)]
enum Awaited {
    Reloads(u32),
    /// One that names this.
    Fault(&'static str),
}

struct Soak {
    random: Rng,
    deck: Vec<Step>,
    done: Vec<Step>,
    /// The stroke that is going on, and its seconds so far.
    stroke: Option<(Stroke, f64)>,
    /// What the watch must do before the next step, and since which frame.
    awaited: Option<(Awaited, u32)>,
    /// The frames that were not spent waiting for a reload.
    frames: u32,
    sizes: Vec<UVec2>,
    most_allocations: usize,
}

pub fn on_x11() {
    let desktop = Desktop::new();
    let _manager = desktop.window_manager();
    soak(&desktop.folder, desktop.command_of(&std::env::current_exe().unwrap(), ""), 1);
}

pub fn on_wayland() {
    let weston = Weston::new();
    soak(&weston.folder, weston.command_of(&std::env::current_exe().unwrap(), ""), 2);
}

fn soak(folder: &Folder, mut command: Command, seed: u64) {
    for (name, text) in SOURCES {
        folder.write(name, text);
    }
    let seed = std::env::var(SEED).unwrap_or(seed.to_string());
    // A validation message or a leak makes the status 1.
    let run = Run::of(command.env(ROLE, "soak").env(SEED, seed)).succeeds();
    assert!(run.stdout.contains("frames"), "{}", run.stdout);
    println!("{}", run.stdout.trim());
}

pub fn program() -> Result<()> {
    let mut soak = Soak {
        random: Rng::with_seed(std::env::var(SEED)?.parse()?),
        deck: Vec::new(),
        done: Vec::new(),
        stroke: None,
        awaited: None,
        frames: 0,
        sizes: Vec::new(),
        most_allocations: 0,
    };
    soak.write_heights()?;
    soak.write_image()?;
    std::fs::write("scene.toml", SCENE)?;

    let shaders = cfg!(feature = "watch-shaders").then(|| "shaders".into());
    let options = WindowOptions { watch: true, shaders, ..window_options(u32::MAX) };
    let open = || Document::open(Some("scene.toml".as_ref()), &SceneOptions::default(), &mut Vec::new());
    oreum::viewer::run(open, BUILT_IN, &options, |remote| soak.steer(remote)).map(drop)
}

impl Soak {
    fn steer(&mut self, remote: &mut Remote) -> Result<()> {
        let view = &mut remote.document().scene.view;
        view.camera.eye = view.camera.target + DQuat::from_rotation_y(0.03) * (view.camera.eye - view.camera.target);
        if self.sizes.last() != Some(&view.size) {
            self.sizes.push(view.size);
        }
        // What is kept until the end is no leak to the validation layer, but it would pile up here.
        self.most_allocations = self.most_allocations.max(remote.device().allocations().len());
        ensure!(self.most_allocations < 120, "allocations pile up: {:?}", remote.device().allocations());

        self.awaited.take_if(|(awaited, _)| match *awaited {
            Awaited::Reloads(count) => remote.reloads() >= count,
            Awaited::Fault(name) => remote.faults().any(|fault| fault.contains(name)),
        });
        if let Some((awaited, since)) = &self.awaited {
            ensure!(remote.frames() < since + LONGEST_WAIT, "{:?} did not bring {awaited:?}", self.done.last());
            return Ok(());
        }
        self.frames += 1;
        if let Some((stroke, seconds)) = &mut self.stroke {
            *seconds += 0.1;
            stroke.extend(remote.document(), *seconds);
        }
        if self.frames >= if is_long() { 2000 } else { 100 } {
            return self.finish(remote);
        }
        if self.frames.is_multiple_of(3) {
            if self.deck.is_empty() {
                self.deck = DECK.into();
                self.random.shuffle(&mut self.deck);
            }
            let step = self.deck.remove(0);
            self.done.push(step);
            self.take(step, remote)?;
        }
        Ok(())
    }

    fn take(&mut self, step: Step, remote: &mut Remote) -> Result<()> {
        let random = &mut self.random;
        // A stroke goes on through a resize or a switch.
        if step > Step::Shading {
            self.stroke = None;
            remote.document().end_stroke();
        }
        match step {
            Step::Resize => remote.resize(UVec2::new(2 * random.u32(1..200), 2 * random.u32(1..140))),
            Step::Path => {
                let usable: Vec<_> =
                    BUILT_IN.iter().filter(|path| (path.support)(remote.device().adapter()).is_ok()).collect();
                remote.choose_path(usable[random.usize(..usable.len())].name)?;
            }
            Step::Quality => remote.ask(|drawing| drawing.quality = random.choice(Quality::value_variants()).copied()),
            Step::Shading => remote.ask(|drawing| {
                drawing.shading = random.choice(Shading::value_variants()).copied().filter(|_| random.bool());
                drawing.wireframe = Some(random.u8(..4) == 0);
            }),
            Step::Stroke => {
                let stroke = Stroke::random(random, remote.document(), self.done.len());
                remote.document().begin_stroke(stroke.brush)?;
                self.stroke = Some((stroke, 0.0));
            }
            Step::Undo => _ = remote.document().undo(),
            Step::Save => {
                // A copy, so that the files that are watched stay the same.
                remote.document().save_copy("copy.toml".as_ref())?;
            }
            Step::BreakTheScene => {
                while remote.document().undo() {}
                std::fs::write("scene.toml", format!("{SCENE}[light"))?;
                self.awaited = Some((Awaited::Fault("scene.toml, line"), remote.frames()));
            }
            #[cfg(feature = "watch-shaders")]
            Step::BreakAShader => {
                std::fs::write("shaders/depth.frag", "#version 460\nnonsense")?;
                self.awaited = Some((Awaited::Fault("depth.frag"), remote.frames()));
            }
            Step::ReloadHeights | Step::ReloadImage => {
                // Unsaved strokes would hold the reload back.
                while remote.document().undo() {}
                std::fs::write("scene.toml", format!("{SCENE}drawing = {{ water = {} }}", random.u32(480..520)))?;
                if step == Step::ReloadHeights { self.write_heights() } else { self.write_image() }?;
            }
            #[cfg(feature = "watch-shaders")]
            Step::ReloadShader => {
                let file =
                    ["shaders/sky.frag", "shaders/include/patch.glsl", "shaders/shadows/sweep.comp"][random.usize(..3)];
                std::fs::write("shaders/depth.frag", include_str!("../../../shaders/depth.frag"))?;
                std::fs::write(file, std::fs::read_to_string(file)? + "\n")?;
            }
        }
        if step >= Step::ReloadHeights {
            self.awaited = Some((Awaited::Reloads(remote.reloads() + 1), remote.frames()));
        }
        Ok(())
    }

    fn finish(&mut self, remote: &mut Remote) -> Result<()> {
        let (reloads, sizes) = (remote.reloads(), self.sizes.len());
        ensure!(reloads >= 2 && sizes >= 4, "there were only {reloads} reloads and {sizes} sizes");
        self.done.sort();
        let steps: Vec<_> =
            self.done.chunk_by(|a, b| a == b).map(|same| format!("{} {:?}", same.len(), same[0])).collect();
        println!(
            "{} frames, {reloads} reloads, {sizes} sizes, at most {} allocations",
            remote.frames(),
            self.most_allocations
        );
        println!("{}", steps.join(", "));
        remote.close();
        Ok(())
    }

    fn write_heights(&mut self) -> Result<()> {
        let hills = terrains::hills(UVec2::splat(self.random.u32(20..150)), DVec2::splat(4.0), self.random.u32(..));
        Ok(std::fs::write("hills.r32", bytemuck::cast_slice(&hills.heights()))?)
    }

    fn write_image(&mut self) -> Result<()> {
        let (side, green) = (self.random.u32(1..64), self.random.u8(..));
        Ok(RgbImage::from_fn(side, side, |x, y| Rgb([4 * x as u8, green, 4 * y as u8])).save("ground.png")?)
    }
}
