//! The camera, and where it stands when nobody places it.

use anyhow::{Result, ensure};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use crate::terrain::{Frustum, Heightmap, grid};
use crate::values;

/// How far the framing camera looks down, in degrees.
const FRAMING_PITCH: f64 = 30.0;
/// The share of the picture's width or height that the framed terrain fills.
const FRAMING_FILL: f64 = 0.96;

/// A camera with no roll. Its eye and target are never the same point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where it stands.
    pub eye: DVec3,
    /// The point in the middle of the picture.
    pub target: DVec3,
    /// The vertical angle of view, in degrees.
    pub fov: f64,
}

/// Where the camera is. Whatever is `None` is chosen to frame the terrain.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Camera")]
pub struct CameraOptions {
    /// Where the camera stands, in metres: +X is east, +Y up and +Z south [default: frames the terrain]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    pub eye: Option<DVec3>,

    /// The point that it looks at [default: the terrain's middle]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    pub target: Option<DVec3>,

    /// The vertical angle of view [default: 45]
    #[arg(long, value_name = "DEG", value_parser = values::field_of_view, allow_hyphen_values = true)]
    pub fov: Option<f64>,

    /// The picture's size in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = values::size, allow_hyphen_values = true)]
    pub size: Option<UVec2>,
}

impl CameraOptions {
    pub(super) fn size(&self) -> UVec2 {
        self.size.unwrap_or(UVec2::new(1280, 720))
    }

    pub(super) fn resolve(&self, terrain: &Heightmap, notes: &mut Vec<String>) -> Result<Camera> {
        let framing = Camera::framing(terrain, self.fov.unwrap_or(45.0), self.size());
        let middle = terrain.position(terrain.last() / 2);
        let (eye, target) = match (self.eye, self.target) {
            (None, None) => return Ok(framing),
            (None, Some(target)) => (target + framing.eye - framing.target, target),
            (Some(eye), target) => (eye, target.unwrap_or(middle)),
        };
        ensure!(
            (target - eye).try_normalize().is_some(),
            "the eye and the target are both at {},{},{}, so the camera has no direction; move --eye or --target",
            eye.x,
            eye.y,
            eye.z
        );
        let is_over_map = eye.xz().cmpge(DVec2::ZERO).all() && eye.xz().cmple(terrain.extent()).all();
        let ground = terrain.surface(eye.xz() / terrain.cell());
        if is_over_map && eye.y < ground {
            notes.push(format!("the eye is under the ground, which is at {ground:.1} m there and unseen from below"));
        }
        Ok(Camera { eye, target, ..framing })
    }
}

impl Camera {
    /// Looks north and down, from as near as shows the whole terrain in a picture of this size.
    pub fn framing(terrain: &Heightmap, fov: f64, size: UVec2) -> Self {
        let (sin, cos) = FRAMING_PITCH.to_radians().sin_cos();
        let centre = terrain.bounds().centre();
        let mut frustum = Frustum::new(centre, DVec3::new(0.0, -sin, -cos), fov, size);
        frustum.tangents *= FRAMING_FILL;

        // Slide each side of the frustum outward until it touches the terrain.
        let probes = terrain.last().min(UVec2::splat(256));
        let sample = |probe: UVec2| (probe.as_u64vec2() * terrain.last().as_u64vec2() / probes.as_u64vec2()).as_uvec2();
        let [left, right, bottom, top] = frustum.side_normals().map(|normal| {
            let inward = |probe| normal.dot(terrain.position(sample(probe)) - centre);
            grid::points(probes + 1).map(inward).fold(f64::INFINITY, f64::min)
        });
        // Opposite sides meet in a line. The eye lies in both their middle planes, on the line that is further back.
        let back = (DVec2::new(-left - right, -bottom - top) / (2.0 * frustum.tangents)).max_element();
        let target = centre + frustum.right * (left - right) / 2.0 + frustum.up * (bottom - top) / 2.0;
        Self { eye: target - frustum.forward * back, target, fov }
    }

    /// What it sees in a picture of this size.
    pub fn frustum(&self, size: UVec2) -> Frustum {
        Frustum::new(self.eye, self.target - self.eye, self.fov, size)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn framing_shows_all_of_the_terrain_and_little_else() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..40 {
            let size = UVec2::new(random.u32(2..60), random.u32(2..60));
            let (base, relief) = (random.f32() * 4000.0, random.f32() * 300.0);
            let terrain = Heightmap::from_fn(size, DVec2::new(7.0, 11.0), |_| base + random.f32() * relief).unwrap();
            let picture = UVec2::new(random.u32(100..2000), random.u32(100..2000));
            let frustum = Camera::framing(&terrain, 10.0 + 90.0 * random.f64(), picture).frustum(picture);
            let seen = grid::points(size).map(|sample| frustum.to_view(terrain.position(sample)));
            let reach = seen.map(|at| (at.xy().abs() / frustum.tangents).max_element() / at.z.max(0.0));
            assert!((reach.fold(0.0, f64::max) - FRAMING_FILL).abs() < 1e-6);
        }
    }
}
