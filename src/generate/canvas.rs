//! A square that wraps round, with a colour and a height at each pixel. Things that are put on it cover what is lower.

use glam::{IVec2, UVec2, Vec2, Vec3};
use image::{GrayImage, Luma, Rgb, RgbImage};

use crate::scene::Material;
use crate::terrain::{Span, grid};

pub(super) const SIDE: u32 = 512;

#[derive(Clone, Copy)]
pub(super) struct Texel {
    /// In sRGB, from 0 to 255.
    pub color: Vec3,
    /// In pixels.
    pub height: f32,
}

pub(super) struct Canvas(Vec<Texel>);

impl Canvas {
    /// `texel` takes points from (0, 0) to (1, 1), and must itself wrap round.
    pub fn new(texel: impl Fn(Vec2) -> Texel) -> Self {
        Self(pixels().map(|pixel| texel(pixel.as_vec2() / SIDE as f32)).collect())
    }

    /// Puts something within `radius` pixels of `middle`. `shape` takes the offset from there, and its heights count
    /// from `base`.
    pub fn put(&mut self, middle: Vec2, radius: f32, base: f32, shape: impl Fn(Vec2) -> Option<Texel>) {
        let first = (middle - radius).floor().as_ivec2();
        for pixel in grid::points(UVec2::splat(2 * radius as u32 + 3)).map(|offset| first + offset.as_ivec2()) {
            let under = &mut self.0[index(pixel)];
            if let Some(texel) = shape(pixel.as_vec2() - middle).filter(|texel| base + texel.height > under.height) {
                *under = Texel { height: base + texel.height, ..texel };
            }
        }
    }

    /// `shade` is how much a pixel darkens for each pixel of height that it lies below its surroundings.
    pub fn into_material(self, name: &str, shade: f32, roughness: f32) -> Material {
        let heights: Vec<_> = self.0.iter().map(|texel| texel.height).collect();
        let surroundings =
            [IVec2::X, IVec2::Y, 2 * IVec2::X, 2 * IVec2::Y].into_iter().fold(heights.clone(), |heights, step| {
                pixels()
                    .map(|pixel| (-2..=2).map(|far| heights[index(pixel + step * far)]).sum::<f32>() / 5.0)
                    .collect()
            });
        let at = |x: u32, y: u32| IVec2::new(x as i32, y as i32);
        let sunk = |pixel: IVec2| (surroundings[index(pixel)] - heights[index(pixel)]) * shade;
        let bytes = |values: Vec3| Rgb(values.round().to_array().map(|value| value as u8));

        let albedo = RgbImage::from_fn(SIDE, SIDE, |x, y| {
            bytes(self.0[index(at(x, y))].color * (1.0 - sunk(at(x, y)).clamp(-0.12, 0.6)))
        });
        let normal = RgbImage::from_fn(SIDE, SIDE, |x, y| {
            let fall = |step: IVec2| (heights[index(at(x, y) - step)] - heights[index(at(x, y) + step)]) / 2.0;
            bytes(
                Vec2::new(fall(IVec2::X), fall(IVec2::NEG_Y)).clamp_length_max(1.6).extend(1.0).normalize() * 127.0
                    + 128.0,
            )
        });
        let Span { low, high } = Span::of(&heights);
        let grey = |of: &dyn Fn(IVec2) -> f32| {
            GrayImage::from_fn(SIDE, SIDE, |x, y| Luma([(255.0 * of(at(x, y))).round() as u8]))
        };
        Material {
            normal: Some(normal),
            roughness: Some(grey(&|pixel| roughness + 0.3 * sunk(pixel).clamp(-0.2, 0.5))),
            height: Some(grey(&|pixel| (heights[index(pixel)] - low) / (high - low))),
            ..Material::from_albedo(name, albedo)
        }
    }
}

fn pixels() -> impl Iterator<Item = IVec2> {
    grid::points(UVec2::splat(SIDE)).map(|pixel| pixel.as_ivec2())
}

fn index(pixel: IVec2) -> usize {
    let pixel = pixel & (SIDE as i32 - 1);
    pixel.y as usize * SIDE as usize + pixel.x as usize
}
