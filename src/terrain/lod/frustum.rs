//! What a camera sees, and how large an error in height looks from there.

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use crate::terrain::ray::Ray;
use crate::terrain::{Region, Span};

/// Pixels count downward, and view space upward.
const FLIP_Y: DVec2 = DVec2::new(1.0, -1.0);

/// A box along the axes, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// Its lower north-west corner.
    pub min: DVec3,
    /// Its upper south-east corner.
    pub max: DVec3,
}

impl Aabb {
    /// The box over some samples of a map with cells of this size.
    pub(crate) fn of_samples(Region { first, last }: Region, cell: DVec2, span: Span) -> Self {
        let corner = |sample: UVec2, height: f32| (sample.as_dvec2() * cell).extend(height.into()).xzy();
        Self { min: corner(first, span.low), max: corner(last, span.high) }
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

/// The pyramid that a camera sees. It has no far plane.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frustum {
    /// Its apex.
    pub eye: DVec3,
    /// The unit vector toward the picture's right.
    pub right: DVec3,
    /// The unit vector toward the picture's top.
    pub up: DVec3,
    /// The unit vector along which depth is measured.
    pub forward: DVec3,
    /// Half the picture's width and height, at a depth of 1 m.
    pub tangents: DVec2,
    /// Where the picture's middle is at that depth, rightward and upward. It is zero unless the frustum is off-centre.
    pub shift: DVec2,
    /// The picture's size, in pixels.
    pub picture: DVec2,
    /// The focal length, in pixels. If pixels are not square, it counts their shorter side.
    pub focal: f64,
}

impl Frustum {
    /// Looks from `eye` along `direction`, which is not zero, with a vertical angle of view of `fov` degrees.
    pub fn new(eye: DVec3, direction: DVec3, fov: f64, picture: UVec2) -> Self {
        let forward = direction.normalize();
        // Straight down, any right is as good as another; east puts north at the top.
        let right = forward.cross(DVec3::Y).normalize_or(DVec3::X);
        let focal = f64::from(picture.y) / 2.0 / (fov.to_radians() / 2.0).tan();
        let (up, picture) = (right.cross(forward), picture.as_dvec2());
        Self { eye, right, up, forward, tangents: picture / 2.0 / focal, shift: DVec2::ZERO, picture, focal }
    }

    /// A point's distance to the right of, above and in front of the eye.
    pub fn to_view(&self, point: DVec3) -> DVec3 {
        DVec3::from([self.right, self.up, self.forward].map(|axis| axis.dot(point - self.eye)))
    }

    /// The ray through a point of the picture, given in pixels from its top-left corner. Its t is the view depth.
    pub fn ray(&self, point: DVec2) -> Ray {
        let seen = self.shift + (2.0 * point / self.picture - 1.0) * self.tangents * FLIP_Y;
        Ray { origin: self.eye, direction: self.forward + self.right * seen.x + self.up * seen.y }
    }

    /// Where in the picture a point lies, unless it is behind the eye.
    pub fn project(&self, point: DVec3) -> Option<DVec2> {
        let seen = self.to_view(point);
        (seen.z > 0.0).then(|| ((seen.xy() / seen.z - self.shift) * FLIP_Y / self.tangents + 1.0) * self.picture / 2.0)
    }

    /// The inward normals of its four sides, which all pass through the eye. They are not of unit length.
    pub fn side_normals(&self) -> [DVec3; 4] {
        let (Self { right, up, forward, .. }, (first, last)) = (*self, self.corners());
        [right - forward * first.x, forward * last.x - right, up - forward * first.y, forward * last.y - up]
    }

    /// How far the picture's furthest corner is from the eye, at a depth of 1 m.
    pub fn corner_distance(&self) -> f64 {
        (self.shift.abs() + self.tangents).extend(1.0).length()
    }

    /// The picture's lower left and upper right, at a depth of 1 m.
    fn corners(&self) -> (DVec2, DVec2) {
        (self.shift - self.tangents, self.shift + self.tangents)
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
        let (vertical, sin_pitch) = (DVec2::new(self.right.y, self.up.y), self.forward.y);
        // Perspective stretches a vertical line by where in the picture it stands.
        let (first, last) = self.covered_by(bounds);
        let stretch = (vertical - first * sin_pitch).abs().max((vertical - last * sin_pitch).abs());
        self.focal * stretch.length() * metres / self.least_depth_within(metres * sin_pitch.abs(), bounds)
    }

    /// The lower left and upper right of a part of the picture that holds all of a box that is in sight, as tangents.
    fn covered_by(&self, bounds: &Aabb) -> (DVec2, DVec2) {
        let (centre, half) = (self.to_view(bounds.centre()), (bounds.max - bounds.min) / 2.0);
        let reach = DVec3::from([self.right, self.up, self.forward].map(|axis| axis.abs().dot(half)));
        let (low, high) = (centre - reach, centre + reach);
        if low.z <= 0.0 {
            return self.corners();
        }
        let (near, far) = (low.z.recip(), high.z.recip());
        let (first, last) = ((low.xy() * near).min(low.xy() * far), (high.xy() * near).max(high.xy() * far));
        let (least, most) = self.corners();
        (first.clamp(least, most), last.clamp(least, most))
    }

    /// At most the least depth of those points of a box that are at most `nearer` metres of depth from one in sight.
    fn least_depth_within(&self, nearer: f64, bounds: &Aabb) -> f64 {
        let least_depth = -bounds.reach(self.eye, -self.forward);
        // A box may reach beside or behind the eye, but its points in sight lie in the cone through the corners.
        let distance = self.eye.clamp(bounds.min, bounds.max).distance(self.eye);
        let least_depth_in_sight = distance / self.corner_distance() - nearer;
        least_depth.max(least_depth_in_sight).max(0.0)
    }
}
