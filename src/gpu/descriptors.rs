//! Descriptor sets. Each lasts for one recording, so none can outlive the resources that it names.

use std::sync::Arc;

use ash::vk;

use super::barrier::Use;
use super::buffer::BufferSlice;
use super::device::Device;
use super::error::{During, Error, Result};
use super::handle::Owned;
use super::image::Image;
use super::recorder::Recorder;
use super::sampler::Sampler;
use super::trace::Line;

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

/// A recorder's descriptor pools. It gains another when they run out.
#[derive(Default)]
pub(super) struct DescriptorArena {
    pools: Vec<Owned<vk::DescriptorPool>>,
    sets_used: usize,
}

impl DescriptorArena {
    /// # Safety
    /// The GPU must have finished with every set.
    pub(super) unsafe fn reset(&mut self) -> Result<()> {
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
        // SAFETY: one layout makes one set. `&mut self` keeps other threads off the pool, and the caller borrows the
        // layout's pipeline.
        device.create("vkAllocateDescriptorSets", |raw| unsafe { allocate(raw.handle(), &info, &mut set) }.result())?;
        self.sets_used += 1;
        Ok(set)
    }
}

impl Recorder {
    /// A new set whose binding *i* is `descriptors[i]`.
    pub(super) fn write_set(&mut self, layout: &SetLayout, descriptors: &[Descriptor]) -> Result<vk::DescriptorSet> {
        if !descriptors.iter().map(Descriptor::kind).eq(layout.kinds.iter().copied()) {
            return Err(Error::Misuse(format!("these descriptors do not fit the layout {:?}", layout.kinds)));
        }
        let set = self.descriptors.allocate(&self.device, layout.handle.raw)?;
        for (binding, descriptor) in (0..).zip(descriptors) {
            let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(binding);
            let (buffer_info, image_info);
            let write = match descriptor {
                Descriptor::Uniform(slice) | Descriptor::Storage(slice) => {
                    let buffer = self.buffer_of(slice);
                    buffer_info = [vk::DescriptorBufferInfo { buffer, offset: slice.offset, range: slice.bytes }];
                    write.buffer_info(&buffer_info)
                }
                Descriptor::Texture(image, sampler) | Descriptor::Depth(image, sampler) => {
                    self.check_image(image);
                    let is_depth = matches!(descriptor, Descriptor::Depth(..));
                    let (_, _, image_layout) = if is_depth { Use::DepthRead } else { Use::ShaderRead }.scope();
                    image_info =
                        [vk::DescriptorImageInfo { sampler: sampler.0.raw, image_view: image.view.raw, image_layout }];
                    write.image_info(&image_info)
                }
                Descriptor::StorageImage(image) => {
                    self.check_image(image);
                    image_info = [vk::DescriptorImageInfo::default()
                        .image_view(image.view.raw)
                        .image_layout(vk::ImageLayout::GENERAL)];
                    write.image_info(&image_info)
                }
            };
            // SAFETY: the set is new, so no command uses it yet, and the binding is of this kind.
            unsafe { self.device.raw.update_descriptor_sets(&[write.descriptor_type(descriptor.kind())], &[]) };
        }
        Ok(set)
    }
}

impl Descriptor<'_> {
    pub(super) fn describe<'t>(&self, line: Line<'t>) -> Line<'t> {
        match self {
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

/// A `VkDescriptorSetLayout` whose bindings count up from 0 and are visible to every stage.
pub(super) struct SetLayout {
    pub(super) handle: Owned<vk::DescriptorSetLayout>,
    pub(super) kinds: Vec<vk::DescriptorType>,
}

impl SetLayout {
    pub(super) fn new(device: &Arc<Device>, name: &str, kinds: &[vk::DescriptorType]) -> Result<Self> {
        if kinds.len() > MAX_BINDINGS {
            return Err(Error::Misuse(format!("a set of {name} has more than {MAX_BINDINGS} bindings")));
        }
        let binding =
            vk::DescriptorSetLayoutBinding::default().descriptor_count(1).stage_flags(vk::ShaderStageFlags::ALL);
        let bindings: Vec<_> =
            (0..).zip(kinds).map(|(index, &kind)| binding.binding(index).descriptor_type(kind)).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: `bindings` outlives the call.
        let create = |raw: &ash::Device| unsafe { raw.create_descriptor_set_layout(&info, None) };
        Ok(Self { handle: Owned::new(device, name, "vkCreateDescriptorSetLayout", create)?, kinds: kinds.to_vec() })
    }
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
