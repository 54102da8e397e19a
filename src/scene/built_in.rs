//! The materials that cover a terrain when none are given, painted from noise.

use anyhow::{Context, Result};
use glam::{UVec2, Vec2, Vec3};
use image::{GrayImage, Luma, Rgb, RgbImage};

use super::material::Material;
use crate::terrain::grid;
use crate::terrain::noise::Noise;

const SIDE: u32 = 256;
/// Features of the coarsest octave, across the image.
const FEATURES: u32 = 4;

struct Recipe {
    name: &'static str,
    /// In sRGB bytes: the colours of hollows and of bumps.
    colors: [[f32; 3]; 2],
    /// How much of the detail is fine, from 0 to 1.
    grain: f32,
    /// The height of the bumps, in pixels.
    relief: f32,
    roughness: u8,
}

const RECIPES: [Recipe; 4] = [
    Recipe {
        name: "grass",
        colors: [[46.0, 72.0, 38.0], [104.0, 122.0, 60.0]],
        grain: 0.9,
        relief: 5.0,
        roughness: 245,
    },
    Recipe {
        name: "scree",
        colors: [[98.0, 92.0, 70.0], [152.0, 140.0, 112.0]],
        grain: 0.95,
        relief: 7.0,
        roughness: 235,
    },
    Recipe {
        name: "rock",
        colors: [[72.0, 68.0, 66.0], [146.0, 136.0, 124.0]],
        grain: 0.7,
        relief: 22.0,
        roughness: 200,
    },
    Recipe {
        name: "snow",
        colors: [[222.0, 226.0, 232.0], [238.0, 240.0, 242.0]],
        grain: 0.5,
        relief: 8.0,
        roughness: 150,
    },
];

pub(super) const NAMES: [&str; 4] = ["grass", "scree", "rock", "snow"];

pub(super) fn check_name(name: &str) -> Result<()> {
    find(name).map(drop)
}

pub(super) fn material(name: &str) -> Result<Material> {
    find(name).map(|index| RECIPES[index].paint(Noise::tiling(100 * index as u32, FEATURES)))
}

fn find(name: &str) -> Result<usize> {
    RECIPES
        .iter()
        .position(|recipe| recipe.name.eq_ignore_ascii_case(name.trim()))
        .with_context(|| format!("expected one of: {}", NAMES.join(", ")))
}

impl Recipe {
    fn paint(&self, noise: Noise) -> Material {
        let bump = |pixel: UVec2| noise.fractal(pixel.as_vec2() * FEATURES as f32 / SIDE as f32, 6, self.grain);
        let bumps: Vec<_> = grid::points(UVec2::splat(SIDE)).map(bump).collect();
        let at = |x: u32, y: u32| bumps[(y % SIDE * SIDE + x % SIDE) as usize];
        let bytes = |color: Vec3| Rgb(color.round().to_array().map(|value| value as u8));

        let [hollow, top] = self.colors.map(Vec3::from);
        let albedo =
            RgbImage::from_fn(SIDE, SIDE, |x, y| bytes(hollow.lerp(top, (0.5 + 1.4 * at(x, y)).clamp(0.0, 1.0))));
        let normal = RgbImage::from_fn(SIDE, SIDE, |x, y| {
            let fall = Vec2::new(at(x + SIDE - 1, y) - at(x + 1, y), at(x, y + 1) - at(x, y + SIDE - 1));
            bytes((fall * self.relief / 2.0).extend(1.0).normalize() * 127.5 + 127.5)
        });
        let roughness = GrayImage::from_pixel(SIDE, SIDE, Luma([self.roughness]));
        Material { normal: Some(normal), roughness: Some(roughness), ..Material::from_albedo(self.name, albedo) }
    }
}
