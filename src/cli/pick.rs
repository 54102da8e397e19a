//! `oreum pick`: what lies under pixels.

use std::path::PathBuf;

use anyhow::Result;
use glam::UVec2;
use serde_json::json;

use super::args::scene::{self, SceneArgs};
use super::{bad_usage, print, print_json};
use crate::options::values;
use crate::render::paths::PathInfo;
use crate::scene::Pick;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Pixels of the picture that `render` would draw, from 0,0 at its top left
    #[arg(long = "pixel", value_name = "X,Y", required = true, num_args = 1..)]
    pixels: Vec<PathBuf>,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    scene: SceneArgs,
}

pub(super) fn run(args: &mut Args, paths: &[PathInfo]) -> Result<()> {
    // The list of pixels swallows an INPUT that follows it.
    if args.scene.input.is_none() && args.pixels.len() > 1 {
        args.scene.input = args.pixels.pop_if(|last| last.exists() || !last.to_string_lossy().contains(','));
    }
    let parse = |text: &PathBuf| {
        values::position(&text.to_string_lossy())
            .map_err(|error| bad_usage(format!("--pixel {}: {error}", text.display())))
    };
    let pixels = args.pixels.iter().map(parse).collect::<Result<Vec<_>>>()?;
    let options = args.scene.options(paths)?;
    let size = options.camera.size();
    if let Some(UVec2 { x, y }) = pixels.iter().find(|pixel| pixel.cmpge(size).any()) {
        return Err(bad_usage(format!(
            "the pixel {x},{y} is outside the picture, whose --size is {}x{}",
            size.x, size.y
        )));
    }
    let scene = scene::load(&options)?;
    let tiles = scene.tile_source()?;
    let pick = |&pixel| Ok((pixel, scene.pick(pixel).map(|hit| scene.describe(&hit, &*tiles)).transpose()?));
    let picks = pixels.iter().map(pick).collect::<Result<Vec<_>>>()?.into_iter();
    scene.terrain.check()?;
    if args.json {
        let entry = |(pixel, pick): (UVec2, Option<Pick>)| {
            let mut entry = pick.map_or(json!({"position": null}), |pick| json!(pick));
            entry["pixel"] = json!(pixel.to_array());
            entry
        };
        return print_json(&picks.map(entry).collect::<Vec<_>>());
    }
    let line = |(UVec2 { x, y }, pick): (UVec2, Option<Pick>)| {
        format!("{x},{y}: {}\n", pick.map_or("no ground".into(), |pick| pick.in_words(&scene).join("; ")))
    };
    print(&picks.map(line).collect::<String>())
}
