//! Scene files: TOML that holds what the flags hold, and the layers. `docs/scenes.md` describes every key.

mod layers;
pub(crate) mod saved_maps;
mod table;
pub(crate) mod write;

use std::cell::RefCell;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use toml::de::DeTable;

use super::{
    CameraOptions, DrawingOptions, GroundOptions, Heights, LightOptions, RuleOptions, SavedTerrain, SceneOptions,
    TerrainOptions,
};
use crate::formats::{ReadOptions, read_text};
use crate::options::{Options, choose, values};
use crate::terrain::check_size;
use table::{Document, Table, Value, flag_text, items};

/// The version that is written. Version 2 lets each layer name its own paint and splat channel.
const VERSION: u32 = 2;
const SAVED_KEY: &str = "saved-by-oreum";

/// Whose unsaved work a recovery copy holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RecoveryOf {
    /// The file that was open, from the copy's folder. It is empty for the built-in scene and for a grid.
    pub path: String,
    /// The file that the user opened before any save, from the copy's folder.
    pub first_path: String,
    /// The CRC-32 of the file at `path`, if it was a save that the work could have replaced.
    pub checksum: Option<u32>,
}

pub(super) fn read(path: &Path) -> Result<SceneOptions> {
    let text = read_text(path)?;
    // TOML takes most backslashes in "C:\maps\hill.png" for mistakes. Here they can only be part of a path.
    let with_slashes = text.replace('\\', "/");
    let text = if DeTable::parse(&text).is_ok() { &text } else { &with_slashes };
    let (target, missing) =
        (if path.is_symlink() { path.canonicalize()? } else { path.to_owned() }, RefCell::default());
    let document = Document { path, target: &target, text, missing: &missing };
    let entries = DeTable::parse(text).map_err(|error| {
        let span = error.span().unwrap_or(0..0);
        // Web pages put these in what is copied from them, and no editor shows them.
        let is_pasted = text.lines().nth(document.lines_before(span.start)).is_some_and(|line| line.contains('\u{a0}'));
        let hint = if is_pasted { "; the line has a no-break space, so type its spaces again" } else { "" };
        anyhow!("{}: {}{hint}", document.place(span), error.message())
    })?;

    let mut root = Table::root(document, entries.get_ref());
    let version = root.parse("version", |version| {
        ensure!(
            version.trim_end_matches(".0").parse().is_ok_and(|version: u32| (1..=VERSION).contains(&version)),
            "this Oreum reads versions 1 to {VERSION}, not {version}; a later version needs a newer Oreum"
        );
        Ok(())
    })?;
    let terrain = root.table("terrain", terrain)?;
    // Every save has this key, and it stays when the user protects the file.
    let was_saved = terrain.saved.height_step.is_some();
    let ground = layers::ground(&mut root, was_saved)?;
    let options = SceneOptions {
        terrain,
        ground: GroundOptions { missing: missing.take(), ..ground },
        camera: root.table("camera", Table::options)?,
        light: root.table("light", Table::options)?,
        drawing: root.table("drawing", drawing)?,
        stream: Default::default(),
        is_saved: root.parse(SAVED_KEY, choose)?.unwrap_or(false),
        was_saved,
        recovery_of: root.table("recovery", recovery_of)?,
    };
    root.finish()?;
    version.ok_or_else(|| root.error(&format!("a scene starts with the line: version = {VERSION}")))?;
    Ok(options)
}

/// The table that holds the flag of this name.
fn home_of(key: &str) -> Option<&'static str> {
    let has_key = |names: &[&str]| names.contains(&key.replace('-', "_").as_str());
    let homes = [
        ("layer.rule", key.starts_with("min-") || key.starts_with("max-") || has_key(RuleOptions::NAMES)),
        ("terrain", has_key(ReadOptions::NAMES) || has_key(&["file", "heights", "grid"])),
        ("surface", has_key(&["texture", "bands", "splat", "tiling"])),
        ("camera", has_key(CameraOptions::NAMES)),
        ("light", has_key(LightOptions::NAMES)),
        ("drawing", has_key(DrawingOptions::NAMES) || has_key(&["enable", "disable"])),
    ];
    homes.into_iter().find_map(|(table, is_home)| is_home.then_some(table))
}

fn terrain(table: &mut Table) -> Result<TerrainOptions> {
    table.at_most_one(&["file", "grid", "heights"])?;
    table.at_most_one(&["height-range", "height-scale"])?;
    table.at_most_one(&["height-range", "height-offset"])?;
    let read: ReadOptions = table.options()?;
    let listed = table.value("heights").map(|rows| listed_heights(table.document, rows)).transpose()?;
    Ok(TerrainOptions {
        grid: table.parse("grid", |text| {
            let cells = values::size(text)?;
            check_size(u64::from(cells.x) + 1, u64::from(cells.y) + 1).map(|_| cells)
        })?,
        heights: table.file("file")?.map(Heights::File).or(listed),
        saved: SavedTerrain {
            void_mask: table.file("void-mask")?,
            height_step: table.parse("height-step", values::not_negative)?,
            curvature_scale: table.parse("curvature-scale", values::not_negative)?,
        },
        read,
    })
}

fn listed_heights(document: Document, rows: Value) -> Result<Heights> {
    let place = |value: Value| format!("{}: heights", document.place(value.span()));
    let (width, mut heights) = (items(rows).first().map_or(0, |row| items(row).len()), Vec::new());
    for row in items(rows) {
        ensure!(row.get_ref().is_array(), "{}: expected rows, as in [[0, 1], [2, 3]]", place(row));
        ensure!(
            items(row).len() == width,
            "{}: this row has {} values, and the first has {width}",
            place(row),
            items(row).len()
        );
        for height in items(row) {
            let number = flag_text(height)
                .ok()
                .and_then(|text| text.parse().ok())
                .filter(|height: &f32| height.abs() < 1e12 || height.is_nan());
            heights.push(number.with_context(|| format!("{}: expected a number, or nan for a void", place(height)))?);
        }
    }
    Ok(Heights::Listed(check_size(width as u64, items(rows).len() as u64).with_context(|| place(rows))?, heights))
}

fn recovery_of(table: &mut Table) -> Result<Option<RecoveryOf>> {
    let checksum = table.parse("checksum", |text| text.parse().context("expected a whole number"))?;
    let (path, first_path) = (table.read("of", flag_text)?, table.read("first-opened", flag_text)?);
    Ok(path.map(|path| RecoveryOf { first_path: first_path.unwrap_or(path.clone()), path, checksum }))
}

fn drawing(table: &mut Table) -> Result<DrawingOptions> {
    Ok(DrawingOptions {
        path_given_at: table.value("path").map(|name| table.document.place(name.span())),
        enable: table.choices("enable")?,
        disable: table.choices("disable")?,
        ..table.options()?
    })
}
