//! `oreum devices`.

use anyhow::Result;
use serde::Serialize;

use super::{print, print_json};
use crate::gpu::{Adapter, Instance};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Row<'a> {
    index: usize,
    name: &'a str,
    #[serde(rename = "type")]
    kind: &'static str,
    vulkan: String,
    driver: &'a str,
    default: bool,
    usable: bool,
    reason: Option<&'a str>,
}

pub(super) fn run(args: &Args) -> Result<()> {
    let adapters = Adapter::list(&Instance::new(false, None)?, None)?;
    let default = Adapter::choose(&adapters, None).ok().map(|adapter| adapter.index);
    let rows = adapters.iter().map(|adapter| Row {
        index: adapter.index,
        name: &adapter.name,
        kind: adapter.kind_name(),
        vulkan: adapter.api_version.map(|part| part.to_string()).join("."),
        driver: &adapter.driver,
        default: default == Some(adapter.index),
        usable: adapter.unusable.is_none(),
        reason: adapter.unusable.as_deref(),
    });
    if args.json { print_json(&rows.collect::<Vec<_>>()) } else { print(&rows.map(describe).collect::<String>()) }
}

fn describe(Row { index, name, kind, vulkan, driver, default, reason, .. }: Row) -> String {
    let remark = match reason {
        Some(reason) => format!(" (unusable: {reason})"),
        None if default => " (default)".into(),
        None => String::new(),
    };
    format!("{index}  {name}{remark}\n   {kind}, Vulkan {vulkan}, {driver}\n")
}
