//! `oreum paths`.

use anyhow::Result;
use serde::Serialize;

use super::{print, print_json};
use crate::gpu::{Adapter, Instance};
use crate::render::paths::{PathInfo, SurfaceKind};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,

    /// The device to ask about, by its index or part of its name [default: the one that would draw]
    #[arg(long, value_name = "INDEX|NAME")]
    device: Option<String>,
}

#[derive(Serialize)]
struct Row {
    name: &'static str,
    summary: &'static str,
    surface: SurfaceKind,
    supported: bool,
    reason: Option<String>,
}

pub(super) fn run(args: &Args, paths: &[PathInfo]) -> Result<()> {
    let adapters = Adapter::list(&Instance::new(false, None)?, None)?;
    let adapter = Adapter::choose(&adapters, args.device.as_deref())?;
    let rows = paths.iter().map(|&PathInfo { name, summary, surface, support, .. }| {
        let reason = support(&adapter).err();
        Row { name, summary, surface, supported: reason.is_none(), reason }
    });
    if args.json {
        return print_json(&rows.collect::<Vec<_>>());
    }
    let width = paths.iter().map(|path| path.name.len()).max().unwrap_or(0);
    let describe = |Row { name, summary, surface, reason, .. }| {
        let reason = reason.map(|reason| format!("{:width$}  unsupported: {reason}\n", "")).unwrap_or_default();
        format!("{name:width$}  {surface:6}  {summary}\n{reason}")
    };
    print(&rows.map(describe).collect::<String>())
}
