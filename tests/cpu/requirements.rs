//! What Oreum requires, against real devices: the table in `docs/devices.md`, and profiles.

use oreum::gpu::{REQUIREMENTS, Requirement};
use serde_json::{Value, json};

use crate::common::program::Folder;

fn rows(text: &str) -> Vec<Vec<&str>> {
    let table =
        text.lines().skip_while(|line| !line.starts_with("| Vulkan's name")).take_while(|line| line.starts_with('|'));
    table.map(|line| line.trim_matches('|').split('|').map(str::trim).collect()).collect()
}

/// The profile of a device that offers exactly what the manual's table gives in a column.
fn profile(table: &[Vec<&str>], column: usize) -> Value {
    let mut device = json!({});
    for (requirement, row) in REQUIREMENTS.iter().zip(&table[2..]) {
        let (name, cell) = (requirement.name(), row[column]);
        let properties = &mut device["properties"]["VkPhysicalDeviceProperties"];
        match requirement {
            Requirement::Version(_) => properties[name] = json!(1 << 22 | cell[2..].parse::<u32>().unwrap() << 12),
            Requirement::Feature(..) => device["features"]["VkPhysicalDeviceFeatures"][name] = json!(cell == "yes"),
            Requirement::Limit(..) if name.ends_with("SampleCounts") => {
                properties["limits"][name] = json!(["VK_SAMPLE_COUNT_1_BIT", format!("VK_SAMPLE_COUNT_{cell}_BIT")]);
            }
            Requirement::Limit(..) => properties["limits"][name] = json!(cell.parse::<u64>().unwrap()),
            Requirement::Format(..) => {
                let uses =
                    row[1].split(", ").filter(|_| cell == "yes").map(|usage| format!("VK_FORMAT_FEATURE_{usage}_BIT"));
                let uses = Vec::from_iter(uses);
                device["formats"][name]["VkFormatProperties"] =
                    json!({"optimalTilingFeatures": uses, "bufferFeatures": uses});
            }
        }
    }
    json!({"profiles": {"it": {"label": table[0][column]}}, "capabilities": {"device": device}})
}

#[test]
fn the_manuals_table_is_the_programs_and_each_makers_gpu_in_it_meets_every_row() {
    let (folder, page) = (Folder::new(), include_str!("../../docs/devices.md"));
    let table = rows(page);
    for (column, maker) in (2..).zip(["NVIDIA", "AMD", "Intel", "Apple"]) {
        assert!(table[0][column].starts_with(maker));
        folder.write(&format!("{maker}.json"), profile(&table, column).to_string());
    }
    let printed = folder.run("devices --requirements NVIDIA.json AMD.json Intel.json Apple.json").succeeds().stdout;
    assert_eq!(rows(&printed), table);
}

#[test]
fn a_profile_that_falls_short_in_any_one_row_is_refused_by_that_name() {
    let (folder, table) = (Folder::new(), rows(include_str!("../../docs/devices.md")));
    for (index, requirement) in REQUIREMENTS.iter().enumerate() {
        let (mut table, less) = (table.clone(), (requirement.least() - 1).to_string());
        let (cell, named) = match requirement {
            Requirement::Version(_) => ("1.2", "Vulkan 1.2".into()),
            Requirement::Limit(..) => (&*less, requirement.name()),
            _ => ("no", requirement.name()),
        };
        table[2 + index][2] = cell;
        folder.write("short.json", format!("\u{FEFF}{}", profile(&table, 2)));
        let run = folder.run("devices --requirements short.json");
        assert!(run.status == Some(1) && run.stderr.contains(&named), "{}", run.stderr);
    }
    let mut partial = profile(&table, 2);
    partial["capabilities"]["device"]["formats"].take();
    folder.write("partial.json", partial.to_string());
    folder
        .run("devices --requirements partial.json")
        .fails(1, &["partial.json", "does not state VK_FORMAT_D32_SFLOAT"]);
    folder.write("other.json", "[1]");
    folder.run("devices --requirements other.json").fails(1, &["other.json", "not the Vulkan profile"]);
}
