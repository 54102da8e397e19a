//! `oreum render`: one picture, with no display.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::args::scene::{self, SceneArgs};
use super::args::vulkan::VulkanArgs;
use super::{bad_usage, print};
use crate::formats::extension;
use crate::gpu::DeviceOptions;
use crate::output::{Output, all_of, commit_all, note};
use crate::render::paths::PathInfo;
use crate::render::{Renderer, usual_quality};

#[derive(clap::Args)]
pub(super) struct Args {
    /// The picture to write
    #[arg(short, long, value_name = "OUT.png", required_unless_present = "trace")]
    output: Option<PathBuf>,

    /// Also write the depth: little-endian f32 metres along the view, top row first, +infinity for the sky
    #[arg(long, value_name = "OUT.r32")]
    depth: Option<PathBuf>,

    /// Also write the path, device, triangles, draws, the pixel error that was met and the surface cache's pages
    #[arg(long, value_name = "OUT.json")]
    stats: Option<PathBuf>,

    /// Print each lock, copy, barrier, bind, dispatch and draw of the upload and the frame
    #[arg(long, value_name = "REPEATS", num_args = 0..=1, require_equals = true, default_missing_value = "folded")]
    trace: Option<Repeats>,

    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    vulkan: VulkanArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Repeats {
    /// Give a run of repeating lines once, which --trace alone does
    Folded,
    /// Give every line
    Full,
}

pub(super) fn run(args: &Args, paths: &[PathInfo]) -> Result<()> {
    if let Some(output) = args.output.as_ref().filter(|output| !matches!(extension(output).as_str(), "png" | "")) {
        return Err(bad_usage(format!("the picture is a PNG; give {} the extension .png", output.display())));
    }
    let options = args.scene.options(paths)?;
    let [picture_file, depth_file, stats_file] =
        args.scene.outputs(&options).open_all([&args.output, &args.depth, &args.stats])?;
    if args.trace.is_some() && [&picture_file, &depth_file, &stats_file].into_iter().flatten().any(Output::is_stdout) {
        return Err(bad_usage("--trace goes to standard output, so no other output can"));
    }
    let mut scene = scene::load(&options)?;

    let behaviour = DeviceOptions { trace: args.trace.is_some(), ..Default::default() };
    let (picture, trace, depth, stats) = args.vulkan.with_device(behaviour, |device| {
        scene.suit(usual_quality(device), device.limits().max_anisotropy);
        let mut renderer = Renderer::new(device, &scene)?;
        let mut path = renderer.prepare(paths, &scene.path)?;
        let frame = renderer.draw(&mut path, &scene.view)?;
        frame.shortfall(&scene.view).into_iter().for_each(note);
        let (picture, trace) = (renderer.read_color()?, device.take_trace());
        let stats = match stats_file {
            Some(_) => json!({
                "path": scene.path.name,
                "device": device.adapter().name,
                "triangles": renderer.read_triangle_count(&path)?.unwrap_or(frame.triangles),
                "draws": frame.draws,
                "pixel_error": frame.pixel_error,
                "pages": renderer.read_page_counts(&frame)?,
            }),
            None => json!(null),
        };
        let depth = if depth_file.is_some() { renderer.read_depth(&mut path, &scene.view)? } else { Vec::new() };
        Ok((picture, trace, depth, stats))
    })?;

    let written = [
        picture_file.as_ref().map(|file| file.write_png(&picture.into())),
        depth_file
            .as_ref()
            .map(|file| file.write(|to| depth.iter().try_for_each(|z| Ok(to.write_all(&z.to_le_bytes())?)))),
        stats_file.as_ref().map(|file| file.write(|to| Ok(writeln!(to, "{stats:#}")?))),
    ];
    let print_trace = |repeats| print(&if repeats == Repeats::Folded { trace.folded() } else { trace }.to_string());
    all_of([commit_all(written.into_iter().flatten()), args.trace.map_or(Ok(()), print_trace)])
}
