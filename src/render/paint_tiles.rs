//! Paint on the GPU: a whole set of tiles for each four layers, made when the first paint is.

use anyhow::{Context, Result};
use glam::UVec2;

use super::tiles::{Tiles, fill, new_array};
use crate::gpu::{Descriptor, Image, Staging, Use, vk};
use crate::scene::Paint;
use crate::terrain::{Region, TilePart};

const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

pub(super) struct PaintTiles {
    image: Image,
    pub exist: bool,
}

impl PaintTiles {
    pub fn none(staging: &mut Staging) -> Result<Self> {
        Ok(Self { image: new_array(staging, "paint tiles", FORMAT, 0)?, exist: false })
    }

    /// Makes them, clear, unless they exist.
    pub fn prepare(&mut self, staging: &mut Staging, tiles: &Tiles, groups: usize) -> Result<()> {
        if !self.exist {
            let image = new_array(staging, "paint tiles", FORMAT, tiles.pyramid.slots() * groups as u32)
                .context("this device cannot show paint on so large a map with so many layers")?;
            staging.record(|recorder| {
                recorder.image_barrier(&image, Use::ShaderRead, Use::CopyTarget);
                recorder.clear_image(&image);
                recorder.image_barrier(&image, Use::CopyTarget, Use::ShaderRead);
                anyhow::Ok(())
            })?;
            *self = Self { image, exist: true };
        }
        Ok(())
    }

    /// Outside `changed`, the paint must be as it was last given, or clear.
    pub fn upload(&mut self, staging: &mut Staging, tiles: &Tiles, paint: &Paint, changed: Region) -> Result<()> {
        let slots = tiles.pyramid.slots();
        self.prepare(staging, tiles, paint.images.len())?;
        for (shares, first_layer) in paint.images.iter().zip((0..).step_by(slots as usize)) {
            let parts =
                tiles.pyramid.levels()[0].parts(changed).map(|part| TilePart { slot: first_layer + part.slot, ..part });
            fill(staging, &self.image, parts, |sample: UVec2| shares[sample.into()].0)?;
            staging.record(|recorder| {
                recorder.image_barrier(&self.image, Use::ShaderRead, Use::ComputeWrite);
                tiles.filters.average(recorder, tiles.array(&self.image, first_layer), changed)?;
                recorder.image_barrier(&self.image, Use::ComputeWrite, Use::ShaderRead);
                anyhow::Ok(())
            })?;
        }
        Ok(())
    }

    pub fn descriptor<'a>(&'a self, tiles: &'a Tiles) -> Descriptor<'a> {
        Descriptor::Texture(&self.image, &tiles.linear)
    }
}
