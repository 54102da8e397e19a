//! The camera, and where it stands when nobody places it.

use anyhow::{Result, ensure};
use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use crate::options::{options, values};
use crate::scene::block_base;
use crate::terrain::{Frustum, Heightmap, grid};

/// How far the framing camera looks down, in degrees.
const FRAMING_PITCH: f64 = 30.0;
/// The fraction of the picture's width or height that the framed terrain fills.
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

options! {
    /// Where the camera is. Whatever is `None` is chosen to frame the terrain.
    pub struct CameraOptions under "Camera" {
        /// Where the camera stands, in metres: +X is east, +Y up and +Z south [default: frames the terrain]
        eye: DVec3 = "X,Y,Z", values::point;
        /// The point that it looks at [default: the terrain's middle]
        target: DVec3 = "X,Y,Z", values::point;
        /// The vertical angle of view [default: 45]
        fov: f64 = "DEG", values::within(0.01..=170.0);
        /// The picture's size in pixels [default: 1280x720]
        size: UVec2 = "WxH", values::size;
    }
}

impl CameraOptions {
    /// The picture's size, or the default.
    pub fn size(&self) -> UVec2 {
        self.size.unwrap_or(UVec2::new(1280, 720))
    }

    pub(in crate::scene) fn resolve(&self, terrain: &Heightmap, notes: &mut Vec<String>) -> Result<Camera> {
        let fov = self.fov.unwrap_or(45.0);
        let framing = || Camera::framing(terrain, fov, self.size());
        let middle = terrain.position(terrain.last() / 2);
        let (eye, target) = match (self.eye, self.target) {
            (None, None) => return Ok(framing()),
            (None, Some(target)) => {
                let framing = framing();
                (target + framing.eye - framing.target, target)
            }
            (Some(eye), target) => (eye, target.unwrap_or(middle)),
        };
        ensure!(
            (target - eye).try_normalize().is_some(),
            "the eye and the target are both at {},{},{}, so the camera has no direction; move --eye or --target",
            eye.x,
            eye.y,
            eye.z
        );
        if let Some(ground) = terrain.ground_under(eye).filter(|&ground| eye.y < ground) {
            notes.push(format!("the eye is under the ground, which is at {ground:.1} m there and unseen from below"));
        }
        Ok(Camera { eye, target, fov })
    }
}

impl Camera {
    /// Looks north and down, from as near as shows the terrain's whole block in a picture of this size.
    pub fn framing(terrain: &Heightmap, fov: f64, size: UVec2) -> Self {
        let (sin, cos) = FRAMING_PITCH.to_radians().sin_cos();
        let centre = terrain.bounds().centre();
        let mut frustum = Frustum::new(centre, DVec3::new(0.0, -sin, -cos), fov, size);
        frustum.tangents *= FRAMING_FILL;

        let feet =
            grid::CORNERS.map(|corner| terrain.position(corner * terrain.last()).with_y(block_base(terrain).into()));
        let points: Vec<_> = (terrain.probes().into_iter())
            .map(|probe| (probe.sample.as_dvec2() * terrain.cell()).extend(probe.height.into()).xzy())
            .chain(feet)
            .map(|point| point - centre)
            .collect();

        // Slide each side of the frustum outward until it touches the terrain. Opposite sides then meet in a line, and
        // the eye lies as far back as the further of the two lines.
        let touching = |frustum: &Frustum| {
            let [left, right, bottom, top] = frustum
                .side_normals()
                .map(|normal| points.iter().map(|point| normal.dot(*point)).fold(f64::INFINITY, f64::min));
            (
                DVec2::new(left - right, bottom - top) / 2.0,
                DVec2::new(-left - right, -bottom - top) / (2.0 * frustum.tangents),
            )
        };
        let back = touching(&frustum).1.max_element();
        // Narrowing the other pair until it meets there too centres the terrain between them.
        for _ in 0..30 {
            frustum.tangents *= touching(&frustum).1.max(DVec2::splat(back / 2.0)) / back;
        }
        let (middle, _) = touching(&frustum);
        let eye = centre + frustum.right * middle.x + frustum.up * middle.y - frustum.forward * back;

        // The target is what orbiting and zooming turn about, so it lies on the ground.
        let (steps, reach) = (2000, back + terrain.bounds().max.distance(centre));
        let mut ahead = (1..=steps).map(|step| eye + frustum.forward * reach * f64::from(step) / f64::from(steps));
        let target = ahead.find(|point| {
            point.y <= terrain.span().high.into()
                && terrain.ground_under(*point).is_some_and(|ground| point.y <= ground)
        });
        Self { eye, target: target.unwrap_or(eye + frustum.forward * back), fov }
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
            let feet = grid::CORNERS
                .map(|corner| terrain.position(corner * terrain.last()).with_y(block_base(&terrain).into()));
            let seen = grid::points(size)
                .map(|sample| terrain.position(sample))
                .chain(feet)
                .map(|point| frustum.to_view(point));
            let seen = seen.map(|at| at.xy() / frustum.tangents / at.z.max(0.0));
            let (least, most) = seen.fold((DVec2::MAX, DVec2::MIN), |(least, most), at| (least.min(at), most.max(at)));
            assert!(
                (most.max_element() - FRAMING_FILL).abs() < 1e-3 && (least + most).length() < 0.02,
                "{least} {most}"
            );
        }
    }
}
