//! One frame, drawn offscreen and read back.

use std::path::Path;

use anyhow::{Context, Result};
use image::{ColorType, save_buffer};
use oreum::gpu::{Image, ImageDesc, OpenOptions, RecorderRing, Staging, Use, vk};

use super::{Draw, SIZE, depth_buffer, record};

pub fn save<D: Draw>(
    vulkan: &OpenOptions,
    path: &Path,
    seconds: f32,
    set_up: impl FnOnce(&mut Staging, vk::Format) -> Result<D>,
) -> Result<()> {
    let device = vulkan.open()?;
    let pixels = {
        let mut staging = Staging::new(&device)?;
        let desc = ImageDesc::texture("picture", vk::Format::R8G8B8A8_SRGB, SIZE);
        let usage = vk::ImageUsageFlags::COLOR_ATTACHMENT;
        let color = Image::new(&mut staging, &ImageDesc { usage, resting: Use::ColorAttachment, ..desc })?;
        let depth = depth_buffer(&mut staging, SIZE)?;
        let mut draw = set_up(&mut staging, color.format())?;
        // Unlocking only records the copies. They must be submitted before the frame that reads them.
        staging.flush()?;

        let mut frames = RecorderRing::new(&device, "frame")?;
        record(frames.begin()?, &color, &depth, seconds, &mut draw)?;
        frames.submit()?;

        let lock = staging.lock_rect_read_only::<[u8; 4]>(&color, color.rect(0))?;
        lock.rows().flatten().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect::<Vec<_>>()
    };
    print!("{}", device.take_trace().folded());
    device.close()?;
    save_buffer(path, &pixels, SIZE.x, SIZE.y, ColorType::Rgb8)
        .with_context(|| format!("cannot write {}", path.display()))
}
