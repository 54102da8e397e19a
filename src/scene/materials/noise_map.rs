//! The tileable noise that ruffles rules' borders, varies the ground's colour, and makes waves.

use std::sync::LazyLock;

use glam::{UVec2, Vec2, Vec4};
use image::RgbaImage;

use crate::terrain::{Noise, Region, Window};

pub const SIDE: u32 = crate::constants::NOISE_SIDE;
const FEATURES: u32 = 8;

/// Red and green are the gradient of blue, and alpha is unrelated to it. Each has its middle at 128.
pub static NOISE_MAP: LazyLock<RgbaImage> = LazyLock::new(paint);

fn paint() -> RgbaImage {
    let fractal = |seed: u32| {
        let (size, noise) = (UVec2::splat(SIDE), Noise::tiling(seed, FEATURES));
        // On this thread alone: others may be waiting for the result.
        Window::from_fn(Region::up_to(size - 1), |at| {
            noise.fractal(at.as_vec2() * FEATURES as f32 / SIDE as f32, 5, 0.62)
        })
    };
    let (first, second) = (fractal(1), fractal(100));
    RgbaImage::from_fn(SIDE, SIDE, |x, y| {
        let at = |right: u32, down: u32| first.at(UVec2::new(x + right, y + down) % SIDE);
        let gradient = Vec2::new(at(1, 0) - at(SIDE - 1, 0), at(0, 1) - at(0, SIDE - 1));
        let signed = Vec4::from((3.5 * gradient, 1.9 * at(0, 0), 1.9 * second.at(UVec2::new(x, y))));
        (128.5 + 127.0 * signed).as_u8vec4().to_array().into()
    })
}
