//! How the camera moves. Every step is in proportion to its distance from the target, so any scale of map feels alike.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec2, DVec3, UVec2};

use crate::scene::Camera;
use crate::terrain::Heightmap;

/// Just short of straight up or down, where left and right would swap.
const STEEPEST: f64 = FRAC_PI_2 - 1e-3;
/// The share of the distance that is left after one notch of the wheel.
const ZOOM_PER_NOTCH: f64 = 0.85;
/// Distances to the target per second.
const FLIGHT_SPEED: f64 = 0.5;

/// Swings the eye round the target, by radians: to the left, and upward.
pub(super) fn orbit(camera: &mut Camera, angles: DVec2) {
    let axes = camera.frustum(UVec2::ONE);
    let elevation = -axes.forward.y.clamp(-1.0, 1.0).asin();
    let rise = (elevation + angles.y).clamp(-STEEPEST, STEEPEST) - elevation;
    let turn = DQuat::from_rotation_y(-angles.x) * DQuat::from_axis_angle(axes.right, -rise);
    camera.eye = camera.target + turn * (camera.eye - camera.target);
}

/// Slides the camera so that what is at the target's depth follows a cursor that moved by `pixels`.
pub(super) fn pan(camera: &mut Camera, pixels: DVec2, picture: UVec2) {
    let axes = camera.frustum(picture);
    translate(camera, (axes.up * pixels.y - axes.right * pixels.x) / axes.focal);
}

/// Moves toward the target, stopping short of distances at which nothing more can be seen.
pub(super) fn zoom(camera: &mut Camera, notches: f64, terrain: &Heightmap) {
    let offset = camera.eye - camera.target;
    let distance = offset.length();
    let (nearest, furthest) = (terrain.cell().min_element() / 16.0, 100.0 * terrain.extent().length());
    let wanted = (distance * ZOOM_PER_NOTCH.powf(notches)).clamp(nearest.min(distance), furthest.max(distance));
    camera.eye = camera.target + offset * (wanted / distance);
}

/// Flies for `seconds` along `heading`: to the camera's right, straight up, and where it looks.
pub(super) fn fly(camera: &mut Camera, heading: DVec3, seconds: f64) {
    let axes = camera.frustum(UVec2::ONE);
    let direction = axes.right * heading.x + DVec3::Y * heading.y + axes.forward * heading.z;
    translate(camera, direction * FLIGHT_SPEED * seconds);
}

/// Lifts a camera that has sunk into the ground, without turning it.
pub(super) fn keep_above_ground(camera: &mut Camera, terrain: &Heightmap) {
    let clearance = (terrain.cell().min_element() / 4.0).min(1.5);
    let lift = terrain.ground_under(camera.eye).map_or(0.0, |ground| (ground + clearance - camera.eye.y).max(0.0));
    camera.eye.y += lift;
    camera.target.y += lift;
}

fn translate(camera: &mut Camera, distances: DVec3) {
    let step = distances * camera.eye.distance(camera.target);
    camera.eye += step;
    camera.target += step;
}

#[cfg(test)]
mod tests {
    use super::*;

    const FROM_SOUTH: Camera = Camera { eye: DVec3::new(0.0, 0.0, 10.0), target: DVec3::ZERO, fov: 45.0 };

    #[test]
    fn orbit_keeps_its_distance_and_never_goes_over_the_top() {
        let mut camera = FROM_SOUTH;
        orbit(&mut camera, DVec2::new(FRAC_PI_2, 0.0));
        assert!(camera.eye.abs_diff_eq(DVec3::new(-10.0, 0.0, 0.0), 1e-9));
        orbit(&mut camera, DVec2::new(0.0, 5.0));
        assert!(camera.eye.abs_diff_eq(DVec3::new(-0.01, 10.0, 0.0), 1e-4));
    }

    #[test]
    fn the_target_follows_the_cursor_in_a_pan() {
        let (mut camera, picture) = (FROM_SOUTH, UVec2::new(800, 600));
        pan(&mut camera, DVec2::new(30.0, 20.0), picture);
        let frustum = camera.frustum(picture);
        let seen = frustum.to_view(FROM_SOUTH.target);
        assert!((seen * frustum.focal / seen.z).truncate().abs_diff_eq(DVec2::new(30.0, -20.0), 1e-9));
    }

    #[test]
    fn zoom_never_reaches_the_target() {
        let terrain = Heightmap::from_fn(UVec2::splat(2), DVec2::splat(16.0), |_| 0.0).unwrap();
        let mut camera = FROM_SOUTH;
        zoom(&mut camera, 1e6, &terrain);
        assert_eq!(camera.eye, DVec3::Z);
    }
}
