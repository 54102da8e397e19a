//! Driver faults, and what Oreum does about each.
//!
//! Two more faults of lavapipe 22 are avoided on every driver, since that costs nothing. A fourth uniform block in one
//! pipeline can crash it, so there are three. It reads 0 from storage buffers in helper invocations, which spoils
//! derivatives, so the residency table is an image.

use ash::vk;

/// The faults that a device's driver is known to have. The default is a driver with none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Workarounds {
    /// lavapipe 22.3 and 26.2 silently corrupt a draw that tessellates about 65,536 vertices or more. Draws are split at this count.
    pub max_tessellated_vertices: Option<u32>,
    /// The anisotropic filter of lavapipe before 25 ignores explicit gradients, and can take hours where neighbouring
    /// pixels read different layers. Samplers then take one sample, and shaders take the rest.
    pub anisotropy_in_shader: bool,
}

impl Workarounds {
    pub(in crate::gpu) fn of(driver: vk::DriverId, version: u32) -> Self {
        let is_lavapipe = driver == vk::DriverId::MESA_LLVMPIPE;
        Self {
            max_tessellated_vertices: is_lavapipe.then_some(60_000),
            anisotropy_in_shader: is_lavapipe && vk::api_version_major(version) < 25,
        }
    }
}
