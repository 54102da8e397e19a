//! The sky's table on the GPU, which follows the sun.

use anyhow::Result;
use half::f16;

use crate::gpu::{Descriptor, Image, ImageDesc, Sampler, Staging, Use, vk};
use crate::scene::{Light, Sky};

pub(super) struct Dome {
    pub sky: Sky,
    light: Light,
    table: Image,
    sampler: Sampler,
}

impl Dome {
    pub fn new(staging: &mut Staging, light: &Light) -> Result<Self> {
        let desc = ImageDesc {
            resting: Use::FragmentRead,
            ..ImageDesc::texture("sky", vk::Format::R16G16B16A16_SFLOAT, Sky::SIZE)
        };
        let sampler = Sampler::new(staging.device(), "sky", vk::Filter::LINEAR, vk::SamplerAddressMode::CLAMP_TO_EDGE)?;
        let dome = Self { sky: Sky::new(light), light: *light, table: Image::new(staging, &desc)?, sampler };
        dome.upload(staging).map(|()| dome)
    }

    pub fn update(&mut self, staging: &mut Staging, light: &Light) -> Result<()> {
        // The table is laid out from the sun's own bearing, so that does not change it.
        if (Light { azimuth: light.azimuth, ..self.light }) == *light {
            return Ok(());
        }
        (self.sky, self.light) = (Sky::new(light), *light);
        self.upload(staging)
    }

    pub fn descriptor(&self) -> Descriptor<'_> {
        Descriptor::Texture(&self.table, &self.sampler)
    }

    fn upload(&self, staging: &mut Staging) -> Result<()> {
        let texels = self
            .sky
            .dome
            .values
            .iter()
            .map(|color| color.extend(1.0).to_array().map(|light| f16::from_f32(light.min(6e4))));
        Ok(staging.fill_rect(&self.table, self.table.rect(0), &texels.collect::<Vec<_>>())?)
    }
}
