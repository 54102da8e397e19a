//! The pipelines of the cache's five steps.

use std::sync::Arc;

use anyhow::{Context, Result};

use crate::constants::{self as binding};
use crate::gpu::vk::DescriptorType as Kind;
use crate::gpu::{DepthTest, Pipeline};
use crate::render::pipelines::{Compute, Geometry, Pipelines, Pixels, Recipe, variant::Variant};
use crate::render::shaders;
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

pub(super) struct Programs {
    pub feedback: Arc<Pipeline>,
    pub keep: Arc<Pipeline>,
    pub claim: Arc<Pipeline>,
    pub fill: Arc<Pipeline>,
    pub from_cache: Arc<Pipeline>,
    pub direct: Arc<Pipeline>,
}

/// `None` for a variant without the cache. The two that blend layers are first, since they take longest to compile.
pub(crate) fn recipes(variant: Variant) -> Option<[Recipe; 6]> {
    let over_ground = |name, shader, writes_color, variant| {
        let pixels = Pixels { shader, depth: DepthTest::Foreground, writes_color };
        Recipe::for_any_path(&Geometry { name, ..PICTURE }, pixels, variant)
    };
    let of_pages = variant.for_any_path().for_any_eye();
    let compute =
        |shader| Recipe::Compute(Compute { shader, own_set: &POOL_SET, push_constant_bytes: 0 }, Some(of_pages));
    let uncached = Variant { effects: variant.effects.switched(&[Effect::SurfaceCache], false), ..variant };
    variant.effects.has(Effect::SurfaceCache).then(|| {
        [
            compute(shaders::CACHE_FILL_COMP),
            over_ground("without cache", shaders::CACHE_SHADE_FRAG, true, uncached),
            over_ground("from cache", shaders::CACHE_SHADE_FRAG, true, variant),
            over_ground("request", shaders::CACHE_FEEDBACK_FRAG, false, of_pages),
            compute(shaders::CACHE_KEEP_COMP),
            compute(shaders::CACHE_CLAIM_COMP),
        ]
    })
}

impl Programs {
    pub fn get(pipelines: &mut Pipelines, variant: Variant) -> Result<Self> {
        let recipes = recipes(variant).context("the variant has no surface cache")?;
        let [fill, direct, from_cache, feedback, keep, claim] = recipes.map(|recipe| pipelines.get(recipe));
        Ok(Self {
            feedback: feedback?,
            keep: keep?,
            claim: claim?,
            fill: fill?,
            from_cache: from_cache?,
            direct: direct?,
        })
    }
}
