//! The quality for a device, where the user names none. `docs/light.md` has the reasons for these limits.

use glam::UVec2;

use crate::gpu::{Device, vk};
use crate::scene::Quality;

/// 3840×2400: a 4K screen of either shape.
const MOST_PIXELS_AT_HIGH: u64 = 3840 * 2400;
/// 2560×1664: the screen of a small laptop with a high pixel density.
const MOST_PIXELS_AT_MEDIUM: u64 = 2560 * 1664;

/// For a single picture, whose frame time nobody feels on a GPU.
pub fn usual_quality(device: &Device) -> Quality {
    if device.adapter().is_software() { Quality::Medium } else { Quality::High }
}

/// For a window of so many physical pixels, which must keep up with the mouse.
pub fn interactive_quality(kind: vk::PhysicalDeviceType, size: UVec2) -> Quality {
    match (kind == vk::PhysicalDeviceType::DISCRETE_GPU, size.as_u64vec2().element_product()) {
        (true, ..=MOST_PIXELS_AT_HIGH) => Quality::High,
        (true, _) | (false, ..=MOST_PIXELS_AT_MEDIUM) => Quality::Medium,
        (false, _) => Quality::Low,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use Quality::{High, Low, Medium};

    #[test]
    fn only_a_discrete_gpu_gets_high_and_more_pixels_get_less() {
        let on = |kind| {
            [[1280, 720], [2560, 1440], [3840, 2160], [5120, 2880]].map(|size| interactive_quality(kind, size.into()))
        };
        assert_eq!(on(vk::PhysicalDeviceType::DISCRETE_GPU), [High, High, High, Medium]);
        assert_eq!(on(vk::PhysicalDeviceType::INTEGRATED_GPU), [Medium, Medium, Low, Low]);
    }
}
