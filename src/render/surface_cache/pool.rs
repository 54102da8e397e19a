//! The pages' images, and the buffers that say which page is where. `shaders/include/page_pool.glsl` is the other half.

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec3};

use super::stale::{MAX_STALE, Stale, StalePart};
use super::window::PAGE_CELLS;
use crate::gpu::{Buffer, Device, Draw, Image, ImageDesc, Sampler, Staging, Use, vk};

const COLUMNS: u32 = 64;
const PAGE_TEXELS: u32 = PAGE_CELLS + 1;
/// `local_size_x` in `fill.comp`.
const FILL_GROUP: u32 = 128;
/// A view takes up to three, since levels overlap and pages are only partly seen. The rest keeps what was just seen.
const TEXELS_PER_PIXEL: u64 = 4;
/// Small pictures see more pages only in part.
const SPARE_ROWS: u32 = 8;

/// What the GPU decides in a frame, and what it is told has changed.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(in crate::render) struct Work {
    pub from_cache: Draw,
    pub direct: Draw,
    pub fill: UVec3,
    pub empty_count: u32,
    pub living_count: u32,
    pub missing_count: u32,
    pub stale_count: u32,
    padding: u32,
    pub stale: [StalePart; MAX_STALE],
}

impl Work {
    /// Until it finds otherwise, there is nothing to fill, and the cache will do.
    pub(super) fn start(stale: &Stale) -> Self {
        let (stale, stale_count) = stale.parts();
        let from_cache = Draw { vertex_count: 3, instance_count: 1, first_vertex: 0, first_instance: 0 };
        let direct = Draw { instance_count: 0, ..from_cache };
        Self {
            from_cache,
            direct,
            fill: UVec3::new(0, (PAGE_TEXELS * PAGE_TEXELS).div_ceil(FILL_GROUP), 1),
            stale_count,
            stale,
            ..Self::zeroed()
        }
    }
}

/// What a frame asked of the surface cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct PageCounts {
    /// The pages that its pixels needed. If they are over the capacity, it was shaded directly.
    pub wanted: u32,
    /// Those that it blended and lit.
    pub filled: u32,
    /// The slots in the pool.
    pub capacity: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct PoolShape {
    pub rows: u32,
    pub has_finish: bool,
}

impl PoolShape {
    pub fn new(device: &Device, picture: UVec2, has_finish: bool) -> Self {
        let texels = picture.as_u64vec2().element_product() * TEXELS_PER_PIXEL;
        let rows = (texels / u64::from(COLUMNS * PAGE_CELLS * PAGE_CELLS)) as u32 + SPARE_ROWS;
        // In steps, so that a window that is being resized does not get a new pool in every frame.
        Self {
            rows: rows.next_multiple_of(8).min(device.limits().max_image_side.min(1 << 15) / PAGE_TEXELS),
            has_finish,
        }
    }
}

pub(super) struct Pool {
    pub shape: PoolShape,
    pub light: Image,
    /// One texel, unless there are highlights.
    pub finish: Image,
    pub slots: Buffer<[u32; 4]>,
    pub lists: Buffer<[u32; 2]>,
    pub work: Buffer<Work>,
    pub linear: Sampler,
    /// For the depth buffer, which not every GPU can filter.
    pub nearest: Sampler,
}

impl Pool {
    /// Its slots must be cleared before they are used.
    pub fn new(staging: &mut Staging, shape: PoolShape) -> Result<Self> {
        let mut image = |name, size| {
            let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::STORAGE;
            Image::new(
                staging,
                &ImageDesc {
                    usage,
                    resting: Use::FragmentRead,
                    ..ImageDesc::texture(name, vk::Format::R8G8B8A8_UNORM, size)
                },
            )
        };
        let size = UVec2::new(COLUMNS, shape.rows) * PAGE_TEXELS;
        let light = image("pages of light", size)?;
        let finish = image("pages of finish", if shape.has_finish { size } else { UVec2::ONE })?;
        let (device, count) = (staging.device(), (COLUMNS * shape.rows) as usize);
        let storage = vk::BufferUsageFlags::STORAGE_BUFFER;
        Ok(Self {
            linear: Sampler::in_texels(device, "pages")?,
            nearest: Sampler::new(device, "depth", vk::Filter::NEAREST, vk::SamplerAddressMode::CLAMP_TO_EDGE)?,
            slots: Buffer::new(device, "page slots", count, storage, Use::ComputeWrite)?,
            lists: Buffer::new(device, "page lists", count, storage, Use::ComputeWrite)?,
            work: Buffer::new(device, "page work", 1, storage | vk::BufferUsageFlags::INDIRECT_BUFFER, Use::Indirect)?,
            shape,
            light,
            finish,
        })
    }

    /// Those of the last frame that used it. This waits for the GPU.
    pub fn read_counts(&self, staging: &mut Staging) -> Result<PageCounts> {
        let (work, capacity) = (staging.lock_read_only(&self.work, 0..1)?[0], self.slots.count() as u32);
        let kept = capacity - work.empty_count - work.living_count;
        Ok(PageCounts { wanted: kept + work.missing_count, filled: work.fill.x, capacity })
    }
}
