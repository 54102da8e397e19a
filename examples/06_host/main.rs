//! Oreum's terrain inside a program that has its own device, command buffer, targets and camera, all in plain ash.
//!
//! The host makes heights in memory, has Oreum record them, and then draws a red tower of its own against the same depth
//! buffer. Its camera rolls, and its frustum is off-centre. It runs under the validation layer, and needs none of
//! Oreum's default features:
//!
//! ```sh
//! cargo run --release --no-default-features --example 06_host -- host.png
//! ```
//!
//! With `standard-z` after the file's name, depth runs from 0 at the near plane to 1 at the far one.

// A host makes its own Vulkan calls. Each unsafe function here needs live handles that belong to one device.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn)]

#[path = "../common/glsl.rs"]
mod glsl;
mod tower;
mod vulkan;

use anyhow::{Context, Result};
use ash::vk;
use oreum::glam::dcamera::rh::view::look_at_mat4;
use oreum::glam::{DMat4, DVec2, DVec3, DVec4, UVec2};
use oreum::gpu::{Device, Features, HostCommands, HostDevice, Image, ImageDesc};
use oreum::render::{HostCamera, HostTargets, Renderer, paths};
use oreum::scene::Scene;
use oreum::terrain::Heightmap;

use tower::Tower;
use vulkan::{Attachment, Vulkan};

const SIZE: UVec2 = UVec2::new(960, 540);
const COLOR_FORMAT: vk::Format = vk::Format::R8G8B8A8_SRGB;
const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT;

fn main() -> Result<()> {
    let output = std::env::args().nth(1).context("usage: 06_host OUT.png [standard-z]")?;
    let reversed_z = std::env::args().nth(2).is_none_or(|word| word != "standard-z");
    // SAFETY: every object is made from this device, and is destroyed before it, once the queue is idle.
    let pixels = unsafe {
        let vulkan = Vulkan::new()?;
        let pixels = draw(&vulkan, reversed_z)?;
        vulkan.destroy();
        pixels
    };
    Ok(image::save_buffer(output, &pixels, SIZE.x, SIZE.y, image::ColorType::Rgba8)?)
}

/// A ridge, in front of where the tower stands, and a mountain behind.
fn heights() -> Result<Heightmap> {
    Heightmap::from_fn(UVec2::splat(513), DVec2::splat(8.0), |sample| {
        let at = 8.0 * sample.as_vec2();
        let ridge = 190.0 * (-((at.y - 2700.0) / 170.0).powi(2)).exp();
        let mountain = 900.0 * (-(at.distance([1700.0, 900.0].into()) / 800.0).powi(2)).exp();
        let ripples = (at.x / 90.0 + 2.0 * (at.y / 210.0).sin()).sin() * (at.y / 130.0).cos();
        (ridge + mountain + 60.0) * (1.0 + 0.1 * ripples)
    })
}

fn camera(reversed_z: bool) -> HostCamera {
    let view = look_at_mat4(DVec3::new(2048.0, 380.0, 3700.0), DVec3::new(2048.0, 300.0, 2200.0), DVec3::Y);
    let (near, far, focal, aspect) = (5.0, 20_000.0, 2.2, f64::from(SIZE.x) / f64::from(SIZE.y));
    let (to_one, to_zero) = if reversed_z { (near, far) } else { (far, near) };
    let projection = DMat4::from_cols(
        DVec4::X * focal / aspect,
        // Y points down in Vulkan's clip space.
        DVec4::NEG_Y * focal,
        // The first two numbers move the frustum off its centre.
        DVec4::new(-0.3, 0.0, to_one / (to_zero - to_one), -1.0),
        DVec4::Z * to_zero * to_one / (to_zero - to_one),
    );
    HostCamera { view: DMat4::from_rotation_z(12_f64.to_radians()) * view, projection }
}

unsafe fn draw(vulkan: &Vulkan, reversed_z: bool) -> Result<Vec<u8>> {
    use vk::ImageUsageFlags as Usage;
    // The host's own objects.
    let color = vulkan.attachment(COLOR_FORMAT, Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC)?;
    let depth = vulkan.attachment(DEPTH_FORMAT, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED)?;
    let (tower, camera) = (Tower::new(&vulkan.device, reversed_z)?, camera(reversed_z));

    // Oreum borrows them.
    let device = Device::from_raw(HostDevice {
        entry: &vulkan.entry,
        instance: &vulkan.instance,
        has_debug_utils: true,
        physical_device: vulkan.physical_device,
        device: &vulkan.device,
        features: Features::default(),
        queue_family: vulkan.queue_family,
        queue: vulkan.queue,
    })?;
    let lend = |name, &Attachment { image, format, usage, .. }| {
        Image::from_raw(&device, image, &ImageDesc { usage, ..ImageDesc::texture(name, format, SIZE) })
    };
    let (color_target, depth_target) = (lend("host's colour", &color)?, lend("host's depth", &depth)?);
    let scene = Scene::new(heights()?, &Default::default(), &mut Vec::new())?;
    let mut renderer = Renderer::new(&device, &scene)?;
    let mut path = renderer.prepare(paths::BUILT_IN, &scene.path)?;

    // A host's frame loop. Each command buffer is submitted before the renderer is called again.
    for _frame in 0..3 {
        let commands = vulkan.begin()?;
        let targets = HostTargets { color: &color_target, depth: &depth_target };
        renderer.record(HostCommands::new(commands), &mut path, &scene.view, &camera, targets)?;
        tower.draw(&vulkan.device, commands, [color.view, depth.view], (camera.projection * camera.view).as_mat4());
        vulkan.submit(commands)?;
    }
    let pixels = vulkan.read(color.image)?;

    // Oreum lets go first. Closing checks that nothing of its own is left.
    drop((path, renderer, color_target, depth_target));
    device.close()?;
    tower.destroy(&vulkan.device);
    color.destroy(&vulkan.device);
    depth.destroy(&vulkan.device);
    Ok(pixels)
}
