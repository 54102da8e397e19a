//! Splat maps: images that say how much of each layer lies where.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use glam::{DVec2, UVec2};
use image::{DynamicImage, GrayImage, Luma, RgbaImage, imageops};
use rayon::prelude::*;

use super::ground::{Cover, drape};
use crate::formats::read_picture;

/// The layers' weights, in images of one size that span the map. Layer *i* is channel *i* mod 4 of image *i* / 4.
#[derive(Clone, Debug)]
pub struct Splat {
    /// Linear weights, never colours. Those of layers that lie [beside](Cover::Beside) each other add up to 1 at most.
    pub images: Vec<RgbaImage>,
}

/// One file: a grey one is a single alpha, and a colour one is three or four weights.
struct Map {
    channels: Vec<GrayImage>,
    is_grey: bool,
    may_be_colour: bool,
}

/// Reads the maps for `layers` layers: how each covers the ground, and its weights. A bare base has none.
pub(super) fn read_weights(paths: &[PathBuf], layers: usize) -> Result<Vec<(Cover, Option<GrayImage>)>> {
    let mut maps = paths.par_iter().map(|path| read_picture(path).map(Map::new)).collect::<Result<Vec<_>>>()?;
    // Layers that nobody has painted give a colour map that is all black, and so looks grey.
    let count_of =
        |maps: &[Map]| usize::from(maps[0].is_grey) + maps.iter().map(|map| map.channels.len()).sum::<usize>();
    for index in (0..maps.len()).rev() {
        if count_of(&maps) < layers && maps[index].may_be_colour {
            let black = maps[index].channels[0].clone();
            maps[index] = Map { channels: vec![black; 3], is_grey: false, may_be_colour: true };
        }
    }
    let base = usize::from(maps.first().is_none_or(|map| map.is_grey));
    let mut count = count_of(&maps);
    for map in maps.iter_mut().rev().filter(|map| !map.is_grey) {
        while count > layers && map.channels.pop_if(|spare| spare.iter().all(|&weight| weight == 0)).is_some() {
            count -= 1;
        }
    }
    ensure!(
        count == layers,
        "the splat maps have weights for {count} layers, and there are {layers}; give one layer for each"
    );

    let (mut weights, mut follows_colour) = (vec![(Cover::Base, None); base], false);
    for map in maps {
        for channel in map.channels {
            let cover = if follows_colour && !map.is_grey { Cover::Beside } else { Cover::Over };
            weights.push((if weights.is_empty() { Cover::Base } else { cover }, Some(channel)));
            follows_colour = !map.is_grey;
        }
    }
    Ok(weights)
}

pub(super) fn read_alpha(path: &Path) -> Result<GrayImage> {
    let picture = read_picture(path)?;
    let is_grey = picture.to_rgb8().pixels().all(|pixel| pixel[0] == pixel[1] && pixel[1] == pixel[2]);
    ensure!(
        is_grey,
        "{} is in colour, and an alpha map is grey; for a weight in each channel, give it as a splat map",
        path.display()
    );
    Ok(Map::new(picture.into_luma_alpha8().into()).channels.remove(0))
}

impl Splat {
    /// Packs a weight for each layer that has one, at the finest resolution among them.
    pub fn new(channels: &[Option<GrayImage>], covers: &[Cover], samples: UVec2) -> Self {
        let size = channels.iter().flatten().map(|channel| channel.dimensions().into()).fold(UVec2::ONE, UVec2::max);
        let mut images = vec![RgbaImage::new(size.x, size.y); channels.len().div_ceil(4)];
        let mut first = 0;
        for group in covers.chunk_by(|_, &next| next == Cover::Beside) {
            let layers = first..first + group.len();
            let resampled = |layer: usize| Some((layer, resample(channels[layer].as_ref()?, size, samples)));
            let weights: Vec<_> = layers.clone().into_par_iter().filter_map(resampled).collect();
            for pixel in 0..size.x as usize * size.y as usize {
                // The bottom group has nothing beneath it, so its weights are only proportions.
                let sum: u32 = weights.iter().map(|(_, weight)| u32::from(weight.as_raw()[pixel])).sum();
                let whole = sum.max(if first == 0 { 1 } else { 255 });
                for (layer, weight) in &weights {
                    let share = (u32::from(weight.as_raw()[pixel]) * 255 + whole / 2) / whole;
                    images[layer / 4].as_mut()[4 * pixel + layer % 4] = share as u8;
                }
            }
            first = layers.end;
        }
        Self { images }
    }

    /// The width and height of its images.
    pub fn size(&self) -> UVec2 {
        self.images[0].dimensions().into()
    }
}

impl Map {
    fn new(picture: DynamicImage) -> Self {
        let has_colour = picture.color().has_color();
        let pixels = picture.into_rgba8();
        let channel = |of: &dyn Fn([u8; 4]) -> u8| {
            GrayImage::from_fn(pixels.width(), pixels.height(), |x, y| Luma([of(pixels[(x, y)].0)]))
        };
        let is_opaque = pixels.pixels().all(|pixel| pixel[3] == 255);
        if !has_colour || (is_opaque && pixels.pixels().all(|pixel| pixel[0] == pixel[1] && pixel[1] == pixel[2])) {
            // A mask painted in white on a clear background has its shape in the alpha.
            let alpha = channel(&|[grey, _, _, alpha]| (u16::from(grey) * u16::from(alpha) / 255) as u8);
            let may_be_colour = has_colour && alpha.iter().all(|&weight| weight == 0);
            return Self { channels: vec![alpha], is_grey: true, may_be_colour };
        }
        let channels = (0..if is_opaque { 3 } else { 4 }).map(|index| channel(&|pixel| pixel[index])).collect();
        Self { channels, is_grey: false, may_be_colour: false }
    }
}

/// Enlarges a channel to `size`, so that it still lies on the map where it did.
fn resample(channel: &GrayImage, size: UVec2, samples: UVec2) -> GrayImage {
    let own = UVec2::from(channel.dimensions());
    if own == size {
        return channel.clone();
    }
    let ((from_scale, from_offset), (to_scale, to_offset)) = (drape(own, samples), drape(size, samples));
    GrayImage::from_fn(size.x, size.y, |x, y| {
        let on_map = ((UVec2::new(x, y).as_dvec2() + 0.5) / size.as_dvec2() - to_offset) / to_scale;
        let uv = (on_map * from_scale + from_offset).clamp(DVec2::ZERO, DVec2::ONE).as_vec2();
        imageops::sample_bilinear(channel, uv.x, uv.y).unwrap_or(Luma([0]))
    })
}
