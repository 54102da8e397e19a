//! The window's thread compiles no pipeline after its first frame, nor waits for one, whatever the user switches to.

use std::time::Duration;

use anyhow::{Result, bail, ensure};
use oreum::edit::{Brush, Document, Tool};
use oreum::glam::{DVec2, UVec2};
use oreum::gpu::Pipeline;
use oreum::render::{paths::BUILT_IN, stall_compilers};
use oreum::scene::{Quality, SceneOptions, Shading};
use oreum::viewer::Remote;

use super::desktop::Desktop;
use super::{ROLE, window_options};
use crate::common::program::Run;
use crate::common::strokes::Stroke;

fn small_grid() -> Result<Document> {
    let mut flags = SceneOptions::default();
    (flags.terrain.grid, flags.camera.size) = (Some(UVec2::splat(8)), Some(UVec2::new(96, 64)));
    Document::open(None, &flags, &mut Vec::new())
}

pub fn program() -> Result<()> {
    let (mut at_first, mut steps, mut options) = (None, 0, window_options(u32::MAX));
    options.vulkan.behaviour.shader_statistics = true;
    // One step after each frame that reaches the screen.
    let steer = |remote: &mut Remote| {
        let compiled = Pipeline::compiled_on_this_thread();
        ensure!(*at_first.get_or_insert(compiled) == compiled, "step {steps} compiled on the window's thread");
        if remote.frames() == steps {
            return Ok(());
        }
        ensure!(!remote.device().take_shader_statistics().is_empty(), "step {steps} needed no new pipeline");
        steps = remote.frames();
        match steps {
            1 => remote.document().scene.view.water = Some(1.0),
            2 => remote.document().scene.view.camera.eye = [4.0, 0.5, 7.0].into(),
            3 => remote.ask(|drawing| drawing.quality = Some(Quality::High)),
            4 => remote.choose_path("gpu-cull")?,
            5 => remote.ask(|drawing| drawing.shading = Some(Shading::Weights)),
            6 => {
                let brush = Brush { tool: Tool::Paint(0), radius: 3.0, strength: 1.0, falloff: 1.0 };
                Stroke::still(brush, DVec2::splat(4.0), 0.5).apply(remote.document());
            }
            _ => remote.close(),
        }
        Ok(())
    };
    oreum::viewer::run(small_grid, BUILT_IN, &options, steer).map(drop)
}

/// After the first frame no compile ever ends, so any wait for one is a hang.
pub fn stalled_program() -> Result<()> {
    std::thread::spawn(|| {
        std::thread::sleep(Duration::from_secs(120));
        eprintln!("the window has hung");
        std::process::exit(1);
    });
    let (mut stall, mut steps) = (None, 0);
    // One step before each redraw, whether or not the last one had a new picture.
    let steer = |remote: &mut Remote| {
        steps += u32::from(remote.frames() > 0);
        match (steps, remote.frames()) {
            (0, 0) => {}
            (1, 1) => {
                stall = Some(stall_compilers()?);
                remote.ask(|drawing| drawing.quality = Some(Quality::High));
            }
            // The pipelines of the first frame are still there, so this draws at once.
            (2, 1) => remote.ask(|drawing| drawing.quality = None),
            (3, 2) => remote.choose_path("direct")?,
            (4, 2) => remote.choose_path("list")?,
            (5, 2) => remote.close(),
            (_, frames) => bail!("{frames} frames were shown before step {steps}"),
        }
        Ok(())
    };
    oreum::viewer::run(small_grid, BUILT_IN, &window_options(u32::MAX), steer).map(drop)
}

pub fn happens_on_other_threads() {
    let desktop = Desktop::new();
    for role in ["compiling", "stalled"] {
        Run::of(desktop.command_of(&std::env::current_exe().unwrap(), "").env(ROLE, role)).succeeds();
    }
}
