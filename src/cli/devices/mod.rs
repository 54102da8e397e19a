//! `oreum devices`.

mod requirements;

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::{print, print_json};
use crate::gpu::{Adapter, Instance};

#[derive(clap::Args)]
pub(super) struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Print all that Oreum requires, as a Markdown table, beside what each device offers: the devices here, or those
    /// in these Vulkan profiles, as vulkan.gpuinfo.org exports them
    #[arg(long, value_name = "PROFILE.json", num_args = 0.., conflicts_with = "json")]
    requirements: Option<Vec<PathBuf>>,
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
    if let Some(profiles) = args.requirements.as_ref().filter(|profiles| !profiles.is_empty()) {
        return requirements::print_table(
            &profiles.iter().map(|path| requirements::read_profile(path)).collect::<Result<Vec<_>>>()?,
        );
    }
    let adapters = Adapter::list(&Instance::new(false, None)?, None)?;
    if args.requirements.is_some() {
        return requirements::print_table(&Vec::from_iter(adapters.into_iter().map(|it| (it.name, it.offers))));
    }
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
