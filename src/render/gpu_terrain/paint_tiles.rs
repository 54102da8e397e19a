//! Paint on the GPU: a whole set of tiles for each four layers, made when the first paint is.

use anyhow::{Context, Result};
use glam::UVec2;

use super::tile_arrays::TileArrays;
use crate::gpu::{Image, ImageDesc, Staging, Use, vk};
use crate::scene::Paint;
use crate::terrain::{Mipmap, Region, TilePart, Window, padded, tent_filter};

const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;

pub(crate) struct PaintTiles {
    pub image: Image,
    /// The coarser levels of each group of four layers.
    mipmaps: Vec<Mipmap<[u8; 4]>>,
}

impl PaintTiles {
    pub fn none(staging: &mut Staging) -> Result<Self> {
        // One texel, to have something to bind.
        let desc = ImageDesc { layers: Some(1), ..ImageDesc::texture("paint tiles", FORMAT, UVec2::ONE) };
        Ok(Self { image: Image::new(staging, &desc)?, mipmaps: Vec::new() })
    }

    pub fn exist(&self) -> bool {
        !self.mipmaps.is_empty()
    }

    /// Makes them, clear, unless they exist.
    pub fn ensure(&mut self, staging: &mut Staging, tiles: &TileArrays, groups: usize) -> Result<()> {
        let TileArrays { pyramid, layout, .. } = tiles;
        if !self.exist() {
            let image = Image::new(staging, &layout.desc("paint tiles", FORMAT, pyramid.slots() * groups as u32))
                .context("this device cannot show paint on so large a map with so many layers")?;
            let recorder = staging.recorder()?;
            recorder.image_barrier(&image, Use::ShaderRead, Use::CopyTarget);
            recorder.clear_image(&image);
            recorder.image_barrier(&image, Use::CopyTarget, Use::ShaderRead);
            let mipmap = |_| Mipmap::zeros(pyramid.levels()[0].last + 1, pyramid.top().level, tent_filter, None);
            *self = Self { image, mipmaps: (0..groups).map(mipmap).collect::<Result<_>>()? };
        }
        Ok(())
    }

    /// Outside `changed`, the paint must be as it was last given, or clear.
    pub fn upload(&mut self, staging: &mut Staging, tiles: &TileArrays, paint: &Paint, changed: Region) -> Result<()> {
        let TileArrays { pyramid, layout, .. } = tiles;
        self.ensure(staging, tiles, paint.images.len())?;
        for ((weights, mipmap), group) in paint.images.iter().zip(&self.mipmaps).zip(0..) {
            let size = UVec2::from(weights.dimensions());
            let finest = (size, |region| Ok(Window::copied(region, Region::up_to(size - 1), weights.as_chunks().0)));
            mipmap.update(&finest, changed)?;
            for (level, TilePart { slot, offset, points }) in pyramid.parts_reached_by(changed) {
                let texels = padded(level, points, |region| mipmap.level(&finest, level.level).read(region))?;
                let rect = layout.rect(group * pyramid.slots() + slot, offset, points.size());
                staging.fill_rect(&self.image, rect, &texels.values)?;
            }
        }
        Ok(())
    }
}
