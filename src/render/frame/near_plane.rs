//! The near clipping plane, which comes closer when the eye is close to something.
//!
//! Reversed float depth keeps its precision however near the plane is. Clipping does not: a triangle that crosses a very
//! near plane is cut with little precision left. So the plane is no nearer than the view needs.

use glam::{DVec2, Vec3Swizzles};

use crate::scene::{View, block_base};
use crate::terrain::{Heightmap, grid};

/// The plane is at most this fraction of a cell away, and at most so many metres.
const FURTHEST_IN_CELLS: f64 = 1.0 / 256.0;
const FURTHEST_METRES: f64 = 0.05;
/// It is halved at most this often, which leaves less than a micrometre.
const MAX_HALVINGS: u32 = 16;

/// In metres from the eye.
pub(crate) fn near_plane(terrain: &Heightmap, view: &View) -> f64 {
    let to_corner = view.camera.frustum(view.size).corner_distance();
    let mut near = (terrain.cell().min_element() * FURTHEST_IN_CELLS).min(FURTHEST_METRES);
    for _ in 0..MAX_HALVINGS {
        if !has_surface_within(near * to_corner, terrain, view) {
            break;
        }
        near /= 2.0;
    }
    near
}

/// Whether the ground, the water or a side of the block may lie within so many metres of the eye.
fn has_surface_within(reach: f64, terrain: &Heightmap, view: &View) -> bool {
    let (eye, extent) = (view.camera.eye, terrain.extent());
    let water = view.water_level(terrain).map_or(f64::NEG_INFINITY, f64::from);
    // Negative over the map.
    let outside = (-eye.xz()).max(eye.xz() - extent).max_element();
    if outside > reach
        || eye.y - reach > water.max(terrain.span().high.into())
        || eye.y + reach < block_base(terrain).into()
    {
        return false;
    }
    let height = |offset: DVec2| terrain.surface((eye.xz() + offset) / terrain.cell());
    let ground = height(DVec2::ZERO);
    // Twice the reach, since a ridge between the corners can be higher than they are.
    let rises = grid::CORNERS.map(|corner| (height(2.0 * reach * (2.0 * corner.as_dvec2() - 1.0)) - ground).abs());
    let is_by_ground = (eye.y - ground).abs() <= reach + rises.into_iter().fold(0.0, f64::max);
    let is_by_side = outside >= -reach && eye.y < ground.max(water);
    is_by_ground || is_by_side || (eye.y - water).abs() <= reach
}
