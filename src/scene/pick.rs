//! What lies under a pixel.

use anyhow::Result;
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};
use serde::Serialize;

use super::ground::weights::Weights;
use super::{Effect, Scene, block_base};
use crate::terrain::{Hit, Ray, Region, TileSource};

/// A point of the ground, and all that is known of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Pick {
    /// In metres.
    pub position: [f64; 3],
    /// Metres along the camera's forward axis.
    pub depth: f64,
    /// Its triangle's, in degrees from level.
    pub slope: f64,
    /// The nearest sample's column and row.
    pub sample: [u32; 2],
    /// Whether the source had no data for that sample.
    pub void: bool,
    /// Each layer's, from 0 to 1.
    pub weights: Vec<f32>,
    /// For a survey file: easting and northing, or longitude and latitude.
    pub map: Option<[f64; 2]>,
    /// Metres of water over it, if there is any.
    pub under_water: Option<f64>,
}

impl Pick {
    /// A phrase for each thing that is known.
    pub fn in_words(&self, scene: &Scene) -> Vec<String> {
        let ([x, height, z], [col, row]) = (self.position, self.sample);
        // To about a hundredth of a cell.
        let decimals = |cell: f64| (2.0 - cell.log10()).ceil().clamp(1.0, 12.0) as usize;
        let places = decimals(scene.terrain.cell().min_element());
        let mut layers: Vec<_> =
            self.weights.iter().zip(&scene.ground.layers).filter(|(weight, _)| **weight >= 0.005).collect();
        layers.sort_by(|a, b| b.0.total_cmp(a.0));
        let layers: Vec<_> =
            layers.iter().map(|(weight, layer)| format!("{} {:.0}%", layer.material.name, **weight * 100.0)).collect();
        let mut phrases = vec![
            format!("x {x:.places$}, z {z:.places$}"),
            format!("height {height:.places$} m"),
            format!("slope {:.1}°", self.slope),
            format!("sample {col},{row}{}", if self.void { " (void)" } else { "" }),
            layers.join(", "),
        ];
        phrases.extend(self.under_water.map(|depth| format!("{depth:.places$} m under water")));
        phrases.extend(self.map.zip(scene.terrain.georeference()).map(|([east, north], georeference)| {
            let places = decimals(georeference.across.length());
            format!("map {east:.places$}, {north:.places$}")
        }));
        phrases
    }
}

impl Scene {
    /// The ground under a pixel's centre. Water does not stop the ray.
    pub fn pick(&self, pixel: UVec2) -> Option<Hit> {
        self.cast(&self.view.camera.frustum(self.view.size).ray(pixel.as_dvec2() + 0.5))
    }

    /// The first ground along a ray that is drawn: seen from above, not cut out, and not behind the block's sides.
    pub fn cast(&self, ray: &Ray) -> Option<Hit> {
        self.cast_without_sides(ray).filter(|_| !self.meets_a_side(ray))
    }

    /// The first ground along a ray that is drawn, as if the block had no sides.
    pub(crate) fn cast_without_sides(&self, ray: &Ray) -> Option<Hit> {
        let is_cut = |hit: &Hit| self.is_cut(self.nearest_sample(hit.position));
        ray.cast(&self.terrain, |hit| !hit.is_from_below && !is_cut(hit))
    }

    /// All about a point that a pixel's ray has found. `tiles` is the scene's [`Self::tile_source`].
    pub fn describe(&self, hit: &Hit, tiles: &dyn TileSource) -> Result<Pick> {
        let (point, sample) = (self.in_samples(hit.position), self.nearest_sample(hit.position));
        let weights = Weights::new(self, tiles, Region::at(sample))?.at(point);
        Ok(Pick {
            position: hit.position.into(),
            depth: hit.along,
            slope: hit.normal.xz().length().atan2(hit.normal.y).to_degrees(),
            sample: sample.into(),
            void: self.terrain.is_void(sample),
            weights: weights[..self.ground.layers.len()].to_vec(),
            map: self.terrain.georeference().map(|georeference| georeference.locate(point).into()),
            under_water: self.view.water.map(|level| level - hit.position.y).filter(|&depth| depth >= 0.0),
        })
    }

    fn in_samples(&self, position: DVec3) -> DVec2 {
        (position.xz() / self.terrain.cell()).clamp(DVec2::ZERO, self.terrain.last().as_dvec2())
    }

    fn nearest_sample(&self, position: DVec3) -> UVec2 {
        self.in_samples(position).round().as_uvec2()
    }

    fn meets_a_side(&self, ray: &Ray) -> bool {
        let terrain = &self.terrain;
        let corner = terrain.extent().extend(f64::INFINITY).xzy();
        let entry = ray.within(DVec3::ZERO.with_y(f64::NEG_INFINITY), corner).filter(|&(enter, _)| enter > 0.0);
        let is_on_side = |at: DVec3| (block_base(terrain).into()..terrain.surface(self.in_samples(at))).contains(&at.y);
        entry.is_some_and(|(enter, _)| is_on_side(ray.at(enter)))
            && self.view.drawing.applies(Effect::Sides)
            && !self.cuts_voids()
    }
}
