//! `oreum info`: how a file is read. It needs no Vulkan.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use glam::UVec2;
use serde::Serialize;

use super::scene_args::with_input;
use super::{print, print_json};
use crate::scene::{SceneOptions, TerrainOptions};
use crate::terrain::{Heightmap, Span, grid};
use crate::values;

#[derive(clap::Args)]
#[command(args_override_self = true)]
pub(super) struct Args {
    /// A heightmap, or a scene in TOML [default: the built-in scene]
    input: Option<PathBuf>,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Also give the height of this sample, counted from 0,0 in the north-west. May be repeated
    #[arg(long, value_name = "COL,ROW", value_parser = values::position, allow_hyphen_values = true)]
    at: Vec<UVec2>,

    #[command(flatten)]
    terrain: TerrainOptions,
}

/// In metres. Voids count in no statistic.
#[derive(Serialize)]
struct Info {
    width: u32,
    height: u32,
    min: f32,
    max: f32,
    mean: f64,
    voids: usize,
    cell_size: [f64; 2],
    samples: Vec<Sample>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Sample {
    col: u32,
    row: u32,
    height: Option<f32>,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let options =
        with_input(SceneOptions { terrain: args.terrain.clone(), ..Default::default() }, args.input.as_deref())?;
    let mut notes = Vec::new();
    let map = options.terrain.load(&mut notes)?;
    let info = Info::new(&map, &args.at, notes)?;
    if args.json { print_json(&info) } else { print(&info.describe()?) }
}

impl Info {
    fn new(map: &Heightmap, wanted: &[UVec2], notes: Vec<String>) -> Result<Self> {
        let known = |at: UVec2| (!map.is_void(at)).then(|| map.height(at));
        let sample = |&at: &UVec2| {
            let last = map.last();
            ensure!(at.cmple(last).all(), "there is no sample {},{}; the last is {},{}", at.x, at.y, last.x, last.y);
            Ok(Sample { col: at.x, row: at.y, height: known(at) })
        };
        let add = |(span, sum): (Span, f64), height: f32| {
            (span.union(Span { low: height, high: height }), sum + f64::from(height))
        };
        let (span, sum) = grid::points(map.size()).filter_map(known).fold((Span::EMPTY, 0.0), add);
        Ok(Self {
            width: map.size().x,
            height: map.size().y,
            min: span.low,
            max: span.high,
            mean: sum / (map.heights().len() - map.void_count()) as f64,
            voids: map.void_count(),
            cell_size: map.cell().into(),
            samples: wanted.iter().map(sample).collect::<Result<_>>()?,
            notes,
        })
    }

    fn describe(&self) -> Result<String> {
        let Self { width, height, min, max, voids, .. } = self;
        let ([across, down], mean) = (self.cell_size.map(|metres| metres as f32), self.mean as f32);
        let mut text = format!("samples  {width} x {height}\ncells    {across} x {down} m\n");
        writeln!(text, "extent   {} x {} m", across * (width - 1) as f32, down * (height - 1) as f32)?;
        writeln!(text, "heights  {min} to {max} m, mean {mean} m\nvoids    {voids}")?;
        for Sample { col, row, height } in &self.samples {
            writeln!(text, "at       {col},{row}: {}", height.map_or("void".into(), |height| format!("{height} m")))?;
        }
        self.notes.iter().try_for_each(|note| writeln!(text, "note     {note}"))?;
        Ok(text)
    }
}
