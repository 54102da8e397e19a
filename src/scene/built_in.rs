//! The scene that lives in the program. `assets/built-in/README.md` gives the commands that make its files.

use anyhow::{Context, Result};
use glam::{DVec2, DVec3};
use image::load_from_memory;

use super::SceneOptions;
use super::materials::material::Material;
use crate::terrain::LargeGrid;

/// The width of every generated map.
pub const SIDE_METRES: f64 = 16_384.0;
/// From its lowest point, which is 0, to its highest.
pub const RELIEF_METRES: f32 = 2200.0;

/// Fills in the sea, the evening sun and the view across the fjord, wherever the options leave them open.
pub(super) fn compose(options: &mut SceneOptions) {
    options.drawing.water.get_or_insert(215.0);
    options.light.sun.get_or_insert(DVec2::new(222.0, 18.0));
    if options.camera.eye.or(options.camera.target).is_none() {
        options.camera.eye = Some(DVec3::new(9400.0, 800.0, 13_300.0));
        options.camera.target = Some(DVec3::new(8050.0, 520.0, 5500.0));
    }
}

/// A material, and how it is meant to be laid.
pub(super) struct BuiltIn {
    pub name: &'static str,
    /// Metres before it repeats.
    pub tiling: f64,
    /// Colour, normal, roughness and height.
    maps: [&'static [u8]; 4],
}

macro_rules! built_in {
    ($name:literal, $tiling:literal) => {
        BuiltIn {
            name: $name,
            tiling: $tiling,
            maps: [
                include_bytes!(concat!("../../assets/built-in/", $name, "/color.jpg")),
                include_bytes!(concat!("../../assets/built-in/", $name, "/normal_gl.jpg")),
                include_bytes!(concat!("../../assets/built-in/", $name, "/roughness.jpg")),
                include_bytes!(concat!("../../assets/built-in/", $name, "/height.jpg")),
            ],
        }
    };
}

pub(super) static MATERIALS: [BuiltIn; 6] = [
    built_in!("grass", 4.0),
    built_in!("scrub", 9.0),
    built_in!("heath", 5.0),
    built_in!("scree", 9.0),
    built_in!("rock", 45.0),
    built_in!("snow", 12.0),
];

pub(super) fn find(name: &str) -> Result<&'static BuiltIn> {
    let names = || MATERIALS.each_ref().map(|material| material.name).join(", ");
    MATERIALS
        .iter()
        .find(|material| material.name.eq_ignore_ascii_case(name.trim()))
        .with_context(|| format!("expected one of: {}", names()))
}

impl BuiltIn {
    pub fn material(&self) -> Result<Material> {
        let [color, normal, roughness, height] = self.maps.map(load_from_memory);
        Ok(Material {
            normal: Some(normal?.into_rgb8()),
            roughness: Some(roughness?.into_luma8()),
            height: Some(height?.into_luma8()),
            ..Material::from_albedo(self.name, color?.into_rgb8())
        })
    }
}

/// The heights, and their cell.
pub(super) fn terrain() -> Result<(LargeGrid, DVec2)> {
    let picture = load_from_memory(include_bytes!("../../assets/built-in/heights.png"))?.into_luma16();
    let heights = picture.iter().map(|&stored| f32::from(stored) * (RELIEF_METRES / 65535.0)).collect();
    Ok((
        LargeGrid::of(picture.dimensions().into(), heights),
        DVec2::splat(SIDE_METRES / f64::from(picture.width() - 1)),
    ))
}
