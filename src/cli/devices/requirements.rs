//! `oreum devices --requirements`: what Oreum requires, held against real devices or against their published profiles.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::Value;

use crate::cli::print;
use crate::gpu::{REQUIREMENTS, Requirement, first_shortfall, vk};

/// A device's name, and what it offers for each of the [`REQUIREMENTS`].
pub type Offers = (String, Vec<u64>);

/// Fails, after the table, if a device falls short.
pub fn print_table(devices: &[Offers]) -> Result<()> {
    let line = |first: [String; 2], rest: &dyn Fn(&Offers) -> String| {
        format!("| {} |\n", Vec::from_iter(first.into_iter().chain(devices.iter().map(rest))).join(" | "))
    };
    let mut table = line(["Vulkan's name".into(), "Oreum needs".into()], &|(name, _)| name.replace('|', "\\|"));
    table += &format!("{}|\n", "|---".repeat(2 + devices.len()));
    for (index, requirement) in REQUIREMENTS.iter().enumerate() {
        let needed = match requirement {
            Requirement::Format(_, uses) => format!("{uses:?}").replace(" | ", ", "),
            _ => requirement.show(requirement.least()),
        };
        table += &line([format!("`{}`", requirement.name()), needed], &|(_, offers)| requirement.show(offers[index]));
    }
    print(&table)?;
    let shortfall = |(name, offers): &Offers| Some(format!("{name} cannot be used: {}", first_shortfall(offers)?));
    let shortfalls = Vec::from_iter(devices.iter().filter_map(shortfall));
    ensure!(shortfalls.is_empty(), "{}", shortfalls.join("; "));
    Ok(())
}

/// Reads the profile of one device, in the JSON of Khronos's Vulkan Profiles.
pub fn read_profile(path: &Path) -> Result<Offers> {
    let read = || {
        let text = DecodeReaderBytesBuilder::new().strip_bom(true).build(File::open(path)?);
        let json: Value = serde_json::from_reader(BufReader::new(text))?;
        let only = |key: &str| json[key].as_object().filter(|all| all.len() == 1)?.values().next();
        let (profile, device) =
            only("profiles").zip(only("capabilities")).context("it is not the Vulkan profile of one device")?;
        let name = profile["label"].as_str().map_or(path.display().to_string(), str::to_owned);
        let offers = Vec::from_iter(REQUIREMENTS.iter().map(|requirement| (requirement, offer(device, requirement))));
        // An older device's profile lacks newer names, and its version is then the answer.
        let is_ruled_out = offers.iter().any(|(it, offer)| offer.is_some_and(|offer| it.shortfall(offer).is_some()));
        if let Some((unstated, _)) = offers.iter().find(|(_, offer)| offer.is_none() && !is_ruled_out) {
            bail!("it does not state {} as `vulkaninfo --json` does", unstated.name());
        }
        Ok((name, offers.iter().map(|(_, offer)| offer.unwrap_or(0)).collect()))
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// `None` if the profile does not say.
fn offer(device: &Value, requirement: &Requirement) -> Option<u64> {
    let (name, properties) = (requirement.name(), &device["properties"]["VkPhysicalDeviceProperties"]);
    match requirement {
        Requirement::Version(_) => properties[name].as_u64(),
        // A feature may be listed under its extension's struct, and under that of the version that took it in.
        Requirement::Feature(..) => {
            device["features"].as_object()?.values().filter_map(|of| of[&name].as_bool()).max().map(u64::from)
        }
        Requirement::Limit(..) => match &properties["limits"][&name] {
            Value::Array(counts) if name.ends_with("SampleCounts") => counts.iter().filter_map(sample_count).max(),
            Value::Array(axes) => axes.iter().filter_map(Value::as_u64).min(),
            number => number.as_u64(),
        },
        Requirement::Format(..) => {
            let lists = device["formats"][name].get("VkFormatProperties")?;
            let is_listed = |usage: &vk::FormatFeatureFlags| {
                let list = if *usage == vk::FormatFeatureFlags::VERTEX_BUFFER {
                    "bufferFeatures"
                } else {
                    "optimalTilingFeatures"
                };
                lists[list]
                    .as_array()
                    .is_some_and(|list| list.contains(&format!("VK_FORMAT_FEATURE_{usage:?}_BIT").into()))
            };
            let all = (0..u32::BITS).map(|bit| vk::FormatFeatureFlags::from_raw(1 << bit));
            Some(all.filter(is_listed).map(|usage| u64::from(usage.as_raw())).sum())
        }
    }
}

fn sample_count(name: &Value) -> Option<u64> {
    name.as_str()?.strip_prefix("VK_SAMPLE_COUNT_")?.strip_suffix("_BIT")?.parse().ok()
}
