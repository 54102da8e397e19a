//! The sky's lookup table (LUT) on the GPU, which follows the sun.

use anyhow::Result;
use half::f16;

use crate::gpu::{Image, ImageDesc, Staging, Use, vk};
use crate::scene::{Light, Sky};

pub(crate) struct SkyLut {
    pub sky: Sky,
    light: Light,
    pub image: Image,
}

impl SkyLut {
    pub fn new(staging: &mut Staging, light: &Light) -> Result<Self> {
        let desc = ImageDesc {
            resting: Use::FragmentRead,
            ..ImageDesc::texture("sky", vk::Format::R16G16B16A16_SFLOAT, Sky::SIZE)
        };
        let lut = Self { sky: Sky::new(light), light: *light, image: Image::new(staging, &desc)? };
        lut.upload(staging).map(|()| lut)
    }

    pub fn update(&mut self, staging: &mut Staging, light: &Light) -> Result<()> {
        // The table is laid out from the sun's own bearing, so that does not change it.
        if (Light { azimuth: light.azimuth, ..self.light }) == *light {
            return Ok(());
        }
        (self.sky, self.light) = (Sky::new(light), *light);
        self.upload(staging)
    }

    fn upload(&self, staging: &mut Staging) -> Result<()> {
        let texels = self
            .sky
            .lut
            .values
            .iter()
            .map(|color| color.extend(1.0).to_array().map(|light| f16::from_f32(light.min(6e4))));
        Ok(staging.fill_rect(&self.image, self.image.rect(0), &texels.collect::<Vec<_>>())?)
    }
}
