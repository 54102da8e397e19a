//! How a scene is seen: all that may change from one frame to the next.

pub mod camera;
pub mod drawing;
pub mod light;
pub mod quality;
pub mod sky;

use glam::UVec2;

use crate::scene::{Camera, Drawing, Effect, Light, Shading};
use crate::terrain::{Heightmap, Sun};

/// The part of a scene that is cheap to change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Where it is seen from.
    pub camera: Camera,
    /// Where triangles are chosen and culled for, if not the camera.
    pub frozen: Option<Camera>,
    /// The picture's width and height, in pixels.
    pub size: UVec2,
    /// The sun and the sky.
    pub light: Light,
    /// The height of the water, if there is any.
    pub water: Option<f64>,
    /// How triangles are chosen and coloured.
    pub drawing: Drawing,
}

impl View {
    /// The height of the water, if it shows: only solid, fully shaded ground has water.
    ///
    /// It is a hair higher, because surveys give a sea or a lake as ground at just its level.
    pub fn water_level(&self, terrain: &Heightmap) -> Option<f32> {
        let hair = |level: f64| (1e-4 * terrain.cell().min_element()).max(2e-6 * level.abs());
        self.water
            .filter(|_| self.drawing.shading == Shading::Full && !self.drawing.wireframe)
            .map(|level| (level + hair(level)) as f32)
    }

    /// How far the eye is under that water, if this is above 0.
    pub fn eye_depth(&self, terrain: &Heightmap) -> f32 {
        let eye = self.camera.eye;
        self.water_level(terrain).filter(|_| terrain.covers(eye)).map_or(0.0, |level| level - eye.y as f32)
    }

    /// What casts shadows, if any are shown.
    pub fn sun(&self, terrain: &Heightmap) -> Option<Sun> {
        let sun = Sun {
            bearing: self.light.bearing(),
            elevation: self.light.elevation,
            water_level: self.water_level(terrain),
        };
        (self.drawing.applies(Effect::Shadows) && sun.elevation > -1.0).then_some(sun)
    }
}
