//! Descriptor sets, their layouts, and descriptor writes (`vkUpdateDescriptorSets`).
//!
//! Each set lasts for one recording, so none can outlive the resources that it names.

use std::sync::Arc;

use arrayvec::ArrayVec;
use ash::vk;

use crate::gpu::commands::barrier::Use;
use crate::gpu::commands::recorder::Recorder;
use crate::gpu::device::Device;
use crate::gpu::error::{During, Error, Result};
use crate::gpu::resources::buffer::BufferSlice;
use crate::gpu::resources::deletion::Recording;
use crate::gpu::resources::handle::Owned;
use crate::gpu::resources::image::Image;
use crate::gpu::resources::sampler::Sampler;
use crate::gpu::trace::Line;

const SETS_PER_POOL: usize = 16;
const MAX_BINDINGS: usize = 16;

/// What one binding of a set refers to.
#[derive(Clone, Copy)]
pub enum Descriptor<'a> {
    /// A `uniform` block.
    Uniform(BufferSlice<'a, u8>),
    /// A `buffer` block.
    Storage(BufferSlice<'a, u8>),
    /// A `sampler2D` or `sampler2DArray`. The image must be in a use that shaders read.
    Texture(&'a Image, &'a Sampler),
    /// A depth buffer as a `sampler2D`, in [`Use::DepthRead`].
    Depth(&'a Image, &'a Sampler),
    /// An `image2D` or `image2DArray`, in [`Use::ComputeWrite`].
    StorageImage(&'a Image),
}

/// A written `VkDescriptorSet`. Any pipeline whose set has the same kinds of binding can use it, during one recording.
#[derive(Clone, Copy)]
pub struct DescriptorSet {
    pub(in crate::gpu) raw: vk::DescriptorSet,
    pub(in crate::gpu) layout: vk::DescriptorSetLayout,
    pub(in crate::gpu) only_in: Option<Recording>,
}

/// A recorder's descriptor pools. It gains another when they run out.
#[derive(Default)]
pub(in crate::gpu) struct DescriptorArena {
    pools: Vec<Owned<vk::DescriptorPool>>,
    sets_used: usize,
}

impl DescriptorArena {
    /// # Safety
    /// The GPU must have finished with every set.
    pub(in crate::gpu) unsafe fn reset(&mut self) -> Result<()> {
        self.sets_used = 0;
        self.pools.iter().try_for_each(|pool| {
            // SAFETY: the caller's promise.
            unsafe { pool.device.raw.reset_descriptor_pool(pool.raw, Default::default()) }
                .during("vkResetDescriptorPool")
        })
    }

    fn allocate(&mut self, device: &Arc<Device>, layout: vk::DescriptorSetLayout) -> Result<vk::DescriptorSet> {
        let pool = self.sets_used / SETS_PER_POOL;
        if pool == self.pools.len() {
            self.pools.push(create_pool(device)?);
        }
        let layouts = [layout];
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.pools[pool].raw).set_layouts(&layouts);
        // ash's wrapper would allocate a `Vec` for every set.
        let (allocate, mut set) = (device.raw.fp_v1_0().allocate_descriptor_sets, vk::DescriptorSet::null());
        // SAFETY: one layout makes one set. `&mut self` keeps other threads off the pool, and the device keeps the layout.
        device.create("vkAllocateDescriptorSets", |raw| unsafe { allocate(raw.handle(), &info, &mut set) }.result())?;
        self.sets_used += 1;
        Ok(set)
    }
}

impl Recorder {
    /// Allocates a set, and writes `descriptors[i]` to its binding *i*, in one `vkUpdateDescriptorSets`.
    #[doc(alias = "vkUpdateDescriptorSets", alias = "vkAllocateDescriptorSets")]
    pub fn write_descriptors(&mut self, descriptors: &[Descriptor]) -> Result<DescriptorSet> {
        check_count(descriptors.len())?;
        let kinds: ArrayVec<_, MAX_BINDINGS> = descriptors.iter().map(Descriptor::kind).collect();
        let layout = self.device.set_layout(&kinds)?;
        let raw = self.descriptors.allocate(&self.device, layout)?;
        let infos: ArrayVec<_, MAX_BINDINGS> = descriptors.iter().map(|descriptor| self.infos(descriptor)).collect();
        let mut writes = ArrayVec::<_, MAX_BINDINGS>::new();
        for ((binding, kind), (buffer, image)) in (0..).zip(kinds).zip(&infos) {
            let write = vk::WriteDescriptorSet::default().dst_set(raw).dst_binding(binding).descriptor_type(kind);
            // Vulkan reads whichever of the two belongs to this kind.
            writes.push(write.buffer_info(std::slice::from_ref(buffer)).image_info(std::slice::from_ref(image)));
        }
        self.trace("update_descriptor_sets", |line| descriptors.iter().fold(line, Descriptor::describe));
        // SAFETY: the set is new, so no command uses it yet, and its layout has these kinds.
        unsafe { self.device.raw.update_descriptor_sets(&writes, &[]) };
        Ok(DescriptorSet { raw, layout, only_in: self.recording.or(self.part_of) })
    }

    fn infos(&self, descriptor: &Descriptor) -> (vk::DescriptorBufferInfo, vk::DescriptorImageInfo) {
        let (image, sampler, usage) = match *descriptor {
            Descriptor::Uniform(slice) | Descriptor::Storage(slice) => {
                let info = vk::DescriptorBufferInfo {
                    buffer: self.buffer_of(&slice),
                    offset: slice.offset,
                    range: slice.bytes,
                };
                return (info, Default::default());
            }
            Descriptor::Texture(image, sampler) => (image, sampler.0.raw, Use::ShaderRead),
            Descriptor::Depth(image, sampler) => (image, sampler.0.raw, Use::DepthRead),
            Descriptor::StorageImage(image) => (image, vk::Sampler::null(), Use::ComputeWrite),
        };
        self.check_image(image);
        let (_, _, image_layout) = usage.scope();
        (Default::default(), vk::DescriptorImageInfo { sampler, image_view: image.view.raw, image_layout })
    }
}

impl Descriptor<'_> {
    fn describe<'t>(line: Line<'t>, descriptor: &Self) -> Line<'t> {
        match descriptor {
            Self::Uniform(slice) | Self::Storage(slice) => line.object(slice.buffer),
            Self::Texture(image, _) | Self::Depth(image, _) | Self::StorageImage(image) => line.object(image.raw),
        }
    }

    fn kind(&self) -> vk::DescriptorType {
        match self {
            Self::Uniform(_) => vk::DescriptorType::UNIFORM_BUFFER,
            Self::Storage(_) => vk::DescriptorType::STORAGE_BUFFER,
            Self::StorageImage(_) => vk::DescriptorType::STORAGE_IMAGE,
            Self::Texture(..) | Self::Depth(..) => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
        }
    }
}

impl Device {
    /// The `VkDescriptorSetLayout` whose bindings count up from 0, have these kinds, and are visible to every stage.
    /// Each is made once, and lasts as long as the device.
    pub(in crate::gpu) fn set_layout(&self, kinds: &[vk::DescriptorType]) -> Result<vk::DescriptorSetLayout> {
        let mut layouts = self.set_layouts.lock();
        if let Some(&layout) = layouts.get(kinds) {
            return Ok(layout);
        }
        check_count(kinds.len())?;
        let binding =
            vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(vk::ShaderStageFlags::ALL);
        let bindings: Vec<_> =
            (0..).zip(kinds).map(|(index, &kind)| binding.binding(index).descriptor_type(kind)).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: `bindings` outlives the call.
        let layout =
            self.create("vkCreateDescriptorSetLayout", |raw| unsafe { raw.create_descriptor_set_layout(&info, None) })?;
        Ok(*layouts.entry(kinds.to_vec()).or_insert(layout))
    }
}

fn check_count(bindings: usize) -> Result<()> {
    let too_many = || Error::Misuse(format!("a descriptor set has at most {MAX_BINDINGS} bindings, not {bindings}"));
    (bindings <= MAX_BINDINGS).then_some(()).ok_or_else(too_many)
}

fn create_pool(device: &Arc<Device>) -> Result<Owned<vk::DescriptorPool>> {
    use vk::DescriptorType as Kind;
    let sizes = [Kind::UNIFORM_BUFFER, Kind::STORAGE_BUFFER, Kind::COMBINED_IMAGE_SAMPLER, Kind::STORAGE_IMAGE]
        .map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: (SETS_PER_POOL * MAX_BINDINGS) as u32 });
    let info = vk::DescriptorPoolCreateInfo::default().max_sets(SETS_PER_POOL as u32).pool_sizes(&sizes);
    // SAFETY: `sizes` outlives the call.
    let create = |raw: &ash::Device| unsafe { raw.create_descriptor_pool(&info, None) };
    Owned::new(device, "per-frame descriptors", "vkCreateDescriptorPool", create)
}
