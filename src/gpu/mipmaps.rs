//! Mip chains, made on the GPU by blitting each level into the next.

use super::barrier::Use;
use super::error::Result;
use super::image::{Image, subresources};
use super::staging::Staging;

impl Staging {
    /// Rebuilds every level from the top one. A blit decodes sRGB first, so colours are averaged as light.
    ///
    /// Every GPU can do this for the 8-bit and 16-bit float colour formats.
    pub fn generate_mipmaps(&mut self, image: &Image) -> Result<()> {
        let level = |level: u32| subresources(image.format(), level..level + 1, 0..image.layers);
        self.recorder()?.labelled(c"mipmaps", |recorder| {
            recorder.subresource_barrier(image, level(0), image.resting, Use::CopySource);
            for next in 1..image.levels {
                recorder.subresource_barrier(image, level(next), image.resting, Use::CopyTarget);
                recorder.blit_to_level(image, next);
                recorder.subresource_barrier(image, level(next), Use::CopyTarget, Use::CopySource);
            }
            recorder.image_barrier(image, Use::CopySource, image.resting);
        });
        Ok(())
    }
}
