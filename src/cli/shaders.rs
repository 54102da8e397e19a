//! `oreum shaders`: what the driver's compiler makes of a scene's pipelines.

use std::fmt::Write;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, Value};

use super::args::scene::{self, SceneArgs};
use super::args::vulkan::VulkanArgs;
use super::{print, print_json};
use crate::gpu::{DeviceOptions, ShaderStatistics, vk::ShaderStageFlags as Stage};
use crate::output::note;
use crate::render::paths::{PathInfo, is_built_in};
use crate::render::{compile_pipelines, usual_quality};

/// In the order in which they run.
const STAGES: [(Stage, &str); 7] = [
    (Stage::COMPUTE, "compute"),
    (Stage::TASK_EXT, "task"),
    (Stage::MESH_EXT, "mesh"),
    (Stage::VERTEX, "vertex"),
    (Stage::TESSELLATION_CONTROL, "tessellation-control"),
    (Stage::TESSELLATION_EVALUATION, "tessellation-evaluation"),
    (Stage::FRAGMENT, "fragment"),
];

#[derive(clap::Args)]
pub(super) struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    vulkan: VulkanArgs,
}

#[derive(Serialize)]
struct Row<'a> {
    pipeline: &'a str,
    stage: String,
    shaders: &'a [String],
    statistics: Map<String, Value>,
}

pub(super) fn run(args: &Args, paths: &[PathInfo]) -> Result<()> {
    let mut scene = scene::load(&args.scene.options(paths)?)?;
    let behaviour =
        DeviceOptions { shader_statistics: true, compiles_only: is_built_in(&scene.path.name), ..Default::default() };
    let mut programs = args.vulkan.with_device(behaviour, |device| {
        scene.suit(usual_quality(device), device.limits().max_anisotropy);
        compile_pipelines(device, &scene, paths)?;
        if !device.adapter().has_shader_statistics {
            note(format!(
                "the pipelines compile, but {} lacks VK_KHR_pipeline_executable_properties, and so gives no statistics; \
                 `oreum shaders --help` shows how to get AMD's with no GPU",
                device.adapter().name
            ));
        }
        Ok(device.take_shader_statistics())
    })?;
    // They were compiled side by side, and have come in any order.
    programs.sort_by_key(|it| (it.pipeline.clone(), STAGES.iter().position(|&(stage, _)| it.stages.contains(stage))));
    if args.json { print_json(&Vec::from_iter(programs.iter().map(row))) } else { print(&describe(&programs)?) }
}

/// A driver may run several stages as one program.
fn stage_name(stages: Stage) -> String {
    Vec::from_iter(STAGES.into_iter().filter(|&(stage, _)| stages.contains(stage)).map(|(_, name)| name)).join("+")
}

fn row(ShaderStatistics { pipeline, stages, shaders, statistics }: &ShaderStatistics) -> Row<'_> {
    let statistics = statistics.iter().map(|(name, value)| (name.clone(), value.clone().into())).collect();
    Row { pipeline, stage: stage_name(*stages), shaders, statistics }
}

/// Each driver has its own statistics, up to thirty of them, so they flow as text under their program's name.
fn describe(programs: &[ShaderStatistics]) -> Result<String> {
    const PER_LINE: usize = 3;
    let mut text = String::new();
    for ShaderStatistics { pipeline, stages, shaders, statistics } in programs {
        writeln!(text, "{pipeline}, {}: {}", stage_name(*stages), shaders.join(", "))?;
        for line in statistics.chunks(PER_LINE) {
            let cells =
                String::from_iter(line.iter().map(|(name, value)| format!("  {:26}", format!("{name} {value}"))));
            writeln!(text, "{}", cells.trim_end())?;
        }
    }
    Ok(text)
}
