//! `oreum info`: how a file is read. It needs no Vulkan.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use glam::{DVec2, UVec2};
use serde::Serialize;

use super::args::scene::with_input;
use super::{print, print_json};
use crate::formats::remark_on_voids;
use crate::options::values;
use crate::scene::{SceneOptions, TerrainOptions};
use crate::terrain::{LargeGrid, ReadGrid, Region, Span};

#[derive(clap::Args)]
pub(super) struct Args {
    /// A heightmap, a folder of tiles, or a scene in TOML [default: the built-in scene]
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
    // Voids need no filling and no tile is built, so that trying out flags on a large file stays quick.
    let elevations = options.reading(|| crate::scene::open::survey(&options.terrain, &mut notes))?;
    let cell = elevations.cell;
    let (data, voids) = elevations.into_data()?;
    let mut info = Info::new(&data, cell, &args.at, notes)?;
    info.notes.extend(remark_on_voids(voids, options.terrain.read.voids));
    if args.json { print_json(&info) } else { print(&info.describe()?) }
}

impl Info {
    fn new(heights: &LargeGrid, cell: DVec2, wanted: &[UVec2], notes: Vec<String>) -> Result<Self> {
        let sample = |&at: &UVec2| {
            let last = heights.last();
            ensure!(at.cmple(last).all(), "there is no sample {},{}; the last is {},{}", at.x, at.y, last.x, last.y);
            let height = heights.read(Region::at(at))?.at(at);
            Ok(Sample { col: at.x, row: at.y, height: Some(height).filter(|height| !height.is_nan()) })
        };
        let runs = heights.scan(|run| {
            let known = || run.iter().filter(|height| !height.is_nan());
            (Span::of(run), known().map(|&height| f64::from(height)).sum::<f64>(), known().count())
        })?;
        let (span, sum, count) =
            runs.into_iter().fold((Span::EMPTY, 0.0, 0), |all, run| (all.0.union(run.0), all.1 + run.1, all.2 + run.2));
        Ok(Self {
            width: heights.size().x,
            height: heights.size().y,
            min: span.low,
            max: span.high,
            mean: sum / count as f64,
            voids: heights.region().count() - count,
            cell_size: cell.into(),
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
