//! Oracles: what a picture should show, worked out with no GPU, and measures of how far two pictures are apart.

use anyhow::Result;
use glam::{UVec2, Vec3, Vec3Swizzles};
use image::{RgbImage, imageops};

use crate::scene::{Light, Scene};
use crate::srgb;
use crate::terrain::{Heightmap, grid};

/// How a picture's shadows stand against rays, in points of the map.
#[derive(Clone, Copy, Debug, Default)]
pub struct ShadowTally {
    /// The points that face the sun, and are more than a degree from a shadow's edge.
    pub all: u32,
    /// Those that are lit or dark as their ray says.
    pub agreeing: u32,
    /// Those that the picture has in shadow.
    pub dark: u32,
}

impl ShadowTally {
    /// Walks a ray toward the sun from every third sample. The pictures are a [map view](super::scenes::map_view)
    /// with shadows, and the same without.
    pub fn of(terrain: &Heightmap, sun: &Light, shaded: &RgbImage, open: &RgbImage) -> Self {
        let light = |picture: &RgbImage, at: UVec2| srgb::decode(f32::from(picture[at.into()][1]) / 255.0);
        let mut tally = Self::default();
        for at in grid::points(terrain.size() / 3 - 1).map(|at| 3 * at + 1).filter(|&at| light(open, at) > 0.03) {
            let from = terrain.position(at);
            let ray = (2..).map(|step| terrain.cell().x / 2.0 * f64::from(step)).map_while(|far| {
                Some((terrain.ground_under(from + (sun.bearing() * far).extend(0.0).xzy())? - from.y) / far)
            });
            let horizon = ray.fold(-1.0, f64::max).atan().to_degrees();
            if (horizon - sun.elevation).abs() > 1.0 {
                let is_dark = light(shaded, at) < light(open, at) / 2.0;
                tally.all += 1;
                tally.agreeing += u32::from(is_dark == (horizon > sun.elevation));
                tally.dark += u32::from(is_dark);
            }
        }
        tally
    }

    /// Whether 99 points in 100 agree, with enough shadow for that to mean something.
    pub fn is_good(self) -> bool {
        self.agreeing * 100 >= self.all * 99 && self.dark * 50 > self.all
    }
}

/// Casts a ray through each pixel of the scene's view, and holds it against a depth buffer in metres. Returns the rays
/// that hit ground, and the pixels that are more than 0.2% off.
///
/// A few always are: the rasteriser snaps vertices to a fraction of a pixel, which moves an outline past some pixels' centres.
pub fn depth_against_picks(scene: &Scene, depth: &[f32]) -> (usize, usize) {
    let picks = grid::points(scene.view.size).map(|at| scene.pick(at).map_or(f32::INFINITY, |hit| hit.along as f32));
    picks.zip(depth).fold((0, 0), |(hits, wrong), (found, &drawn)| {
        let agrees = found == drawn || (found - drawn).abs() <= 2e-3 * found.min(drawn);
        (hits + usize::from(found.is_finite()), wrong + usize::from(!agrees))
    })
}

/// For every `step`-th pixel of a picture of the weights of up to six layers: the colour that the CPU's pick gives, and
/// the colour that was drawn.
pub fn weights_against_picks(scene: &Scene, picture: &RgbImage, step: u32) -> Result<Vec<(Vec3, Vec3)>> {
    /// `falseColor` in `shaders/terrain.frag`.
    const HUES: [[f32; 3]; 6] = [[1., 0., 0.], [0., 1., 0.], [0., 0., 1.], [1., 1., 0.], [1., 0., 1.], [0., 1., 1.]];
    let (tiles, mut colors) = (scene.tile_source()?, Vec::new());
    for at in grid::points(scene.view.size / step).map(|at| step * at) {
        let Some(hit) = scene.pick(at) else { continue };
        let weights = scene.describe(&hit, &*tiles)?.weights;
        let expected = weights.iter().zip(HUES).map(|(weight, hue)| weight * Vec3::from(hue)).sum();
        colors.push((expected, Vec3::from(picture[at.into()].0.map(f32::from)) / 255.0));
    }
    Ok(colors)
}

/// How many [`steps_apart`] two pictures are, after a blur that hides what two filters may differ by.
pub fn blurred_difference(a: &RgbImage, b: &RgbImage, blur: f32) -> (f64, u8) {
    steps_apart(&imageops::blur(a, blur), &imageops::blur(b, blur))
}

/// The mean and the greatest difference, in steps of sRGB.
pub fn steps_apart(a: &RgbImage, b: &RgbImage) -> (f64, u8) {
    let steps = || a.iter().zip(b.iter()).map(|(a, b)| a.abs_diff(*b));
    (steps().map(f64::from).sum::<f64>() / a.len() as f64, steps().max().unwrap_or(0))
}

/// The pixels in which some channel differs by more than so many steps of sRGB.
pub fn differing_pixels(a: &RgbImage, b: &RgbImage, tolerance: u8) -> usize {
    a.pixels()
        .zip(b.pixels())
        .filter(|(a, b)| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > tolerance))
        .count()
}
