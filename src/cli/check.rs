//! `oreum check`.

use std::env::consts::{ARCH, OS};

use anyhow::{Result, ensure};

use super::args::vulkan::VulkanArgs;
use super::{print, print_json};
use crate::check::{self, Group, Outcome, Status};
use crate::gpu::Device;
use crate::options::Choice;
use crate::render::paths::PathInfo;

#[derive(clap::Args)]
pub(super) struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Run only these groups of checks [default: all]
    #[arg(long, value_name = "GROUP,...", value_delimiter = ',', ignore_case = true)]
    only: Vec<Group>,

    #[command(flatten)]
    vulkan: VulkanArgs,
}

pub(super) fn run(args: &Args, paths: &[PathInfo]) -> Result<()> {
    let mut outcomes = Vec::new();
    // Lines come as their group ends, so that a driver that crashes leaves the report up to there.
    let mut report = |outcome: Outcome| {
        let Outcome { name, status, detail } = &outcome;
        let printed = if args.json { Ok(()) } else { print(&format!("{status:11}  {name:26}  {detail}")) };
        outcomes.push(outcome);
        printed
    };
    let mut has_opened = false;
    let ending = args.vulkan.with_device(Default::default(), |device| {
        has_opened = true;
        report(Outcome::of("device".into(), Ok(describe(device))))?;
        let groups = Group::ALL.iter().filter(|group| args.only.is_empty() || args.only.contains(group));
        groups.flat_map(|&group| check::run(device, paths, group)).try_for_each(&mut report)
    });
    let quiet = if args.vulkan.options().validate { ", and the validation layer was silent" } else { "" };
    let name = if has_opened { "closing" } else { "device" };
    report(Outcome::of(name.into(), ending.map(|()| format!("nothing has leaked{quiet}"))))?;

    let count = |status| outcomes.iter().filter(|outcome| outcome.status == status).count();
    let [ok, unsupported, failed] = [Status::Ok, Status::Unsupported, Status::Failed].map(count);
    if args.json {
        print_json(&outcomes)
    } else {
        print(&format!("\n{ok} ok, {unsupported} unsupported, {failed} failed"))
    }?;
    ensure!(has_opened, "no device could be opened, so nothing was checked");
    ensure!(failed == 0, "{failed} of the checks failed; attach the whole report to a bug report");
    Ok(())
}

/// All that a bug report needs to know of the machine.
fn describe(device: &Device) -> String {
    let adapter = device.adapter();
    let (vulkan, version) = (adapter.api_version.map(|part| part.to_string()).join("."), env!("CARGO_PKG_VERSION"));
    let build = if cfg!(debug_assertions) { ", a debug build" } else { "" };
    format!(
        "{}, {}; {}; Vulkan {vulkan}; {OS} {ARCH}; Oreum {version}{build}",
        adapter.name,
        adapter.kind_name(),
        adapter.driver
    )
}
