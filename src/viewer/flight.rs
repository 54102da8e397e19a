//! How the camera moves. Every step is in proportion to its distance from the target, so any scale of map feels alike.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec2, DVec3, UVec2, Vec3Swizzles};

use crate::scene::Camera;
use crate::terrain::Heightmap;

/// Just short of straight up or down, where left and right would swap.
const STEEPEST: f64 = FRAC_PI_2 - 1e-3;
/// The fraction of the distance that is left after one notch of the wheel.
const ZOOM_PER_NOTCH: f64 = 0.85;
/// In metres.
const EYE_HEIGHT: f64 = 1.7;
/// Distances to the target per second.
const FLIGHT_SPEED: f64 = 0.5;

/// Swings the camera round a point, which keeps its place in the picture, by radians: to the left, and upward.
pub(super) fn orbit(camera: &mut Camera, pivot: DVec3, angles: DVec2) {
    let axes = camera.frustum(UVec2::ONE);
    let elevation = -axes.forward.y.clamp(-1.0, 1.0).asin();
    let rise = (elevation + angles.y).clamp(-STEEPEST, STEEPEST) - elevation;
    let turn = DQuat::from_rotation_y(-angles.x) * DQuat::from_axis_angle(axes.right, -rise);
    [camera.eye, camera.target] = [camera.eye, camera.target].map(|point| pivot + turn * (point - pivot));
}

/// Slides the camera so that what is at the target's depth follows a cursor that moved by `pixels`.
pub(super) fn pan(camera: &mut Camera, pixels: DVec2, picture: UVec2) {
    let axes = camera.frustum(picture);
    translate(camera, (axes.up * pixels.y - axes.right * pixels.x) / axes.focal);
}

/// Moves toward a point, which keeps its place in the picture, stopping short of distances at which nothing more can be seen.
pub(super) fn zoom(camera: &mut Camera, pivot: DVec3, notches: f64, terrain: &Heightmap) {
    let distance = camera.eye.distance(pivot);
    let (nearest, furthest) = (terrain.cell().min_element() / 16.0, 100.0 * terrain.extent().length());
    let wanted = (distance * ZOOM_PER_NOTCH.powf(notches)).clamp(nearest.min(distance), furthest.max(distance));
    [camera.eye, camera.target] =
        [camera.eye, camera.target].map(|point| pivot + (point - pivot) * (wanted / distance));
}

/// Flies for `seconds` along `heading`: to the camera's right, straight up, and where it looks.
pub(super) fn fly(camera: &mut Camera, heading: DVec3, seconds: f64) {
    let axes = camera.frustum(UVec2::ONE);
    let direction = axes.right * heading.x + DVec3::Y * heading.y + axes.forward * heading.z;
    translate(camera, direction * FLIGHT_SPEED * seconds);
}

/// Takes a level step of so many metres to the camera's right (x) and ahead (z).
pub(super) fn walk(camera: &mut Camera, metres: DVec3) {
    let right = camera.frustum(UVec2::ONE).right;
    shift(camera, right * metres.x + DVec3::Y.cross(right) * metres.z);
}

/// Stands the camera on the nearest ground that there is, without turning it.
pub(super) fn stand(camera: &mut Camera, terrain: &Heightmap) {
    let place = camera.eye.xz().clamp(DVec2::ZERO, terrain.extent());
    let height = terrain.ground_under(place.extend(0.0).xzy()).map_or(camera.eye.y, |ground| ground + EYE_HEIGHT);
    shift(camera, place.extend(height).xzy() - camera.eye);
}

/// Lifts a camera that has sunk into the ground, without turning it.
pub(super) fn keep_above_ground(camera: &mut Camera, terrain: &Heightmap) {
    let clearance = (terrain.cell().min_element() / 4.0).min(1.5);
    let lift = terrain.ground_under(camera.eye).map_or(0.0, |ground| (ground + clearance - camera.eye.y).max(0.0));
    shift(camera, DVec3::Y * lift);
}

fn translate(camera: &mut Camera, distances: DVec3) {
    shift(camera, distances * camera.eye.distance(camera.target));
}

fn shift(camera: &mut Camera, step: DVec3) {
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
        orbit(&mut camera, DVec3::ZERO, DVec2::new(FRAC_PI_2, 0.0));
        assert!(camera.eye.abs_diff_eq(DVec3::new(-10.0, 0.0, 0.0), 1e-9));
        orbit(&mut camera, DVec3::ZERO, DVec2::new(0.0, 5.0));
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
    fn the_point_under_the_cursor_stays_there_through_an_orbit_and_a_zoom() {
        let terrain = Heightmap::from_fn(UVec2::splat(2), DVec2::ONE, |_| 0.0).unwrap();
        let (mut camera, pivot) = (FROM_SOUTH, DVec3::new(2.0, -1.0, 3.0));
        let pixel = |camera: &Camera| camera.frustum(UVec2::new(800, 600)).project(pivot).unwrap();
        orbit(&mut camera, pivot, DVec2::new(0.7, 0.4));
        zoom(&mut camera, pivot, 3.0, &terrain);
        assert!(pixel(&camera).distance(pixel(&FROM_SOUTH)) < 1e-9);
        assert!((camera.eye.distance(pivot) / FROM_SOUTH.eye.distance(pivot) - ZOOM_PER_NOTCH.powi(3)).abs() < 1e-9);
    }

    #[test]
    fn a_walk_follows_the_ground_and_stops_at_the_edge() {
        let ramp = Heightmap::from_fn(UVec2::splat(21), DVec2::ONE, |at| 20.0 - at.y as f32).unwrap();
        let mut camera = FROM_SOUTH;
        for (step, x, z) in [(DVec3::new(3.0, 5.0, 4.0), 3.0, 6.0), (DVec3::Z * 100.0, 3.0, 0.0)] {
            walk(&mut camera, step);
            stand(&mut camera, &ramp);
            assert!(camera.eye.abs_diff_eq(DVec3::new(x, 20.0 - z + EYE_HEIGHT, z), 1e-9), "{}", camera.eye);
        }
    }

    #[test]
    fn zoom_never_reaches_the_target() {
        let terrain = Heightmap::from_fn(UVec2::splat(2), DVec2::splat(16.0), |_| 0.0).unwrap();
        let mut camera = FROM_SOUTH;
        zoom(&mut camera, DVec3::ZERO, 1e6, &terrain);
        assert_eq!(camera.eye, DVec3::Z);
    }
}
