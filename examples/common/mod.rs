//! What the first four examples share: a device, a depth buffer, one pass, and a window or a PNG to draw it to.

pub mod glsl;
mod picture;
mod window;

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::Result;
use oreum::glam::camera::rh::{proj::vulkan::perspective_infinite_reverse, view::look_at_mat4};
use oreum::glam::{Mat4, UVec2, Vec3};
use oreum::gpu::{self, Image, ImageDesc, Load, OpenOptions, Recorder, Rendering, RenderingDesc, Staging, Use, vk};

const SIZE: UVec2 = UVec2::new(960, 540);

#[derive(clap::Parser)]
pub struct Flags {
    /// Write a picture, instead of opening a window
    #[arg(short, long, value_name = "OUT.png")]
    output: Option<PathBuf>,
    /// The moment that the picture shows
    #[arg(long, default_value_t = 0.0, requires = "output")]
    seconds: f32,
    /// Close the window after so many frames
    #[arg(long, value_name = "N", conflicts_with = "output")]
    frames: Option<NonZeroU32>,
    /// Print every lock and command, up to the end of the first frame
    #[arg(long)]
    trace: bool,
    /// Run under the validation layer
    #[arg(long)]
    validate: bool,
    /// A device from `oreum devices`
    #[arg(long, value_name = "INDEX|NAME")]
    device: Option<String>,
}

/// Records a frame's draws, given the view and projection as one matrix, and the seconds since the start.
pub trait Draw: FnMut(&mut Rendering, Mat4, f32) -> gpu::Result<()> {}
impl<F: FnMut(&mut Rendering, Mat4, f32) -> gpu::Result<()>> Draw for F {}

/// `set_up` gets a way to upload and the format that will be drawn to. Its terrain should lie between -1 and 1.
pub fn run<D: Draw>(flags: &Flags, set_up: impl FnOnce(&mut Staging, vk::Format) -> Result<D>) -> Result<()> {
    let mut vulkan = OpenOptions { device: flags.device.clone(), validate: flags.validate, ..Default::default() };
    vulkan.behaviour.trace = flags.trace;
    match &flags.output {
        Some(path) => picture::save(&vulkan, path, flags.seconds, set_up),
        None => window::show(&vulkan, flags.frames, set_up),
    }
}

fn depth_buffer(staging: &mut Staging, size: UVec2) -> gpu::Result<Image> {
    let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT;
    let desc = ImageDesc::texture("depth buffer", vk::Format::D32_SFLOAT, size);
    Image::new(staging, &ImageDesc { usage, resting: Use::DepthAttachment, ..desc })
}

/// Direct3D's `Clear`, `BeginScene` and `EndScene`.
fn record(
    recorder: &mut Recorder,
    color: &Image,
    depth: &Image,
    seconds: f32,
    draw: &mut impl Draw,
) -> gpu::Result<()> {
    let size = color.size().as_vec2();
    let view = look_at_mat4(Vec3::new(0.0, 1.6, 2.6), Vec3::new(0.0, -0.1, 0.0), Vec3::Y);
    let projection = perspective_infinite_reverse(40_f32.to_radians(), size.x / size.y, 0.01);

    // The frame before may still be using the depth buffer.
    recorder.discard_barrier(depth, Use::DepthAttachment, Use::DepthAttachment);
    let (color, depth) = (Some((color, Load::Clear)), Some((depth, Load::Clear)));
    recorder.render(&RenderingDesc { label: c"terrain", color, depth, resolve: None }, |pass| {
        draw(pass, projection * view, seconds)
    })
}
