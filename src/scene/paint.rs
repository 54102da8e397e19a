//! Paint: weights laid by hand over whatever rules and splat maps say.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use glam::UVec2;
use image::{Rgba, RgbaImage};

use super::ground::MAX_LAYERS;
use crate::formats::read_sample_map;

/// Each layer's share of one sample, in 255ths. What they leave of 255 shows the ground beneath.
pub type Shares = [u8; MAX_LAYERS];

/// The [`Shares`] of every sample. Layer *i* is channel *i* mod 4 of image *i* / 4.
#[derive(Clone, Debug, PartialEq)]
pub struct Paint {
    /// Each has a pixel for every sample.
    pub images: Vec<RgbaImage>,
}

impl Paint {
    /// None yet, for so many samples and layers.
    pub fn clear(size: UVec2, layers: usize) -> Self {
        Self { images: (0..layers.div_ceil(4)).map(|_| RgbaImage::new(size.x, size.y)).collect() }
    }

    /// The shares at a sample.
    pub fn at(&self, sample: UVec2) -> Shares {
        let mut shares = Shares::default();
        shares.as_chunks_mut().0.iter_mut().zip(&self.images).for_each(|(four, image)| *four = image[sample.into()].0);
        shares
    }

    /// Replaces them.
    pub fn set(&mut self, sample: UVec2, shares: Shares) {
        self.images.iter_mut().zip(shares.as_chunks().0).for_each(|(image, &four)| image[sample.into()] = Rgba(four));
    }

    /// Whether it hides nothing.
    pub fn is_clear(&self) -> bool {
        self.images.iter().all(|image| image.iter().all(|&share| share == 0))
    }

    pub(super) fn read(paths: &[PathBuf], size: UVec2, layers: usize) -> Result<Self> {
        let read = |(path, first): (&PathBuf, usize)| {
            let (picture, name) = (read_sample_map(path, size)?, path.display());
            let (has_alpha, mut image) = (picture.color().has_alpha(), picture.into_rgba8());
            if !has_alpha {
                image.pixels_mut().for_each(|pixel| pixel[3] = 0);
            }
            let fits =
                image.pixels().all(|pixel| pixel.0.iter().skip(layers.saturating_sub(first)).all(|&share| share == 0));
            ensure!(
                fits,
                "the paint map {name} has paint for layers after number {layers}; give as many as were painted"
            );
            Ok(image)
        };
        let mut images: Vec<_> = paths.iter().zip((0..).step_by(4)).map(read).collect::<Result<_>>()?;
        // Layers may have been added since, or ones with no paint taken away.
        images.resize_with(layers.div_ceil(4), || RgbaImage::new(size.x, size.y));
        Ok(Self { images })
    }
}
