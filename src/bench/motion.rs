//! Cameras that depend only on the frame's number, so that every path sees the same views however fast it is.

use std::f64::consts::TAU;

use glam::{DQuat, DVec2, DVec3, Vec2Swizzles};

use crate::options::choice;
use crate::scene::Camera;
use crate::terrain::Heightmap;

/// At 60 frames a second, a lap takes half a minute.
pub(super) const FRAMES_PER_LAP: u32 = 1800;

choice! {
    /// How the camera moves.
    #[derive(Default)]
    pub enum Motion {
        /// The scene's own view
        #[default]
        Still,
        /// Round the scene's target
        Orbit,
        /// A low lap over the map, looking ahead
        Flyover,
    }
}

impl Motion {
    /// The camera in a frame, starting from the scene's.
    pub fn camera(self, start: Camera, terrain: &Heightmap, frame: u32) -> Camera {
        let angle = TAU * f64::from(frame) / f64::from(FRAMES_PER_LAP);
        match self {
            Self::Still => start,
            Self::Orbit => {
                Camera { eye: start.target + DQuat::from_rotation_y(angle) * (start.eye - start.target), ..start }
            }
            Self::Flyover => {
                let on_lap = |angle: f64| (0.5 + 0.35 * DVec2::from_angle(angle).yx()) * terrain.extent();
                let (here, ahead) = (on_lap(angle), on_lap(angle + 1.5));
                let altitude = terrain.surface(here / terrain.cell()) + 0.02 * terrain.extent().max_element();
                let eye = DVec3::new(here.x, altitude, here.y);
                Camera { eye, target: DVec3::new(ahead.x, altitude - 0.15 * here.distance(ahead), ahead.y), ..start }
            }
        }
    }
}
