//! How much of each layer lies at a point: the CPU's copy of `shaders/include/ground/placement.glsl`, as seen from close by.

use std::sync::Arc;

use anyhow::{Context, Result};
use glam::{DVec2, UVec2, Vec2, Vec4, Vec4Swizzles};
use image::RgbaImage;
use rayon::prelude::*;

use crate::scene::ground::rules::{Band, Rule};
use crate::scene::ground::{Cover, MAX_LAYERS, drape};
use crate::scene::{Scene, noise_map};
use crate::terrain::{Channel, LandformOptions, Region, TileSource, Window, grid, tile_source};

/// The layers' weights in part of a scene.
pub struct Weights<'a> {
    scene: &'a Scene,
    slopes: Window<Vec2>,
    curvature: Window<u8>,
}

impl Scene {
    /// The slopes and the curvature that its rules read.
    pub fn tile_source(&self) -> Result<Arc<dyn TileSource>> {
        tile_source(&self.terrain, LandformOptions { has_sky: false, ..self.view.drawing.landform() })
    }
}

impl<'a> Weights<'a> {
    /// For the points within a sample of `region`. `tiles` is the scene's [`Scene::tile_source`].
    pub fn new(scene: &'a Scene, tiles: &dyn TileSource, region: Region) -> Result<Self> {
        let region = region.grown(1, scene.terrain.last());
        let curvature = tiles.channel(Channel::Curvature, 0, region)?.context("the tiles have no curvature")?;
        Ok(Self { scene, slopes: tiles.slopes(region)?, curvature })
    }

    /// At a point given in samples. They add up to 1.
    pub fn at(&self, point: DVec2) -> [f32; MAX_LAYERS] {
        let Scene { terrain, ground, paint, .. } = self.scene;
        let between = |value: &dyn Fn(UVec2) -> Vec4| bilinear(point, |at| value(at.min(terrain.last())));
        let shape =
            between(&|at| Vec4::from((self.slopes.at(at), (f32::from(self.curvature.at(at)) - 128.0) / 127.0, 0.0)));
        let height = terrain.surface(point);
        let place = Place {
            height: height as f32,
            steepness: shape.xy().length().atan().to_degrees(),
            northness: 1.414 * shape.y / shape.xy().extend(1.0).length(),
            curvature: shape.z,
            noise: ground_noise(point * terrain.cell(), height, terrain.cell().max_element()),
        };
        let splat = |layer: usize| {
            let image = &ground.splat.as_ref()?.images[layer / 4];
            let size = UVec2::from(image.dimensions());
            let (scale, offset) = drape(size, terrain.size());
            let texel_point = (point / terrain.last().as_dvec2() * scale + offset) * size.as_dvec2() - 0.5;
            Some(bilinear(texel_point.max(DVec2::ZERO), |at| texel(image, at.min(size - 1)))[layer % 4])
        };

        // From the top layer down, each takes its fraction of what the layers above it left uncovered.
        let (mut weights, mut uncovered, mut available) = ([0.0; MAX_LAYERS], 1.0_f32, 1.0);
        for (index, layer) in ground.layers.iter().enumerate().skip(1).rev() {
            let coverage = if let Cover::Rule(rule) = &layer.cover {
                place.coverage(rule, index)
            } else {
                splat(index).unwrap_or(0.0)
            };
            weights[index] = available * coverage;
            uncovered = (uncovered - weights[index]).max(0.0);
            available = if layer.cover == Cover::Beside { available } else { uncovered };
        }
        weights[0] = uncovered;

        let mut painted = [0.0; MAX_LAYERS];
        for (four, image) in painted.as_chunks_mut().0.iter_mut().zip(paint.iter().flat_map(|paint| &paint.images)) {
            *four = between(&|at| texel(image, at)).into();
        }
        let covered: f32 = painted.iter().sum();
        std::array::from_fn(|index| (painted[index] + weights[index] * (1.0 - covered).max(0.0)) / covered.max(1.0))
    }

    /// The whole map's, with a pixel for each sample and four layers in each image. A pixel's add up to 255.
    pub fn to_images(&self) -> Vec<RgbaImage> {
        let UVec2 { x: width, y: height } = self.scene.terrain.size();
        let mut images = vec![RgbaImage::new(width, height); self.scene.ground.layers.len().div_ceil(4)];
        for y in 0..height {
            let row: Vec<_> =
                (0..width).into_par_iter().map(|x| in_bytes(self.at(UVec2::new(x, y).as_dvec2()))).collect();
            for (x, bytes) in (0..).zip(row) {
                images.iter_mut().zip(bytes.as_chunks().0).for_each(|(image, &four)| image[(x, y)] = four.into());
            }
        }
        images
    }
}

/// What rules read.
struct Place {
    height: f32,
    steepness: f32,
    northness: f32,
    curvature: f32,
    noise: Vec2,
}

impl Place {
    fn coverage(&self, rule: &Rule, index: usize) -> f32 {
        let noise = rule.noise * if index.is_multiple_of(2) { self.noise } else { -self.noise.perp() };
        in_band(rule.height, self.height, noise.x + rule.bias.x * self.curvature + rule.bias.z * self.northness)
            * in_band(rule.slope, self.steepness, noise.y + rule.bias.y * self.curvature)
            * in_band(rule.curvature, self.curvature, 0.3 * noise.y)
    }
}

fn in_band(band: Band, value: f32, shift: f32) -> f32 {
    let value = value + shift * band.fade;
    let inside = (0.5 + (value - band.from).min(band.to - value) / (2.0 * band.fade)).clamp(0.0, 1.0);
    inside * inside * (3.0 - 2.0 * inside)
}

/// The last two channels of `groundNoise` in `shaders/include/light/surface.glsl`.
fn ground_noise(ground: DVec2, height: f64, cell: f64) -> Vec2 {
    let noise_at = |at: DVec2, period: f64| {
        let side = f64::from(noise_map::SIDE);
        let point = (at / period * side - 0.5).rem_euclid(DVec2::splat(side));
        (bilinear(point, |at| texel(&noise_map::NOISE_MAP, at % noise_map::SIDE)).zw() * 255.0 - 128.0) / 127.0
    };
    let broad = noise_at(ground + DVec2::new(0.8, 0.5) * height, 211.0 * cell);
    let fine = noise_at(ground + DVec2::new(-0.7, 0.9) * height + 2.0 * cell * broad.as_dvec2(), 23.0 * cell);
    broad + fine * Vec2::new(0.8, 0.7)
}

fn bilinear(point: DVec2, value: impl Fn(UVec2) -> Vec4) -> Vec4 {
    let (first, within) = (point.as_uvec2(), point.fract().as_vec2());
    let weight = |corner: UVec2| (1.0 - (corner.as_vec2() - within).abs()).element_product();
    let corners = grid::CORNERS.into_iter().filter(|&corner| weight(corner) > 0.0);
    corners.map(|corner| weight(corner) * value(first + corner)).sum()
}

fn texel(image: &RgbaImage, at: UVec2) -> Vec4 {
    Vec4::from(image[at.into()].0.map(f32::from)) / 255.0
}

/// Rounds the running sum, so that the bytes' sum is exact.
fn in_bytes(weights: [f32; MAX_LAYERS]) -> [u8; MAX_LAYERS] {
    let (scale, mut sum, mut given) = (255.0 / weights.iter().sum::<f32>(), 0.0, 0);
    weights.map(|weight| {
        sum += weight * scale;
        let total = (sum + 0.5) as u8;
        total - std::mem::replace(&mut given, total)
    })
}
