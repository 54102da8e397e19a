//! The pages' images, and the buffers that say which page is where. `shaders/include/cache/page_pool.glsl` is the other half.

use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use glam::{UVec2, UVec3, Vec2};

use crate::constants::{FILL_GROUP_SIZE, MAX_STALE_PARTS, PAGE_CELLS, PAGE_TEXELS, POOL_COLUMNS};
use crate::gpu::{Buffer, Device, Draw, Image, ImageDesc, Sampler, Staging, Use, vk};
use crate::terrain::{Region, TerrainChange};

/// A view takes up to three, since levels overlap and pages are only partly seen. The rest keeps what was just seen.
const TEXELS_PER_PIXEL: u64 = 4;
/// Small pictures see more pages only in part.
const SPARE_ROWS: u32 = 8;

/// What the GPU decides in a frame, and what it is told has changed.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Work {
    pub from_cache: Draw,
    pub direct: Draw,
    pub fill: UVec3,
    pub empty_count: u32,
    pub living_count: u32,
    pub missing_count: u32,
    pub stale_count: u32,
    padding: u32,
    pub stale: [StalePart; MAX_STALE_PARTS as usize],
}

/// Samples whose pages no longer show what is there, in the levels of tiles up to `level`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct StalePart {
    pub first: Vec2,
    pub last: Vec2,
    pub level: u32,
    padding: u32,
}

impl Work {
    /// Until the GPU finds otherwise, there is nothing to fill, and the cache will do.
    pub(crate) fn start(changes: impl Iterator<Item = TerrainChange>) -> Self {
        let from_cache = Draw { vertex_count: 3, instance_count: 1, first_vertex: 0, first_instance: 0 };
        let fill = UVec3::new(0, (PAGE_TEXELS * PAGE_TEXELS).div_ceil(FILL_GROUP_SIZE), 1);
        let mut work = Self { from_cache, direct: Draw { instance_count: 0, ..from_cache }, fill, ..Self::zeroed() };
        for change in changes {
            let TerrainChange::Look(Region { first, last }, level) = change else { continue };
            let new = StalePart { first: first.as_vec2(), last: last.as_vec2(), level, padding: 0 };
            // Once the list is full, its last part grows to hold the rest.
            let old = if work.stale_count == MAX_STALE_PARTS { work.stale[work.stale.len() - 1] } else { new };
            work.stale_count = MAX_STALE_PARTS.min(work.stale_count + 1);
            work.stale[work.stale_count as usize - 1] = StalePart {
                first: new.first.min(old.first),
                last: new.last.max(old.last),
                level: level.max(old.level),
                ..new
            };
        }
        work
    }
}

/// What a frame asked of the surface cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct PageCounts {
    /// The pages that its pixels needed. If they are over the capacity, it was shaded directly.
    pub wanted: u32,
    /// The pages that the frame blended and lit.
    pub filled: u32,
    /// The slots in the pool.
    pub capacity: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct PoolShape {
    pub rows: u32,
    pub has_normal_roughness: bool,
}

impl PoolShape {
    pub fn new(device: &Device, picture: UVec2, has_normal_roughness: bool) -> Self {
        let texels = picture.as_u64vec2().element_product() * TEXELS_PER_PIXEL;
        let rows = (texels / u64::from(POOL_COLUMNS * PAGE_CELLS * PAGE_CELLS)) as u32 + SPARE_ROWS;
        // In steps, so that a window that is being resized does not get a new pool in every frame.
        Self {
            rows: rows.next_multiple_of(8).min(device.limits().max_image_side.min(1 << 15) / PAGE_TEXELS),
            has_normal_roughness,
        }
    }
}

pub(crate) struct Pool {
    pub shape: PoolShape,
    pub light: Image,
    /// One texel, unless there are highlights.
    pub normal_roughness: Image,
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
        let size = UVec2::new(POOL_COLUMNS, shape.rows) * PAGE_TEXELS;
        let light = image("pages of light", size)?;
        let normal_roughness =
            image("pages of normals and roughness", if shape.has_normal_roughness { size } else { UVec2::ONE })?;
        let (device, count) = (staging.device(), (POOL_COLUMNS * shape.rows) as usize);
        let storage = vk::BufferUsageFlags::STORAGE_BUFFER;
        Ok(Self {
            linear: Sampler::in_texels(device, "pages")?,
            nearest: Sampler::new(device, "depth", vk::Filter::NEAREST, vk::SamplerAddressMode::CLAMP_TO_EDGE)?,
            slots: Buffer::new(device, "page slots", count, storage, Use::ComputeWrite)?,
            lists: Buffer::new(device, "page lists", count, storage, Use::ComputeWrite)?,
            work: Buffer::new(device, "page work", 1, storage | vk::BufferUsageFlags::INDIRECT_BUFFER, Use::Indirect)?,
            shape,
            light,
            normal_roughness,
        })
    }

    /// The page counts of the last frame that used the pool. This waits for the GPU.
    pub fn read_counts(&self, staging: &mut Staging) -> Result<PageCounts> {
        let (work, capacity) = (staging.lock_read_only(&self.work, 0..1)?[0], self.slots.count() as u32);
        let kept = capacity - work.empty_count - work.living_count;
        Ok(PageCounts { wanted: kept + work.missing_count, filled: work.fill.x, capacity })
    }
}
