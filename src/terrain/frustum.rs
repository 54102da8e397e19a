//! What a camera sees, and how large an error in height looks from there.

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use super::ray::Ray;
use super::span::Span;

/// A box along the axes, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// Its lower north-west corner.
    pub min: DVec3,
    /// Its upper south-east corner.
    pub max: DVec3,
}

impl Aabb {
    /// The box over a rectangle of ground.
    pub fn over(north_west: DVec2, south_east: DVec2, span: Span) -> Self {
        Self {
            min: DVec3::new(north_west.x, span.low.into(), north_west.y),
            max: DVec3::new(south_east.x, span.high.into(), south_east.y),
        }
    }

    /// Its middle.
    pub fn centre(&self) -> DVec3 {
        self.min.midpoint(self.max)
    }

    /// The greatest value of `direction · (point - from)` over its points.
    fn reach(&self, from: DVec3, direction: DVec3) -> f64 {
        (direction * (self.min - from)).max(direction * (self.max - from)).element_sum()
    }
}

/// The pyramid that a camera with no roll sees. It has no far plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    /// Its apex.
    pub eye: DVec3,
    /// The unit vector toward the picture's right.
    pub right: DVec3,
    /// The unit vector toward the picture's top.
    pub up: DVec3,
    /// The unit vector through the picture's middle.
    pub forward: DVec3,
    /// The tangents of half the horizontal and half the vertical angle of view.
    pub tangents: DVec2,
    /// The focal length, in pixels.
    pub focal: f64,
}

impl Frustum {
    /// Looks from `eye` along `direction`, which is not zero, with a vertical angle of view of `fov` degrees.
    pub fn new(eye: DVec3, direction: DVec3, fov: f64, picture: UVec2) -> Self {
        let forward = direction.normalize();
        // Straight down, any right is as good as another; east puts north at the top.
        let right = forward.cross(DVec3::Y).normalize_or(DVec3::X);
        let focal = f64::from(picture.y) / 2.0 / (fov.to_radians() / 2.0).tan();
        Self { eye, right, up: right.cross(forward), forward, tangents: picture.as_dvec2() / 2.0 / focal, focal }
    }

    /// A point's distance to the right of, above and in front of the eye.
    pub fn to_view(&self, point: DVec3) -> DVec3 {
        DVec3::from([self.right, self.up, self.forward].map(|axis| axis.dot(point - self.eye)))
    }

    /// The ray through a point of the picture, given in pixels from its top-left corner. Its t is the view depth.
    pub fn ray(&self, point: DVec2) -> Ray {
        let from_middle = point / self.focal - self.tangents;
        Ray { origin: self.eye, direction: self.forward + self.right * from_middle.x - self.up * from_middle.y }
    }

    /// The way back: where in the picture a point lies, unless it is behind the eye.
    pub fn project(&self, point: DVec3) -> Option<DVec2> {
        let seen = self.to_view(point);
        (seen.z > 0.0).then(|| (DVec2::new(seen.x, -seen.y) / seen.z + self.tangents) * self.focal)
    }

    /// The inward normals of its four sides, which all pass through the eye. They are not of unit length.
    pub fn side_normals(&self) -> [DVec3; 4] {
        let (across, upward) = (self.forward * self.tangents.x, self.forward * self.tangents.y);
        [across + self.right, across - self.right, upward + self.up, upward - self.up]
    }

    /// False only if the box is wholly out of sight.
    pub fn may_see(&self, bounds: &Aabb) -> bool {
        self.side_normals().iter().all(|&normal| bounds.reach(self.eye, normal) >= 0.0)
    }

    /// At most the least depth of a box's points that are in sight.
    pub fn least_depth(&self, bounds: &Aabb) -> f64 {
        self.least_depth_within(0.0, bounds)
    }

    /// The most pixels that can lie between two points of a box, of which one is in sight and one is at most
    /// `metres` above the other. `docs/level-of-detail.md` derives it.
    pub fn pixels_spanned(&self, metres: f64, bounds: &Aabb) -> f64 {
        if metres == 0.0 {
            return 0.0;
        }
        let (sin_pitch, cos_pitch) = (self.forward.y, self.up.y);
        // Perspective stretches a vertical line by where in the picture it stands.
        let (first, last) = self.covered_by(bounds);
        let across = first.x.abs().max(last.x.abs()) * sin_pitch;
        let upward = (cos_pitch - first.y * sin_pitch).abs().max((cos_pitch - last.y * sin_pitch).abs());
        self.focal * DVec2::new(across, upward).length() * metres
            / self.least_depth_within(metres * sin_pitch.abs(), bounds)
    }

    /// The lower left and upper right of a part of the picture that holds all of a box that is in sight, as tangents.
    fn covered_by(&self, bounds: &Aabb) -> (DVec2, DVec2) {
        let (centre, half) = (self.to_view(bounds.centre()), (bounds.max - bounds.min) / 2.0);
        let reach = DVec3::from([self.right, self.up, self.forward].map(|axis| axis.abs().dot(half)));
        let (low, high) = (centre - reach, centre + reach);
        if low.z <= 0.0 {
            return (-self.tangents, self.tangents);
        }
        let (near, far) = (low.z.recip(), high.z.recip());
        let (first, last) = ((low.xy() * near).min(low.xy() * far), (high.xy() * near).max(high.xy() * far));
        (first.clamp(-self.tangents, self.tangents), last.clamp(-self.tangents, self.tangents))
    }

    /// The same for those of its points that are at most `nearer` metres of depth from one in sight.
    fn least_depth_within(&self, nearer: f64, bounds: &Aabb) -> f64 {
        let least_depth = -bounds.reach(self.eye, -self.forward);
        // A box may reach beside or behind the eye, but its points in sight lie in the cone through the corners.
        let distance = self.eye.clamp(bounds.min, bounds.max).distance(self.eye);
        let least_depth_in_sight = distance / self.tangents.extend(1.0).length() - nearer;
        least_depth.max(least_depth_in_sight).max(0.0)
    }
}
