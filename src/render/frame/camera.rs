//! A frame's camera, as a frustum for the CPU and a matrix for the GPU. It is the scene's own, or a host program's.

use anyhow::{Result, ensure};
use glam::dcamera::rh::{proj::vulkan::perspective_infinite_reverse, view::look_to_mat4};
use glam::{DMat4, DVec2, DVec3};

use super::near_plane::near_plane;
use crate::scene::View;
use crate::terrain::{Frustum, Heightmap};

/// A host program's camera, in the [terrain's coordinates](crate::terrain).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HostCamera {
    /// From metres on the terrain to view space. It may roll.
    pub view: DMat4,
    /// A perspective projection to Vulkan's clip space: Y down, and depth from 0 to 1 or, reversed, from 1 to 0. It may
    /// be off-centre, and its far plane may be infinite.
    pub projection: DMat4,
}

pub(crate) struct FrameCamera {
    pub frustum: Frustum,
    /// What triangles are chosen for: the same frustum, unless culling is frozen.
    pub culling: Frustum,
    /// For points relative to the eye.
    pub view_projection: DMat4,
    /// The depth buffer holds `depth_offset + depth_scale / metres`.
    pub depth_offset: f64,
    pub depth_scale: f64,
}

impl FrameCamera {
    /// A scene's own camera, with reversed Z and no far plane.
    pub fn of(terrain: &Heightmap, view: &View) -> Self {
        let (frustum, near) = (view.camera.frustum(view.size), near_plane(terrain, view));
        let aspect = frustum.tangents.x / frustum.tangents.y;
        let projection = perspective_infinite_reverse(view.camera.fov.to_radians(), aspect, near);
        let view_projection = projection * look_to_mat4(DVec3::ZERO, frustum.forward, frustum.up);
        let culling = view.frozen.map_or(frustum, |camera| camera.frustum(view.size));
        Self { frustum, culling, view_projection, depth_offset: 0.0, depth_scale: near }
    }

    /// Takes a host's matrices apart. The rows of their product are the axes of the picture and of depth.
    pub fn of_host(host: &HostCamera, view: &View) -> Result<Self> {
        let eye = host.view.inverse().w_axis.truncate();
        let unscaled = host.projection * host.view * DMat4::from_translation(eye);
        // So that the clip coordinate w is the depth in metres.
        let view_projection = unscaled / unscaled.row(3).truncate().length();
        let [x, y, z, forward] = [0, 1, 2, 3].map(|row| view_projection.row(row).truncate());
        let (rightward, upward) = (x.reject_from(forward), -y.reject_from(forward));
        let (right, up, tangents) =
            (rightward.normalize(), upward.normalize(), 1.0 / DVec2::new(rightward.length(), upward.length()));
        let is_perspective = host.projection.w_axis.w == 0.0 && z.cross(forward).length() < 1e-4;
        ensure!(
            view_projection.is_finite() && is_perspective,
            "the camera needs a finite perspective projection, with no oblique near plane"
        );
        ensure!(
            forward.cross(up).abs_diff_eq(right, 1e-4),
            "the camera's picture is mirrored or sheared; its projection must be for Vulkan's clip space, where Y points down"
        );
        let (picture, shift) = (view.size.as_dvec2(), DVec2::new(-x.dot(forward), y.dot(forward)) * tangents);
        let frustum = Frustum {
            eye,
            right,
            up,
            forward,
            tangents,
            shift,
            picture,
            focal: (picture / 2.0 / tangents).max_element(),
        };
        let culling = view.frozen.map_or(frustum, |camera| camera.frustum(view.size));
        Ok(Self {
            frustum,
            culling,
            view_projection,
            depth_offset: z.dot(forward),
            depth_scale: view_projection.w_axis.z,
        })
    }

    /// Whether the near plane has the depth 1.
    pub fn has_reversed_z(&self) -> bool {
        self.depth_scale > 0.0
    }

    /// The near plane's distance, in metres.
    pub fn near(&self) -> f64 {
        self.depth_scale / (f64::from(self.has_reversed_z()) - self.depth_offset)
    }
}
