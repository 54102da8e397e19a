//! The `[surface]` table and the `[[layer]]` tables of a scene file.

use std::{collections::BTreeMap, path::PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::table::{Table, items};
use crate::options::{choose, values};
use crate::scene::{
    Band, Channel, GroundOptions, LayerOptions, MapChannel, MaterialMap, Rule, RuleOptions, SplatWeights, built_in,
};

/// A layer, and its paint.
type Painted = (LayerOptions, Option<MapChannel>);

/// `was_saved` is whether Oreum wrote the scene. There the user may delete the base layer, so the first layer is allowed
/// to have a rule or an alpha map, which is then ignored.
pub(super) fn ground(root: &mut Table, was_saved: bool) -> Result<GroundOptions> {
    let mut must_be_base = !was_saved;
    let layers = root.tables("layer", |table| layer(table, std::mem::take(&mut must_be_base)))?;
    let (layers, mut paint): (Vec<_>, Vec<_>) = with_groups_together(layers).into_iter().unzip();
    root.table("surface", |table| {
        let (document, texture) = (table.document, table.picture("texture")?);
        let bands = table.parse("bands", values::bands)?;
        let mut pictures =
            |key| table.read(key, |paths| items(paths).iter().map(|path| document.picture(path)).collect());
        let (splats, packed_paint): (Vec<_>, Vec<_>) =
            (pictures("splat")?.unwrap_or_default(), pictures("paint")?.unwrap_or_default());
        if !splats.is_empty() && layers.iter().any(|layer| layer.splat.is_some()) {
            return Err(table.error("splat is given here and in a [[layer]] too; keep one"));
        } else if !packed_paint.is_empty() && paint.iter().any(Option::is_some) {
            return Err(table.error("paint is given here and in a [[layer]] too; keep one"));
        } else if !packed_paint.is_empty() {
            // Version 1 packs the paint of four layers into each picture, in the layers' order.
            let channels =
                |file: &PathBuf| Channel::RGBA.map(|channel| Some(MapChannel { file: file.clone(), channel }));
            paint = packed_paint.iter().flat_map(channels).collect();
        }
        let tiling = table.parse("tiling", |text| text.split(',').map(values::tiling).collect())?.unwrap_or_default();
        Ok(GroundOptions {
            texture,
            bands,
            layers,
            splats,
            paint,
            tiling,
            is_as_saved: was_saved,
            ..GroundOptions::default()
        })
    })
}

/// The layers of one splat group share the ground, so a layer that is written among them lies over them all.
fn with_groups_together(layers: Vec<Painted>) -> Vec<Painted> {
    let group = |(layer, _): &Painted| layer.splat.as_ref().map(|weights| weights.group);
    let mut ordered: Vec<Painted> = Vec::new();
    for layer in layers {
        let last_of_group =
            ordered.iter().rposition(|earlier| group(&layer).is_some() && group(earlier) == group(&layer));
        ordered.insert(last_of_group.map_or(ordered.len(), |index| index + 1), layer);
    }
    ordered
}

fn layer(table: &mut Table, must_be_base: bool) -> Result<Painted> {
    table.at_most_one(&["material", "built-in"])?;
    table.at_most_one(&["normal", "normal-directx"])?;
    table.at_most_one(&["alpha", "rule", "splat"])?;
    let layer = LayerOptions {
        name: table
            .read("name", |name| Ok(name.get_ref().as_str().context("expected a name in quotes")?.to_owned()))?,
        material: table.picture("material")?,
        built_in: table.parse("built-in", |name| built_in::find(name).map(|_| name.to_owned()))?,
        maps: material_maps(table)?,
        variation: table.parse("variation", values::within(0.0..=4.0))?,
        tiling: table.parse("tiling", values::tiling)?,
        tint: table.parse("tint", values::color)?,
        alpha: table.picture("alpha")?,
        splat: table.table("splat", |table| table.exists().then(|| splat_weights(table)).transpose())?,
        rule: table.table("rule", |table| Ok(Some(rule(table)?).filter(|_| table.exists())))?,
        fitted: table.table("fitted", |table| Ok(Some(fitted(table)?).filter(|_| table.exists())))?,
    };
    if must_be_base && layer.places_itself() {
        bail!(table.error("the first layer is the base, which lies everywhere, so it takes no alpha or rule"));
    }
    Ok((layer, table.picture("paint")?.map(|file| MapChannel { file, channel: Channel::Grey })))
}

fn material_maps(table: &mut Table) -> Result<BTreeMap<MaterialMap, PathBuf>> {
    let mut read = |map: MaterialMap| Ok(table.picture(map.into())?.map(|path| (map, path)));
    MaterialMap::KEYS.into_iter().filter_map(|map| read(map).transpose()).collect()
}

fn splat_weights(table: &mut Table) -> Result<SplatWeights> {
    let file = table.picture("file")?.ok_or_else(|| table.error("splat needs a file"))?;
    let channel = table.parse("channel", choose)?.unwrap_or(Channel::Grey);
    let group = table.parse("group", |text| text.parse().context("expected a whole number"))?.unwrap_or(1);
    Ok(SplatWeights { map: MapChannel { file, channel }, group })
}

fn rule(table: &mut Table) -> Result<RuleOptions> {
    let rule: RuleOptions = table.options()?;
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
    let mut band = |key| anyhow::Ok(table.parse(key, parse_band)?.unwrap_or(Band::ALL));
    Ok(Rule {
        height: band("height")?,
        slope: band("slope")?,
        curvature: band("curvature")?,
        noise: table.parse("noise", values::within(0.0..=100.0))?.unwrap_or(0.0) as f32,
        bias: table.parse("lean", values::point)?.unwrap_or_default().as_vec3(),
    })
}

/// From, to and fade. An end may be `inf` or `-inf`.
fn parse_band(text: &str) -> Result<Band> {
    let finite = text.replace("inf", &Band::ALL.to.to_string());
    let [from, to, fade] =
        values::numbers(&finite, "a low end, a high end and a fade, as in [100, inf, 20]")?.map(|number| number as f32);
    ensure!(fade > 0.0, "the fade, which comes last, must be above 0");
    Ok(Band { from, to, fade })
}
