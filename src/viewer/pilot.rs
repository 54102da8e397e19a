//! Steers the camera and the sun: by drags about the point under the cursor, and by held keys as time passes.

use std::f64::consts::PI;
use std::time::{Duration, Instant};

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::action::Drag;
use super::flight;
use super::input::Motion;
use crate::scene::{Camera, Scene};
use crate::terrain::Hit;

/// Radians per second.
const TURNTABLE_SPEED: f64 = 0.3;
/// Degrees per second, round and up.
const SUN_SPEED: DVec2 = DVec2::new(30.0, 12.0);
/// Metres per second, until the wheel changes it.
const WALKING_PACE: f64 = 3.0;
/// After a stall the camera moves on as if no more time than this had passed.
const LONGEST_STEP: Duration = Duration::from_millis(500);

#[derive(Clone, Copy)]
pub(super) struct Pilot {
    pub is_turning: bool,
    /// Metres per second, while it walks.
    pub pace: Option<f64>,
    pub home: Camera,
    /// What a drag turns about.
    pivot: DVec3,
    /// When it last moved by itself, while it does, and where it has been going since.
    last_step: Option<Instant>,
    motion: Motion,
}

/// The ground under a point of the picture.
pub(super) fn ground_at(scene: &Scene, pixel: DVec2) -> Option<Hit> {
    scene.cast(&scene.view.camera.frustum(scene.view.size).ray(pixel))
}

impl Pilot {
    pub fn new(home: Camera) -> Self {
        Self { is_turning: false, pace: None, home, pivot: home.target, last_step: None, motion: Motion::default() }
    }

    pub fn is_moving(&self) -> bool {
        self.last_step.is_some()
    }

    pub fn pause(&mut self) {
        self.last_step = None;
    }

    /// Takes hold of the ground under the cursor or, over the sky, of the target. Moves are in proportion to its distance.
    pub fn grab(&mut self, scene: &mut Scene, cursor: Option<DVec2>) {
        let hit =
            cursor.and_then(|cursor| ground_at(scene, cursor)).filter(|hit| self.pace.is_none() && hit.along > 1e-6);
        let camera = &mut scene.view.camera;
        if let Some(hit) = hit {
            camera.target = camera.eye + (camera.target - camera.eye).normalize() * hit.along;
        }
        self.pivot = hit.map_or(camera.target, |hit| hit.position);
    }

    pub fn drag(&mut self, scene: &mut Scene, drag: Drag, pixels: DVec2) {
        let (camera, size) = (&mut scene.view.camera, scene.view.size);
        match (drag, self.pace) {
            (Drag::Brush, _) => return,
            (_, Some(_)) => flight::orbit(camera, camera.eye, pixels / camera.frustum(size).focal),
            (Drag::Orbit, None) => flight::orbit(camera, self.pivot, pixels * PI / f64::from(size.y)),
            (Drag::Pan, None) => flight::pan(camera, pixels, size),
        }
        self.keep_on_top(scene);
    }

    pub fn zoom(&mut self, scene: &mut Scene, cursor: Option<DVec2>, notches: f64) {
        if let Some(pace) = &mut self.pace {
            *pace = (*pace * 1.25_f64.powf(notches)).clamp(0.1, 1000.0);
            return;
        }
        self.grab(scene, cursor);
        flight::zoom(&mut scene.view.camera, self.pivot, notches, &scene.terrain);
        self.keep_on_top(scene);
    }

    pub fn reset(&mut self, scene: &mut Scene) {
        (scene.view.camera, self.pace) = (self.home, None);
        self.keep_on_top(scene);
    }

    pub fn toggle_turntable(&mut self, scene: &mut Scene) {
        self.grab(scene, Some(scene.view.size.as_dvec2() / 2.0));
        self.is_turning ^= true;
    }

    /// A walk starts under the cursor, or else in the middle of the picture, and looks level.
    pub fn toggle_walk(&mut self, scene: &mut Scene, cursor: Option<DVec2>) {
        self.pace = self.pace.xor(Some(WALKING_PACE));
        if self.pace.is_some() {
            let mut places = cursor.into_iter().chain([scene.view.size.as_dvec2() / 2.0]);
            let camera = scene.view.camera;
            let eye = places.find_map(|pixel| ground_at(scene, pixel)).map_or(camera.target, |hit| hit.position);
            let ahead = -camera.frustum(UVec2::ONE).right.xz().perp();
            let target = eye + ahead.extend(0.0).xzy() * 20.0 * scene.terrain.cell().min_element();
            scene.view.camera = Camera { eye, target, ..camera };
            self.keep_on_top(scene);
        }
    }

    /// Moves by the time since the last step, so that no speed depends on the frame rate.
    pub fn step(&mut self, scene: &mut Scene, motion: Motion) {
        let (now, since) = (Instant::now(), std::mem::replace(&mut self.motion, motion));
        let seconds = self.last_step.map_or(0.0, |last| (now - last).min(LONGEST_STEP).as_secs_f64());
        self.last_step = (self.is_turning || motion != Motion::default()).then_some(now);

        let (camera, light) = (&mut scene.view.camera, &mut scene.view.light);
        if since.sun != DVec2::ZERO {
            let sun = DVec2::new(light.azimuth, light.elevation) + since.sun * SUN_SPEED * seconds;
            (light.azimuth, light.elevation) = (sun.x.rem_euclid(360.0), sun.y.clamp(light.elevation.min(-10.0), 90.0));
        }
        if seconds == 0.0 || (since.camera == DVec3::ZERO && !self.is_turning) {
            return;
        }
        match self.pace {
            Some(pace) => flight::walk(camera, since.camera * pace * seconds),
            None => flight::fly(camera, since.camera, seconds),
        }
        if self.is_turning {
            let pivot = if self.pace.is_some() { camera.eye } else { camera.target };
            flight::orbit(camera, pivot, DVec2::X * TURNTABLE_SPEED * seconds);
        }
        self.keep_on_top(scene);
    }

    /// After the camera or the ground has moved.
    pub fn keep_on_top(&self, scene: &mut Scene) {
        let place = if self.pace.is_some() { flight::stand } else { flight::keep_above_ground };
        place(&mut scene.view.camera, &scene.terrain);
    }
}
