//! Which channel of which splat map belongs to which layer, where only a list of maps is given.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::scene::ground::channel::{Channel, MapChannel, Picture};
use crate::scene::ground::splat::SplatWeights;

/// A file, and the channels that are taken from it: [`Channel::Grey`] alone, or some colour channels.
struct Reading<'a> {
    file: &'a PathBuf,
    picture: &'a Picture,
    channels: Vec<Channel>,
}

/// The weights of each of so many layers. A base that only grey maps lie over has none.
pub(in crate::scene) fn assign(maps: &[(&PathBuf, &Picture)], layers: usize) -> Result<Vec<Option<SplatWeights>>> {
    let readings = as_stored(maps, layers).unwrap_or_else(|| as_they_look(maps, layers));
    let count = layer_count(&readings);
    ensure!(
        count == layers,
        "the splat maps have weights for {count} layers, and there are {layers}; give one layer for each"
    );
    let (mut weights, mut group, mut follows_colour) = (vec![None; usize::from(readings[0].is_grey())], 0, false);
    for reading in readings {
        for &channel in &reading.channels {
            group += u32::from(reading.is_grey() || !follows_colour);
            weights.push(Some(SplatWeights { map: MapChannel { file: reading.file.clone(), channel }, group }));
            follows_colour = !reading.is_grey();
        }
    }
    Ok(weights)
}

/// Every channel that the files have, if those add up to 255 at each pixel, as in what `export --weights` writes.
/// Such a map may look grey, or opaque: where the fourth layer covers everything, it is plain black.
fn as_stored<'a>(maps: &[(&'a PathBuf, &'a Picture)], layers: usize) -> Option<Vec<Reading<'a>>> {
    let size = maps[0].1.size();
    let read = |&(file, picture): &(&'a PathBuf, &'a Picture)| {
        let channels = Channel::RGBA[..3 + usize::from(picture.has_alpha)].to_vec();
        (picture.has_colour && picture.size() == size).then_some(Reading { file, picture, channels })
    };
    let mut readings: Vec<_> = maps.iter().map(read).collect::<Option<_>>()?;
    drop_spare_channels(&mut readings, layers);
    let mut channels: Vec<_> =
        readings.iter().flat_map(|it| it.channels.iter().map(|&channel| it.picture.values(channel))).collect();
    let fits = channels.len() == layers;
    let mut sums =
        std::iter::from_fn(|| channels.iter_mut().map(|values| values.next().map(u32::from)).sum::<Option<u32>>());
    (fits && sums.all(|sum| sum == 255)).then_some(readings)
}

/// Paint programs save grey as RGB, and add an opaque alpha, so the pixels say more than the files' types.
fn as_they_look<'a>(maps: &[(&'a PathBuf, &'a Picture)], layers: usize) -> Vec<Reading<'a>> {
    let read = |&(file, picture): &(&'a PathBuf, &'a Picture)| {
        let is_opaque = picture.pixels().all(|pixel| pixel[3] == 255);
        let is_grey = !picture.has_colour || (is_opaque && picture.looks_grey());
        let channels = if is_grey { &[Channel::Grey] } else { &Channel::RGBA[..if is_opaque { 3 } else { 4 }] };
        Reading { file, picture, channels: channels.to_vec() }
    };
    let mut readings: Vec<_> = maps.iter().map(read).collect();
    // Layers that nobody has painted give a colour map that is all black, and so looks grey.
    for index in (0..readings.len()).rev() {
        let (picture, is_grey) = (readings[index].picture, readings[index].is_grey());
        if layer_count(&readings) < layers && is_grey && picture.has_colour && picture.is_zero_in(Channel::Grey) {
            readings[index].channels = Channel::RGBA[..3].to_vec();
        }
    }
    drop_spare_channels(&mut readings, layers);
    readings
}

/// While there are more channels than layers, drops those at the ends of colour maps that are 0 everywhere.
fn drop_spare_channels(readings: &mut [Reading], layers: usize) {
    let mut count = layer_count(readings);
    for Reading { picture, channels, .. } in readings.iter_mut().rev().filter(|reading| !reading.is_grey()) {
        while count > layers && channels.pop_if(|spare| picture.is_zero_in(*spare)).is_some() {
            count -= 1;
        }
    }
}

/// A grey map that comes first lies over a base layer, which has no channel.
fn layer_count(readings: &[Reading]) -> usize {
    usize::from(readings[0].is_grey()) + readings.iter().map(|reading| reading.channels.len()).sum::<usize>()
}

impl Reading<'_> {
    fn is_grey(&self) -> bool {
        self.channels == [Channel::Grey]
    }
}
