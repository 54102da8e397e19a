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
    /// MoltenVK turns each `precise` operation into a call of a function that Metal must not optimise
    /// (`[[clang::optnone]]`, from SPIRV-Cross). Shaders then lose that qualifier. Patches still meet, because
    /// `gl_Position` is `invariant`, and the surface cache looks around for a page that it asked for with other rounding.
    pub no_precise: bool,
    /// MoltenVK before 1.4.2 shrinks the window's drawable to 1×1 if the `oldSwapchain` of a new one has presents
    /// outstanding. The old one is then destroyed first, and not named.
    pub no_old_swapchain: bool,
    /// RADV's null device (22.3 and 25.0) cannot draw, and crashes when it is asked for an image's size. Sizes are then
    /// estimated, with the blocks of 32×32 texels in which AMD's GPUs keep small images.
    pub is_null_device: bool,
}

impl Workarounds {
    pub(in crate::gpu) fn of(driver: vk::DriverId, version: u32, device_name: &str) -> Self {
        let is_lavapipe = driver == vk::DriverId::MESA_LLVMPIPE;
        let is_moltenvk = driver == vk::DriverId::MOLTENVK;
        Self {
            max_tessellated_vertices: is_lavapipe.then_some(60_000),
            anisotropy_in_shader: is_lavapipe && vk::api_version_major(version) < 25,
            no_precise: is_moltenvk,
            // MoltenVK counts its versions in decimal.
            no_old_swapchain: is_moltenvk && version < 10402,
            is_null_device: driver == vk::DriverId::MESA_RADV && device_name.starts_with("Null hardware"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_version_of_moltenvk_gets_its_own_and_other_drivers_none() {
        let [old, new] = [10401, 10402].map(|version| Workarounds::of(vk::DriverId::MOLTENVK, version, "Apple M1"));
        assert_eq!(old, Workarounds { no_old_swapchain: true, ..new });
        assert_eq!(new, Workarounds { no_precise: true, ..Default::default() });
        assert_eq!(Workarounds::of(vk::DriverId::NVIDIA_PROPRIETARY, 10401, "RTX"), Workarounds::default());
    }
}
