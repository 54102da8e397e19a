//! Paint: weights laid by hand over whatever rules and splat maps say.

use anyhow::{Result, ensure};
use glam::UVec2;
use image::{GrayImage, Rgba, RgbaImage};

use crate::formats::read_sample_map;
use crate::memory;
use crate::scene::ground::MAX_LAYERS;
use crate::scene::ground::channel::{MapChannel, Picture};
use crate::terrain::Region;

/// Each layer's weight of one sample, in 255ths. What they leave of 255 shows the ground beneath.
pub type PaintWeights = [u8; MAX_LAYERS];

/// The [`PaintWeights`] of every sample. Layer *i* is channel *i* mod 4 of image *i* / 4.
#[derive(Clone, Debug, PartialEq)]
pub struct Paint {
    /// Each has a pixel for every sample.
    pub images: Vec<RgbaImage>,
}

impl Paint {
    /// No paint yet, for so many samples and layers.
    pub fn clear(size: UVec2, layers: usize) -> Self {
        Self { images: (0..layers.div_ceil(4)).map(|_| RgbaImage::new(size.x, size.y)).collect() }
    }

    /// The weights at a sample.
    pub fn at(&self, sample: UVec2) -> PaintWeights {
        let mut weights = PaintWeights::default();
        weights.as_chunks_mut().0.iter_mut().zip(&self.images).for_each(|(four, image)| *four = image[sample.into()].0);
        weights
    }

    /// Replaces the weights at a sample.
    pub fn set(&mut self, sample: UVec2, weights: PaintWeights) {
        self.images.iter_mut().zip(weights.as_chunks().0).for_each(|(image, &four)| image[sample.into()] = Rgba(four));
    }

    /// One layer's weights, unless it has no paint.
    pub fn of_layer(&self, layer: usize) -> Option<GrayImage> {
        let image = self.images.get(layer / 4)?;
        let weights = || image.as_chunks::<4>().0.iter().map(|pixel| pixel[layer % 4]);
        let is_painted = weights().any(|weight| weight > 0);
        is_painted.then(|| GrayImage::from_raw(image.width(), image.height(), weights().collect()))?
    }

    /// `maps` has each layer's paint, if it has any. With none at all, there is no [`Paint`].
    pub(in crate::scene) fn read(
        maps: &[Option<MapChannel>],
        (size, crop): (UVec2, Option<Region>),
        layers: usize,
    ) -> Result<Option<Self>> {
        let mut paint = None;
        // One picture at a time, since each is as large as the terrain.
        let painted: Vec<_> = maps.iter().enumerate().filter_map(|(layer, map)| Some((layer, map.as_ref()?))).collect();
        for in_one_file in painted.chunk_by(|(_, a), (_, b)| a.file == b.file) {
            let file = &in_one_file[0].1.file;
            let picture = Picture::new(read_sample_map(file, size, crop)?);
            if paint.is_none() {
                memory::check_available(4 * size.as_u64vec2().element_product() * layers.div_ceil(4) as u64)?;
            }
            let Self { images } = paint.get_or_insert_with(|| Self::clear(size, layers));
            for &(layer, map) in in_one_file {
                ensure!(
                    layer < layers || picture.is_zero_in(map.channel),
                    "the paint map {} has paint for layers after number {layers}; give as many as were painted. To delete \
                     a layer from a scene of version 1, first convert it with: oreum export SCENE -o NEW.toml",
                    file.display()
                );
                let pixels = images.get_mut(layer / 4).into_iter().flat_map(|image| image.as_chunks_mut::<4>().0);
                pixels.zip(picture.values(map.channel)).for_each(|(pixel, weight)| pixel[layer % 4] = weight);
            }
        }
        Ok(paint)
    }
}
