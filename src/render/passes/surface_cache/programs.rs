//! The pipelines of the cache's five steps.

use std::sync::Arc;

use anyhow::Result;

use crate::constants::{self as binding};
use crate::gpu::vk::DescriptorType as Kind;
use crate::gpu::{DepthTest, Device, Pipeline};
use crate::render::pipelines::{Geometry, Pixels, compile};
use crate::render::{SHARED_SET, shaders, variant::Variant};
use crate::scene::Effect;

/// Set 1 of the passes over the picture.
pub const PIXEL_SET: [Kind; 4] = {
    let mut kinds = [Kind::COMBINED_IMAGE_SAMPLER; 4];
    kinds[binding::TABLE_BINDING as usize] = Kind::STORAGE_BUFFER;
    kinds
};
/// Set 1 of the compute passes.
pub const POOL_SET: [Kind; 6] = {
    let mut kinds = [Kind::STORAGE_BUFFER; 6];
    kinds[binding::LIGHT_PAGES_BINDING as usize] = Kind::STORAGE_IMAGE;
    kinds[binding::NORMAL_ROUGHNESS_PAGES_BINDING as usize] = Kind::STORAGE_IMAGE;
    kinds
};
static PICTURE: Geometry = Geometry { own_set: &PIXEL_SET, ..Geometry::new("", &[shaders::FULLSCREEN_VERT]) };

pub(crate) struct Programs {
    pub feedback: Pipeline,
    pub keep: Pipeline,
    pub claim: Pipeline,
    pub fill: Pipeline,
    pub from_cache: Pipeline,
    pub direct: Pipeline,
}

impl Programs {
    pub fn new(device: &Arc<Device>, variant: Variant) -> Result<Self> {
        let over_ground = |name, shader, writes_color, variant| {
            let pixels = Pixels { shader, depth: DepthTest::Foreground, writes_color };
            compile(device, &Geometry { name, ..PICTURE }, pixels, variant)
        };
        let compute = |shader| Pipeline::compute(device, shader, &[&SHARED_SET, &POOL_SET], 0, &variant.constants());
        let uncached = Variant { effects: variant.effects.switched(&[Effect::SurfaceCache], false), ..variant };
        // The two that blend layers take as long to compile as all the rest of a frame's.
        let ((fill, from_cache), (direct, feedback)) = rayon::join(
            || {
                (
                    compute(&shaders::CACHE_FILL_COMP),
                    over_ground("from cache", shaders::CACHE_SHADE_FRAG, true, variant),
                )
            },
            || {
                let direct = over_ground("without cache", shaders::CACHE_SHADE_FRAG, true, uncached);
                (direct, over_ground("request", shaders::CACHE_FEEDBACK_FRAG, false, variant))
            },
        );
        let (keep, claim) = (compute(&shaders::CACHE_KEEP_COMP)?, compute(&shaders::CACHE_CLAIM_COMP)?);
        Ok(Self { feedback: feedback?, keep, claim, fill: fill?, from_cache: from_cache?, direct: direct? })
    }
}
