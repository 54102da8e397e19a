//! What a device says of an image: whether it can be made, and how much memory it takes.

use ash::vk;
use glam::UVec2;

use crate::gpu::device::{Device, harsh};
use crate::gpu::error::{Error, Result};
use crate::gpu::resources::image::{ImageDesc, level_count, texel_bytes};

impl Device {
    /// The memory that an image would take. GPUs store texels in blocks, so this can be twice the size of its texels.
    #[doc(alias = "vkGetDeviceImageMemoryRequirements")]
    pub fn image_bytes(&self, desc: &ImageDesc) -> Result<u64> {
        let info = describe(self, desc, vk::ImageTiling::OPTIMAL)?;
        if self.adapter().workarounds.is_null_device {
            let texels = desc.size.map(|side| side.next_multiple_of(32)).as_u64vec2().element_product();
            return Ok(texels * u64::from(info.array_layers) * texel_bytes(desc.format).unwrap_or(4) as u64);
        }
        let (query, mut answer) = (vk::DeviceImageMemoryRequirements::default().create_info(&info), Default::default());
        // SAFETY: `info` is from `describe`, so the device can make that image.
        unsafe { self.raw.get_device_image_memory_requirements(&query, &mut answer) };
        Ok(padded(self, desc, answer.memory_requirements.size))
    }
}

/// The image's create info, if the device can make it.
pub(super) fn describe(
    device: &Device,
    desc: &ImageDesc,
    tiling: vk::ImageTiling,
) -> Result<vk::ImageCreateInfo<'static>> {
    use vk::ImageUsageFlags as Usage;
    check_limits(device, desc)?;
    // A multisampled image is never copied, and each usage that it lacks leaves the driver freer to compress it.
    let copies = if desc.samples == 1 { Usage::TRANSFER_SRC | Usage::TRANSFER_DST } else { Usage::empty() };
    let info = vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(desc.format)
        .extent(vk::Extent3D { width: desc.size.x, height: desc.size.y, depth: 1 })
        .mip_levels(level_count(desc))
        .array_layers(desc.layers.unwrap_or(1))
        .tiling(tiling)
        .samples(vk::SampleCountFlags::from_raw(desc.samples))
        .usage(desc.usage | copies);
    check_format(device, desc, &info).map(|()| info)
}

/// The memory that an image needs, and whether the driver wants a dedicated allocation for it, as it may for a target.
pub(super) fn requirements(device: &Device, desc: &ImageDesc, image: vk::Image) -> (vk::MemoryRequirements, bool) {
    let mut dedicated = vk::MemoryDedicatedRequirements::default();
    let mut chain = vk::MemoryRequirements2::default().push_next(&mut dedicated);
    let query = vk::ImageMemoryRequirementsInfo2::default().image(image);
    // SAFETY: a query on a live image of this device.
    unsafe { device.raw.get_image_memory_requirements2(&query, &mut chain) };
    let requirements = chain.memory_requirements;
    let size = padded(device, desc, requirements.size);
    (vk::MemoryRequirements { size, ..requirements }, dedicated.prefers_dedicated_allocation == vk::TRUE)
}

/// The size that the driver gives, or more on a harsh device.
fn padded(device: &Device, desc: &ImageDesc, bytes: u64) -> u64 {
    let texel_bytes = texel_bytes(desc.format).filter(|_| device.harsh);
    texel_bytes.map_or(bytes, |texel_bytes| bytes.max(harsh::padded_bytes(desc, texel_bytes)))
}

fn check_format(device: &Device, desc: &ImageDesc, info: &vk::ImageCreateInfo) -> Result<()> {
    let (adapter, instance) = (device.adapter().raw, &device.adapter().instance.raw);
    // SAFETY: a query on a live instance.
    let offered = unsafe {
        instance.get_physical_device_image_format_properties(
            adapter,
            info.format,
            info.image_type,
            info.tiling,
            info.usage,
            info.flags,
        )
    };
    let fits = offered.is_ok_and(|offered| {
        let max = offered.max_extent;
        offered.sample_counts.contains(info.samples) && max.width >= desc.size.x && max.height >= desc.size.y
    });
    let unsupported =
        || format!("this device cannot make the {} as {:?} with {:?} tiling", desc.name, info.format, info.tiling);
    fits.then_some(()).ok_or_else(|| Error::Unsupported(unsupported()))
}

fn check_limits(device: &Device, desc: &ImageDesc) -> Result<()> {
    let ImageDesc { name, size: UVec2 { x, y }, .. } = *desc;
    let layers = desc.layers.unwrap_or(1);
    let (max_side, max_layers) = (device.limits().max_image_side, device.limits().max_image_layers);
    if x.min(y).min(layers) == 0 {
        Err(Error::Misuse(format!("the {name} would be empty")))
    } else if x.max(y) > max_side {
        Err(Error::Unsupported(format!(
            "the {name} would be {x}x{y}, and this device's limit is {max_side} a side; make it smaller"
        )))
    } else if layers > max_layers {
        Err(Error::Unsupported(format!(
            "the {name} would need {layers} layers, and this device's limit is {max_layers}"
        )))
    } else {
        device.limits().check_samples(desc.samples)
    }
}
