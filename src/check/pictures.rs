//! Whole pictures of the built-in scene, against lavapipe's.
//!
//! The other checks hold shading against itself, or leave its effects out. Only this one sees a driver that gets the
//! sky, the water, tone mapping or an effect of `high` wrong in every frame alike.

use anyhow::{Result, ensure};
use glam::{DVec2, DVec3, UVec2, dvec2, dvec3};
use image::{RgbImage, imageops};

use super::Checks;
use super::oracles::steps_apart;
use super::scenes::Stage;
use crate::scene::{Quality, Scene, SceneOptions};

/// The size at which the views are drawn.
pub const SIZE: UVec2 = UVec2::new(512, 288);
/// Pixels along the side of a block that is averaged. Drivers filter and rasterise differently, but agree on such means.
const BLOCK: u32 = 8;
/// In steps of sRGB: the mean over all blocks, and the worst block.
const ALLOWED: (f64, u8) = (1.5, 16);
/// Vulkan leaves the anisotropic filter to the driver. Between software drivers, it moves a block by up to 18 steps.
const ALLOWED_WITH_ANISOTROPY: (f64, u8) = (3.0, 48);

/// A view of the built-in scene. What is `None` is as the scene or the quality has it.
#[derive(Clone, Copy)]
pub struct Shot {
    /// The name of its check, and of its reference in `assets/check`.
    pub name: &'static str,
    /// `--quality`.
    pub quality: Quality,
    /// `--anisotropy`.
    pub anisotropy: Option<u32>,
    /// `--sun`, `--eye` and `--target`.
    pub view: Option<(DVec2, DVec3, DVec3)>,
    /// The PNG of its [`block_means`] on lavapipe, which `tests/gpu/golden.rs` writes.
    pub reference: &'static [u8],
}

macro_rules! shot {
    ($name:literal, $quality:ident, $anisotropy:expr, $view:expr) => {{
        let reference = include_bytes!(concat!("../../assets/check/", $name, ".png"));
        Shot { name: $name, quality: Quality::$quality, anisotropy: $anisotropy, view: $view, reference }
    }};
}

const AT_DUSK: (DVec2, DVec3, DVec3) = (dvec2(280.0, 5.0), dvec3(22e3, 9e3, 26e3), dvec3(8192.0, -900.0, 8192.0));
const AT_A_CLIFF: (DVec2, DVec3, DVec3) =
    (dvec2(160.0, 35.0), dvec3(8500.0, 1100.0, 7400.0), dvec3(7500.0, 1400.0, 5900.0));

/// The views of the golden images in `tests/golden`.
pub const SHOTS: [Shot; 5] = [
    shot!("low", Low, None, None),
    shot!("medium", Medium, None, None),
    shot!("block-at-dusk", Medium, None, Some(AT_DUSK)),
    shot!("high-cliff", High, Some(1), Some(AT_A_CLIFF)),
    shot!("high", High, None, None),
];

/// A picture with one pixel for each block.
pub fn block_means(picture: &RgbImage) -> RgbImage {
    imageops::thumbnail(picture, picture.width() / BLOCK, picture.height() / BLOCK)
}

pub(super) fn compare_all(checks: &mut Checks) -> Result<()> {
    let mut options = SceneOptions::default();
    options.camera.size = Some(SIZE);
    let mut scene = Scene::load(&options, &mut Vec::new())?;
    let (mut stage, home) = (Stage::new(checks.device, &scene)?, scene.view);
    for shot in SHOTS {
        (scene.view, scene.drawing_options.anisotropy) = (home, shot.anisotropy);
        scene.suit(shot.quality, checks.device.limits().max_anisotropy);
        if let Some((sun, eye, target)) = shot.view {
            (scene.view.light.azimuth, scene.view.light.elevation) = sun.into();
            (scene.view.camera.eye, scene.view.camera.target) = (eye, target);
        }
        let is_anisotropic = shot.quality == Quality::High && shot.anisotropy != Some(1);
        let allowed = if is_anisotropic { ALLOWED_WITH_ANISOTROPY } else { ALLOWED };
        checks.check(shot.name, || {
            let reference = image::load_from_memory(shot.reference)?.into_rgb8();
            let (mean, worst) = steps_apart(&block_means(&stage.color(&scene.view)?), &reference);
            let text = format!(
                "blocks are {mean:.2} steps of sRGB from the reference, and {worst} at worst; {} and {} may be",
                allowed.0, allowed.1
            );
            ensure!(mean <= allowed.0 && worst <= allowed.1, text);
            Ok(text)
        });
    }
    Ok(())
}
