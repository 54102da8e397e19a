//! One channel of a picture, as a layer's weights or paint.

use std::path::PathBuf;

use image::{DynamicImage, GrayImage};

use crate::options::choice;

choice! {
    /// Which part of a pixel is read.
    pub enum Channel {
        /// Its grey times its alpha, since a mask that is painted in white on a clear background has its shape in the alpha
        Grey,
        /// Its first channel
        Red,
        /// Its second channel
        Green,
        /// Its third channel
        Blue,
        /// Its alpha, or 0 if the picture has none
        Alpha,
    }
}

impl Channel {
    /// In the order that they are stored.
    pub const RGBA: [Self; 4] = [Self::Red, Self::Green, Self::Blue, Self::Alpha];
}

/// One channel of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MapChannel {
    /// The picture.
    pub file: PathBuf,
    /// What is read of each pixel.
    pub channel: Channel,
}

/// A decoded picture with 8 bits in each channel.
pub(in crate::scene) struct Picture {
    /// Luma8 or Rgba8.
    pixels: DynamicImage,
    /// Whether the file has channels for colour, even if all its pixels are grey.
    pub has_colour: bool,
    /// Whether the file has an alpha channel, even if all its pixels are opaque.
    pub has_alpha: bool,
}

impl Picture {
    pub fn new(picture: DynamicImage) -> Self {
        let (has_colour, has_alpha) = (picture.color().has_color(), picture.color().has_alpha());
        let pixels = if has_colour || has_alpha { picture.into_rgba8().into() } else { picture.into_luma8().into() };
        Self { pixels, has_colour, has_alpha }
    }

    pub fn size(&self) -> (u32, u32) {
        (self.pixels.width(), self.pixels.height())
    }

    /// Row by row, as RGBA.
    pub fn pixels(&self) -> impl Iterator<Item = [u8; 4]> {
        let pixels = self.pixels.as_bytes().chunks_exact(self.pixels.color().channel_count().into());
        pixels.map(|pixel| pixel.try_into().unwrap_or([pixel[0], pixel[0], pixel[0], 255]))
    }

    /// One channel's values, row by row.
    pub fn values(&self, channel: Channel) -> impl Iterator<Item = u8> {
        self.pixels().map(move |[red, green, blue, alpha]| match channel {
            Channel::Grey => (u16::from(red) * u16::from(alpha) / 255) as u8,
            Channel::Red => red,
            Channel::Green => green,
            Channel::Blue => blue,
            Channel::Alpha if self.has_alpha => alpha,
            Channel::Alpha => 0,
        })
    }

    /// Whether every pixel is grey, whatever channels the file has.
    pub fn looks_grey(&self) -> bool {
        self.pixels().all(|[red, green, blue, _]| red == green && green == blue)
    }

    pub fn is_zero_in(&self, channel: Channel) -> bool {
        self.values(channel).all(|value| value == 0)
    }

    pub fn to_grey_image(&self, channel: Channel) -> GrayImage {
        let mut image = GrayImage::new(self.pixels.width(), self.pixels.height());
        image.iter_mut().zip(self.values(channel)).for_each(|(slot, value)| *slot = value);
        image
    }
}
