//! Images: textures, texture arrays and render targets.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use glam::UVec2;

use crate::gpu::commands::barrier::Use;
use crate::gpu::device::Device;
use crate::gpu::error::{Error, Result};
use crate::gpu::locks::staging::Staging;
use crate::gpu::resources::deletion::Recording;
use crate::gpu::resources::handle::Owned;
use crate::gpu::resources::image_support;
use crate::gpu::resources::memory::{Heap, Memory};

/// What an [`Image`] is to be.
#[derive(Clone, Copy, Debug)]
pub struct ImageDesc<'a> {
    /// For debuggers and messages.
    pub name: &'a str,
    /// The format of its texels.
    pub format: vk::Format,
    /// Width and height, in texels.
    pub size: UVec2,
    /// `Some` makes an array, which shaders see as `sampler2DArray` even if it has one layer.
    pub layers: Option<u32>,
    /// Whether it has a full chain of mip levels.
    pub mipmapped: bool,
    /// Samples in each texel: more than 1 only for a target.
    pub samples: u32,
    /// How it is used besides copies, which are allowed unless it is multisampled.
    pub usage: vk::ImageUsageFlags,
    /// The use that it is in when nothing else is said. Locks take it from there and put it back.
    pub resting: Use,
}

impl<'a> ImageDesc<'a> {
    /// A plain texture for shaders to read.
    pub fn texture(name: &'a str, format: vk::Format, size: UVec2) -> Self {
        let usage = vk::ImageUsageFlags::SAMPLED;
        Self { name, format, size, layers: None, mipmapped: false, samples: 1, usage, resting: Use::ShaderRead }
    }
}

/// A rectangle of texels in one layer and mip level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    /// Its top-left texel.
    pub origin: UVec2,
    /// Its width and height.
    pub size: UVec2,
    /// The array layer.
    pub layer: u32,
    /// The mip level.
    pub level: u32,
}

/// A `VkImage` in device-local memory, with a `VkImageView` of all of it or, after [`Self::view`], of part of it.
pub struct Image {
    pub(in crate::gpu) view: Owned<vk::ImageView>,
    pub(in crate::gpu) raw: vk::Image,
    /// The levels and layers that the view shows.
    pub(in crate::gpu) subresources: vk::ImageSubresourceRange,
    /// What it was made as, without its name.
    pub(in crate::gpu) desc: ImageDesc<'static>,
    /// For a swapchain's image, which goes with its swapchain and not through the deletion queue: the recording that may use it.
    pub(in crate::gpu) only_in: Option<Recording>,
    name: String,
    /// Shared by all views. `None` for a swapchain's or a host's image, which is not ours to destroy.
    owned: Option<Arc<(Owned<vk::Image>, Memory)>>,
}

impl Image {
    /// Creates an image with undefined contents, and has `staging` put it in its resting use.
    pub fn new(staging: &mut Staging, desc: &ImageDesc) -> Result<Self> {
        Self::with_tiling(staging, desc, vk::ImageTiling::OPTIMAL)
    }

    /// A linear image is mapped.
    pub(in crate::gpu) fn with_tiling(
        staging: &mut Staging,
        desc: &ImageDesc,
        tiling: vk::ImageTiling,
    ) -> Result<Self> {
        let device = staging.device().clone();
        let info = image_support::describe(&device, desc, tiling)?;
        device.trace_unlisted_image(desc);
        // SAFETY: the device takes this format, size and number of layers.
        let handle = Owned::new(&device, desc.name, "vkCreateImage", |raw| unsafe { raw.create_image(&info, None) })?;
        let raw = handle.raw;
        let (requirements, wants_own_memory) = image_support::requirements(&device, desc, raw);
        let is_linear = tiling == vk::ImageTiling::LINEAR;
        let heap = if is_linear { Heap::Mapped } else { Heap::Device };
        let memory = Memory::new(&device, desc.name, requirements, heap, is_linear, wants_own_memory.then_some(raw))?;
        // SAFETY: the allocation meets the image's requirements, and is freed after it.
        device.create("vkBindImageMemory", |device| unsafe {
            device.bind_image_memory(raw, memory.allocation.memory(), memory.allocation.offset())
        })?;

        device.trace("create_image", |line| {
            let line = line
                .object(raw)
                .word(format_args!("{:?}", desc.format))
                .size(desc.size)
                .number("layers", info.array_layers);
            line.number("levels", info.mip_levels).number("samples", desc.samples).bytes(requirements.size)
        });
        // SAFETY: it was made from `desc`, and the result owns it.
        let image = Self { owned: Some(Arc::new((handle, memory))), ..unsafe { Self::from_raw(&device, raw, desc) }? };
        staging.recorder()?.image_barrier(&image, Use::Nothing, desc.resting);
        Ok(image)
    }

    /// Wraps a `VkImage` that a host program owns. Its barriers are the host's to record.
    ///
    /// # Safety
    /// `raw` must be an image of this device, with memory, as `desc` describes it. It must outlive all work that uses it.
    pub unsafe fn from_raw(device: &Arc<Device>, raw: vk::Image, desc: &ImageDesc) -> Result<Self> {
        let all = subresources(desc.format, 0..level_count(desc), 0..desc.layers.unwrap_or(1));
        Self::with_view(device, raw, desc, all)
    }

    /// A view of some levels and layers, to use as an image of its own: one level of a depth pyramid, for example.
    /// It keeps the image alive. A view of one layer is not an array.
    #[doc(alias = "vkCreateImageView")]
    pub fn view(&self, levels: Range<u32>, layers: Range<u32>) -> Result<Self> {
        let vk::ImageSubresourceRange { level_count, layer_count, .. } = self.subresources;
        if levels.is_empty() || layers.is_empty() || levels.end > level_count || layers.end > layer_count {
            return Err(Error::Misuse(format!("levels {levels:?} and layers {layers:?} are not within {}", self.name)));
        }
        let (size, part) = (self.level_rect(0, levels.start).size, self.part(levels, layers));
        let desc = ImageDesc {
            name: &self.name,
            mipmapped: part.level_count > 1,
            size,
            layers: Some(part.layer_count).filter(|&count| count > 1),
            ..self.desc
        };
        let view = Self::with_view(&self.view.device, self.raw, &desc, part)?;
        Ok(Self { owned: self.owned.clone(), only_in: self.only_in, ..view })
    }

    fn with_view(
        device: &Arc<Device>,
        raw: vk::Image,
        desc: &ImageDesc,
        subresources: vk::ImageSubresourceRange,
    ) -> Result<Self> {
        let kind = if desc.layers.is_some() { vk::ImageViewType::TYPE_2D_ARRAY } else { vk::ImageViewType::TYPE_2D };
        // A shader can read only one aspect. Barriers must name both.
        let viewed = subresources.aspect_mask(subresources.aspect_mask & !vk::ImageAspectFlags::STENCIL);
        let info =
            vk::ImageViewCreateInfo::default().image(raw).view_type(kind).format(desc.format).subresource_range(viewed);
        // SAFETY: `raw` is a live image with memory, and has this format and these subresources.
        let view =
            Owned::new(device, desc.name, "vkCreateImageView", |raw| unsafe { raw.create_image_view(&info, None) })?;
        let (name, desc) = (desc.name.to_owned(), ImageDesc { name: "", ..*desc });
        Ok(Self { view, raw, subresources, desc, only_in: None, name, owned: None })
    }

    /// Its `VkImage` and `VkImageView`, for Vulkan calls of your own.
    pub fn raw(&self) -> (vk::Image, vk::ImageView) {
        (self.raw, self.view.raw)
    }

    /// What it was made as, without the name.
    pub fn desc(&self) -> &ImageDesc<'static> {
        &self.desc
    }

    /// The format of its texels.
    pub fn format(&self) -> vk::Format {
        self.desc.format
    }

    /// The width and height of its top level.
    pub fn size(&self) -> UVec2 {
        self.desc.size
    }

    /// Some of the view's levels and layers, as the whole image counts them.
    pub(in crate::gpu) fn part(&self, levels: Range<u32>, layers: Range<u32>) -> vk::ImageSubresourceRange {
        let mut part = subresources(self.format(), levels, layers);
        part.base_mip_level += self.subresources.base_mip_level;
        part.base_array_layer += self.subresources.base_array_layer;
        part
    }

    /// The whole of one layer at the top level.
    pub fn rect(&self, layer: u32) -> Rect {
        self.level_rect(layer, 0)
    }

    /// The whole of one layer at one mip level.
    pub fn level_rect(&self, layer: u32, level: u32) -> Rect {
        Rect { origin: UVec2::ZERO, size: (self.size() >> level.min(31)).max(UVec2::ONE), layer, level }
    }

    pub(in crate::gpu) fn mapping(&mut self) -> Option<&mut [u8]> {
        Arc::get_mut(self.owned.as_mut()?)?.1.allocation.mapped_slice_mut()
    }

    /// Checks that `rect` can be locked as texels of type `T`.
    pub(in crate::gpu) fn check_lock<T>(&self, rect: Rect) -> Result<()> {
        let (name, format, all) = (&self.name, self.format(), self.subresources);
        let inside = rect.origin.saturating_add(rect.size).cmple(self.level_rect(0, rect.level).size).all();
        if !inside || rect.size.min_element() == 0 || rect.layer >= all.layer_count || rect.level >= all.level_count {
            Err(Error::Misuse(format!("{rect:?} is not within {name}")))
        } else if self.desc.samples > 1 {
            Err(Error::Misuse(format!("the {name} is multisampled, and cannot be locked")))
        } else if texel_bytes(format) != Some(size_of::<T>()) {
            Err(Error::Misuse(format!("{name} holds {format:?}, not {}", std::any::type_name::<T>())))
        } else {
            Ok(())
        }
    }
}

fn subresources(format: vk::Format, levels: Range<u32>, layers: Range<u32>) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange {
        aspect_mask: aspect(format),
        base_mip_level: levels.start,
        level_count: levels.end - levels.start,
        base_array_layer: layers.start,
        layer_count: layers.end - layers.start,
    }
}

fn aspect(format: vk::Format) -> vk::ImageAspectFlags {
    use vk::{Format as F, ImageAspectFlags as Aspect};
    match format {
        F::D16_UNORM | F::X8_D24_UNORM_PACK32 | F::D32_SFLOAT => Aspect::DEPTH,
        F::D16_UNORM_S8_UINT | F::D24_UNORM_S8_UINT | F::D32_SFLOAT_S8_UINT => Aspect::DEPTH | Aspect::STENCIL,
        _ => Aspect::COLOR,
    }
}

/// The formats that can be locked.
pub(super) fn texel_bytes(format: vk::Format) -> Option<usize> {
    use vk::Format as F;
    match format {
        F::R8_UNORM => Some(1),
        F::R8G8_UNORM | F::R16_UINT | F::R16_SFLOAT => Some(2),
        F::R8G8B8A8_UNORM
        | F::R8G8B8A8_SRGB
        | F::B8G8R8A8_SRGB
        | F::R16G16_SFLOAT
        | F::R32_SFLOAT
        | F::R32_UINT
        | F::D32_SFLOAT => Some(4),
        F::R16G16B16A16_SFLOAT | F::R32G32_SFLOAT => Some(8),
        F::R32G32B32A32_SFLOAT => Some(16),
        _ => None,
    }
}

pub(super) fn level_count(desc: &ImageDesc) -> u32 {
    if desc.mipmapped { desc.size.max_element().ilog2() + 1 } else { 1 }
}
