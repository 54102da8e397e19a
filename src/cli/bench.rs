//! `oreum bench`.

use std::path::PathBuf;
use std::sync::atomic::Ordering;

use anyhow::{Result, anyhow, ensure};

use super::args::scene::{self, SceneArgs};
use super::args::vulkan::VulkanArgs;
use super::{bad_usage, mending_the_cache, print};
use crate::bench::{self, BenchOptions, Report, Status};
use crate::output::{Output, all_of, exit_at_once, note};
use crate::render::paths::{self, PathInfo};
use crate::scene::Quality;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Write the results, with every sample, for `oreum compare`
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,

    /// Write a row for each frame
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,

    /// Write a page with charts and pictures
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,

    /// Compare ways to fill buffers and images, instead of draw paths
    #[arg(long, conflicts_with_all = ["input", "paths", "path", "sweep", "motion", "grid", "size", "vertex_memory"])]
    uploads: bool,

    #[command(flatten)]
    bench: BenchOptions,
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    vulkan: VulkanArgs,
}

pub(super) fn run(args: &Args, paths: &[PathInfo]) -> Result<()> {
    let mut bench = args.bench.clone();
    bench.paths.extend(args.scene.path_flag());
    bench.paths.iter().try_for_each(|name| paths::find(paths, name.trim()).map(drop)).map_err(bad_usage)?;
    let options = args.scene.options(paths)?;
    let [json, csv, html] = args.scene.outputs(&options).open_all([&args.json, &args.csv, &args.html])?;
    let load = || (!args.uploads).then(|| scene::load(&options)).transpose();
    let mut loaded = Some(mending_the_cache(load)?);

    let stop = bench.stop.clone();
    ctrlc::set_handler(move || {
        if stop.swap(true, Ordering::Relaxed) {
            exit_at_once(1);
        }
        note("stopping, with the rounds that have finished; a second Ctrl-C drops them");
    })?;
    let mut report = mending_the_cache(|| {
        let scene = loaded.take().map_or_else(load, Ok)?;
        args.vulkan.with_device(Default::default(), |device| match scene {
            Some(mut scene) => {
                scene.suit(Quality::Medium, device.limits().max_anisotropy);
                bench::compare_paths(device, &scene, paths, &bench)
            }
            None => bench::compare_uploads(device, &bench),
        })
    })?;
    if !args.uploads {
        let name = args.scene.input.as_ref().and_then(|input| input.file_name()).map(|name| name.to_string_lossy());
        report.settings.insert("input".into(), name.unwrap_or("none".into()).into());
    }

    all_of([deliver(&report, [json, csv, html]), check(&report)])
}

/// A run may have taken an hour. So the files come before the table, and no output's failure stops another.
fn deliver(report: &Report, outputs: [Option<Output>; 3]) -> Result<()> {
    let [json, csv, html] = &outputs;
    let as_csv = || {
        let mut bytes = Vec::new();
        report.write_csv(&mut bytes).map(|()| bytes)
    };
    let files = all_of([
        json.as_ref().map_or(Ok(()), |file| file.deliver(&serde_json::to_vec(report)?, "json")),
        csv.as_ref().map_or(Ok(()), |file| file.deliver(&as_csv()?, "csv")),
        html.as_ref().map_or(Ok(()), |file| file.deliver(report.to_html()?.as_bytes(), "html")),
    ]);

    // The table would spoil a result that is piped.
    let is_piped = outputs.iter().flatten().any(Output::is_stdout);
    let table = if is_piped { Ok(()) } else { print(&report.to_text()) };
    if is_piped || table.is_err() {
        note(report.to_text());
    }
    let paths: Vec<_> = outputs.iter().flatten().map(|output| output.path().display().to_string()).collect();
    let kept = if files.is_ok() && !paths.is_empty() {
        format!("; the result is in {}", paths.join(" and "))
    } else {
        String::new()
    };
    all_of([files, table.map_err(|error| anyhow!("{error:#}{kept}"))])
}

fn check(report: &Report) -> Result<()> {
    let wrong = report.results.iter().filter(|entry| entry.status == Status::Mismatch);
    let wrong: Vec<_> = wrong.map(|entry| entry.path.as_str()).collect();
    ensure!(wrong.is_empty(), "these did not give the right result: {}", wrong.join(", "));
    ensure!(report.results.iter().any(|entry| entry.status == Status::Ok), "this device can run none of those paths");
    Ok(())
}
