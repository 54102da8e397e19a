//! The pipelines of the cache's five steps.

use std::sync::Arc;

use anyhow::Result;

use crate::gpu::vk::DescriptorType as Kind;
use crate::gpu::{ComputePipeline, DepthTest, Device, Pipeline};
use crate::render::pipelines::{Geometry, Pixels, SHARED_SET, Variant, compile};
use crate::render::shaders;
use crate::scene::Effect;

/// Set 1 of the passes over the picture: the table, the depth buffer and the pool's two images.
const PIXEL_SET: [Kind; 4] = {
    let texture = Kind::COMBINED_IMAGE_SAMPLER;
    [Kind::STORAGE_BUFFER, texture, texture, texture]
};
/// Set 1 of the compute passes: `page_pool.glsl`, and the same two images.
const POOL_SET: [Kind; 6] = {
    let (buffer, image) = (Kind::STORAGE_BUFFER, Kind::STORAGE_IMAGE);
    [buffer, buffer, buffer, buffer, image, image]
};
static PICTURE: Geometry = Geometry { own_set: &PIXEL_SET, ..Geometry::new("", &[shaders::FULLSCREEN_VERT]) };

pub(super) struct Programs {
    pub request: Pipeline,
    pub keep: ComputePipeline,
    pub claim: ComputePipeline,
    pub fill: ComputePipeline,
    pub from_cache: Pipeline,
    pub direct: Pipeline,
}

impl Programs {
    pub fn new(device: &Arc<Device>, variant: Variant) -> Result<Self> {
        let over_ground = |name, shader, writes_color, variant| {
            let pixels = Pixels { shader, depth: DepthTest::Foreground, writes_color };
            compile(device, &Geometry { name, ..PICTURE }, pixels, variant)
        };
        let compute = |shader| ComputePipeline::new(device, shader, &[&SHARED_SET, &POOL_SET], &variant.constants());
        let uncached = Variant { effects: variant.effects.switched(&[Effect::SurfaceCache], false), ..variant };
        // The two that blend layers take as long to compile as all the rest of a frame's.
        let ((fill, from_cache), (direct, request)) = rayon::join(
            || {
                (
                    compute(&shaders::CACHE_FILL_COMP),
                    over_ground("from cache", shaders::CACHE_SHADE_FRAG, true, variant),
                )
            },
            || {
                let direct = over_ground("without cache", shaders::CACHE_SHADE_FRAG, true, uncached);
                (direct, over_ground("request", shaders::CACHE_REQUEST_FRAG, false, variant))
            },
        );
        let (keep, claim) = (compute(&shaders::CACHE_KEEP_COMP)?, compute(&shaders::CACHE_CLAIM_COMP)?);
        Ok(Self { request: request?, keep, claim, fill: fill?, from_cache: from_cache?, direct: direct? })
    }
}
