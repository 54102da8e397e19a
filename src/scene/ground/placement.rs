//! Decides where each layer lies: by its own alpha map or rule, by a splat map, or by a rule that fits the terrain.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use image::GrayImage;
use rayon::prelude::*;

use crate::formats::{Channels, companions, is_picture};
use crate::scene::ground::channel::{Channel, Picture};
use crate::scene::ground::layer::LayerOptions;
use crate::scene::ground::splat::Splat;
use crate::scene::ground::{Cover, rules, splat_order};
use crate::scene::imagery::{Fit, Footprint, remark_on_coverage};
use crate::scene::materials::picture_limits;

/// Where the layers lie.
pub(in crate::scene) struct Placed {
    pub covers: Vec<Cover>,
    pub splat: Option<Splat>,
    /// For each layer, [`LayerOrigin::kept_weights`](crate::scene::LayerOrigin::kept_weights).
    pub kept: Vec<Option<Arc<GrayImage>>>,
}

/// A splat or alpha map, and how it lies unless it spans the terrain.
struct WeightMap {
    picture: Picture,
    fit: Option<Fit>,
    /// Whether a copy of its file, with no other file beside it, would give the same weights.
    stands_alone: bool,
}

/// `fitted` has a cover for each layer, for when nothing else places it. Each layer that one of `splats` places gets
/// its channel in `layers`.
pub(in crate::scene) fn place(
    layers: &mut [LayerOptions],
    splats: &[PathBuf],
    fitted: Vec<Cover>,
    footprint: &Footprint,
    notes: &mut Vec<String>,
) -> Result<Placed> {
    let files: BTreeSet<_> = splats.iter().chain(layers.iter().flat_map(LayerOptions::weight_files)).cloned().collect();
    let read =
        files.into_par_iter().map(|file| WeightMap::read(&file, footprint).map(|(map, notes)| ((file, map), notes)));
    let (maps, remarks): (HashMap<_, _>, Vec<_>) = read.collect::<Result<_>>()?;
    notes.extend(remarks.concat());
    if !splats.is_empty() {
        let count = layers.iter().take_while(|layer| !layer.places_itself()).count();
        let are_last = layers[count..].iter().all(LayerOptions::places_itself);
        ensure!(are_last, "the layers that the splat maps place must come before those with an alpha or a rule");
        let pictures: Vec<_> = splats.iter().map(|file| (file, &maps[file].picture)).collect();
        layers
            .iter_mut()
            .zip(splat_order::assign(&pictures, count)?)
            .for_each(|(layer, weights)| layer.splat = weights);
    }
    let read = layers.par_iter().map(|layer| weights_of(layer, &maps)).collect::<Result<Vec<_>>>()?;
    drop(maps);
    let keep = |(weights, stands_alone): &(GrayImage, bool)| (!stands_alone).then(|| weights.clone().into());
    let kept = read.iter().map(|weights| weights.as_ref().and_then(keep)).collect();
    let channels: Vec<_> = read.into_iter().map(|weights| Some(weights?.0)).collect();
    picture_limits::check_weight_sizes(
        channels.iter().flatten().map(|it| it.dimensions().into()).collect(),
        layers.len(),
    )?;

    let mut covers = fitted;
    for (index, layer) in layers.iter().enumerate().skip(1) {
        covers[index] = if layer.alpha.is_some() {
            Cover::Over
        } else if let Some(weights) = &layer.splat {
            let is_beside = layers[index - 1].splat.as_ref().is_some_and(|before| before.group == weights.group);
            if is_beside { Cover::Beside } else { Cover::Over }
        } else if let Some(rule) = &layer.rule {
            Cover::Rule(rule.resolve(rules::relief(footprint.terrain)))
        } else {
            layer.fitted.map_or(covers[index], Cover::Rule)
        };
    }
    let splat = channels.iter().any(Option::is_some).then(|| Splat::new(&channels, &covers, footprint.terrain.size()));
    Ok(Placed { covers, splat, kept })
}

/// A layer's weights over the whole terrain if a map gives them, and whether that map stands alone.
fn weights_of(layer: &LayerOptions, maps: &HashMap<PathBuf, WeightMap>) -> Result<Option<(GrayImage, bool)>> {
    let (file, channel) = match (&layer.alpha, &layer.splat) {
        (Some(file), _) => (file, Channel::Grey),
        (None, Some(weights)) => (&weights.map.file, weights.map.channel),
        (None, None) => return Ok(None),
    };
    let WeightMap { picture, fit, stands_alone } = &maps[file];
    ensure!(
        layer.alpha.is_none() || picture.looks_grey(),
        "{} is in colour, and an alpha map is grey; for a weight in each channel, give it as a splat map",
        file.display()
    );
    let weights = picture.to_grey_image(channel);
    Ok(Some((if let Some(fit) = fit { fit.span_terrain(&weights)? } else { weights }, *stands_alone)))
}

impl WeightMap {
    /// It also returns what had to be assumed.
    fn read(file: &Path, footprint: &Footprint) -> Result<(Self, Vec<String>)> {
        let mut notes = Vec::new();
        let (image, fit) = footprint.read(file, Channels::Stored, &mut notes)?;
        if let Some(fit) = fit.as_ref().filter(|fit| fit.is_georeferenced) {
            notes.extend(remark_on_coverage(file, fit.coverage(), "its weights are 0"));
        }
        let stands_alone = fit.is_none() && is_picture(file) && !companions(file).iter().any(|it| it.exists());
        Ok((Self { picture: Picture::new(image), fit, stands_alone }, notes))
    }
}
