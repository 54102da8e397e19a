//! Splat maps: images that say how much of each layer lies where.

use glam::{DVec2, UVec2};
use image::{GrayImage, Luma, RgbaImage, imageops};
use rayon::prelude::*;

use crate::scene::ground::channel::MapChannel;
use crate::scene::ground::{Cover, drape};

/// The layers' weights, in images of one size that span the map. Layer *i* is channel *i* mod 4 of image *i* / 4.
#[derive(Clone, Debug)]
pub struct Splat {
    /// Linear weights, never colours. Those of layers that lie [beside](Cover::Beside) each other add up to 1 at most.
    pub images: Vec<RgbaImage>,
}

/// Where one layer's weights are read from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SplatWeights {
    /// A channel of a splat map.
    pub map: MapChannel,
    /// Layers that follow each other with the same number lie [beside](Cover::Beside) each other.
    pub group: u32,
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
                    let normalized = (u32::from(weight.as_raw()[pixel]) * 255 + whole / 2) / whole;
                    images[layer / 4].as_mut()[4 * pixel + layer % 4] = normalized as u8;
                }
            }
            first = layers.end;
        }
        Self { images }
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
