//! Scene files: TOML that holds what the flags hold, and the layers. `docs/scenes.md` describes every key.

mod table;
pub(super) mod write;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use clap::Args;
use toml::de::DeTable;

use super::ground_options::GroundOptions;
use super::layer::{LayerOptions, RuleOptions};
use super::{
    Band, CameraOptions, DrawingOptions, Heights, LightOptions, Rule, SavedTerrain, SceneOptions, TerrainOptions,
    built_in,
};
use crate::formats::{ReadOptions, read_text};
use crate::terrain::check_size;
use crate::values;
use table::{Document, Table, Value, flag_text, items};

const VERSION: &str = "1";
const SAVED_KEY: &str = "saved-by-oreum";

pub(super) fn read(path: &Path) -> Result<SceneOptions> {
    let text = read_text(path)?;
    // TOML takes most backslashes in "C:\maps\hill.png" for mistakes. Here they can only be part of a path.
    let with_slashes = text.replace('\\', "/");
    let text = if DeTable::parse(&text).is_ok() { &text } else { &with_slashes };
    let document = Document { path, text };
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
            version.trim_end_matches(".0") == VERSION,
            "this Oreum reads version {VERSION}, not {version}; a later version needs a newer Oreum"
        );
        Ok(())
    })?;
    let options = SceneOptions {
        terrain: root.table("terrain", terrain)?,
        ground: ground(&mut root)?,
        camera: root.table("camera", camera)?,
        light: root.table("light", light)?,
        drawing: root.table("drawing", drawing)?,
        stream: Default::default(),
        is_saved: root.switch(SAVED_KEY)?.unwrap_or(false),
    };
    root.finish()?;
    version.ok_or_else(|| root.error(&format!("a scene starts with the line: version = {VERSION}")))?;
    Ok(options)
}

/// The table that holds the flag of this name.
fn home_of(key: &str) -> Option<&'static str> {
    let has_key = |add_flags: fn(clap::Command) -> clap::Command| {
        add_flags(clap::Command::new("")).get_arguments().any(|flag| flag.get_long() == Some(key))
    };
    let homes = [
        ("layer.rule", key.starts_with("min-") || key.starts_with("max-") || key.ends_with("-fade")),
        ("terrain", has_key(TerrainOptions::augment_args) || matches!(key, "file" | "heights")),
        ("surface", has_key(GroundOptions::augment_args) && key != "layer"),
        ("camera", has_key(CameraOptions::augment_args)),
        ("light", has_key(LightOptions::augment_args)),
        ("drawing", has_key(DrawingOptions::augment_args)),
    ];
    homes.into_iter().find_map(|(table, is_home)| is_home.then_some(table))
}

fn terrain(table: &mut Table) -> Result<TerrainOptions> {
    table.at_most_one(&["file", "grid", "heights"])?;
    table.at_most_one(&["height-range", "height-scale"])?;
    table.at_most_one(&["height-range", "height-offset"])?;
    let read = ReadOptions {
        cell_size: table.parse("cell-size", values::cell_size)?,
        height_scale: table.parse("height-scale", values::number)?,
        height_offset: table.parse("height-offset", values::number)?,
        height_range: table.parse("height-range", values::height_range)?,
        exaggeration: table.parse("exaggeration", values::not_negative)?,
        raw_size: table.parse("raw-size", values::size)?,
        raw_type: table.choice("raw-type")?,
        byte_order: table.choice("byte-order")?,
        encoding: table.choice("encoding")?,
        voids: table.choice("voids")?,
    };
    let listed = table.value("heights").map(|rows| listed_heights(table.document, rows)).transpose()?;
    Ok(TerrainOptions {
        read,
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

fn ground(root: &mut Table) -> Result<GroundOptions> {
    let mut is_first = true;
    let layers = root.tables("layer", |table| layer(table, std::mem::take(&mut is_first)))?;
    root.table("surface", |table| {
        table.at_most_one(&["texture", "splat"])?;
        let (document, texture) = (table.document, table.file("texture")?);
        if texture.is_some() && !layers.is_empty() {
            return Err(table.error("a texture covers the whole map, so it cannot go with layers; keep one"));
        }
        let mut files = |key| table.read(key, |paths| items(paths).iter().map(|path| document.file(path)).collect());
        let (splats, paint) = (files("splat")?.unwrap_or_default(), files("paint")?.unwrap_or_default());
        let tiling = table.parse("tiling", |text| text.split(',').map(values::tiling).collect())?;
        Ok(GroundOptions { texture, layers, splats, paint, tiling: tiling.unwrap_or_default() })
    })
}

fn layer(table: &mut Table, is_first: bool) -> Result<LayerOptions> {
    table.at_most_one(&["material", "built-in"])?;
    table.at_most_one(&["normal", "normal-directx"])?;
    table.at_most_one(&["alpha", "rule"])?;
    let layer = LayerOptions {
        material: table.file("material")?,
        built_in: table.parse("built-in", |name| built_in::find(name).map(|_| name.to_owned()))?,
        albedo: table.file("albedo")?,
        normal: table.file("normal")?,
        normal_directx: table.file("normal-directx")?,
        roughness: table.file("roughness")?,
        specular: table.file("specular")?,
        height: table.file("height")?,
        variation: table.parse("variation", |text| values::within(text, 0.0..=4.0))?,
        tiling: table.parse("tiling", values::tiling)?,
        tint: table.parse("tint", values::color)?,
        alpha: table.file("alpha")?,
        rule: table.table("rule", |table| Ok(Some(rule(table)?).filter(|_| table.exists())))?,
        fitted: table.table("fitted", |table| Ok(Some(fitted(table)?).filter(|_| table.exists())))?,
    };
    if is_first && layer.places_itself() {
        bail!(table.error("the first layer is the base, which lies everywhere, so it takes no alpha or rule"));
    }
    Ok(layer)
}

fn rule(table: &mut Table) -> Result<RuleOptions> {
    let angle = |text: &str| values::within(text, 0.0..=90.0);
    let curvature = |text: &str| values::within(text, -1.0..=1.0);
    let rule = RuleOptions {
        min_height: table.parse("min-height", values::number)?,
        max_height: table.parse("max-height", values::number)?,
        height_fade: table.parse("height-fade", values::not_negative)?,
        min_slope: table.parse("min-slope", angle)?,
        max_slope: table.parse("max-slope", angle)?,
        slope_fade: table.parse("slope-fade", angle)?,
        min_curvature: table.parse("min-curvature", curvature)?,
        max_curvature: table.parse("max-curvature", curvature)?,
        noise: table.parse("noise", |text| values::within(text, 0.0..=100.0))?,
    };
    let is_backward = |min: Option<f64>, max: Option<f64>| min.zip(max).is_some_and(|(min, max)| min > max);
    if is_backward(rule.min_height, rule.max_height)
        || is_backward(rule.min_slope, rule.max_slope)
        || is_backward(rule.min_curvature, rule.max_curvature)
    {
        bail!(table.error("this rule's minimum is above its maximum, so it holds nowhere"));
    }
    Ok(rule)
}

fn fitted(table: &mut Table) -> Result<Rule> {
    let mut band = |key| anyhow::Ok(table.parse(key, values::band)?.unwrap_or(Band::ALL));
    Ok(Rule {
        height: band("height")?,
        slope: band("slope")?,
        curvature: band("curvature")?,
        noise: table.parse("noise", |text| values::within(text, 0.0..=100.0))?.unwrap_or(0.0) as f32,
        lean: table.parse("lean", values::point)?.unwrap_or_default().as_vec3(),
    })
}

fn camera(table: &mut Table) -> Result<CameraOptions> {
    Ok(CameraOptions {
        eye: table.parse("eye", values::point)?,
        target: table.parse("target", values::point)?,
        fov: table.parse("fov", values::field_of_view)?,
        size: table.parse("size", values::size)?,
    })
}

fn light(table: &mut Table) -> Result<LightOptions> {
    Ok(LightOptions {
        sun: table.parse("sun", values::sun)?,
        sun_color: table.parse("sun-color", values::color)?,
        ambient: table.parse("ambient", values::light_level)?,
        exposure: table.parse("exposure", values::exposure)?,
    })
}

fn drawing(table: &mut Table) -> Result<DrawingOptions> {
    Ok(DrawingOptions {
        path: table.read("path", flag_text)?,
        path_given_at: table.value("path").map(|name| table.document.place(name.span())),
        pixel_error: table.parse("pixel-error", values::not_negative)?,
        patch_size: table.parse("patch-size", values::patch_size)?,
        vertex_memory: table.choice("vertex-memory")?,
        wireframe: table.switch("wireframe")?,
        shading: table.choice("shading")?,
        quality: table.choice("quality")?,
        enable: table.choices("enable")?,
        disable: table.choices("disable")?,
        msaa: table.parse("msaa", values::msaa)?,
        anisotropy: table.parse("anisotropy", values::anisotropy)?,
        water: table.parse("water", values::number)?,
    })
}
