//! Whole pictures of the built-in scene, held pixel by pixel against those in `tests/golden`, which are lavapipe's.
//!
//! After a change that is meant to show, `OREUM_TEST_BLESS=1` writes new ones. Look at them before you commit them.

use std::path::Path;

use crate::common::program::{Folder, Run};
use crate::harness::on_device;

#[test]
fn the_built_in_scene_looks_as_it_did() {
    let (is_lavapipe, filter) = on_device(|device| {
        let filter = if device.adapter().workarounds.anisotropy_in_shader { "shader" } else { "sampler" };
        (device.adapter().driver.starts_with("llvmpipe"), filter)
    });
    let folder = Folder::new();
    for (name, flags) in [
        ("low", "--quality low"),
        ("medium", "--quality medium"),
        ("block-at-dusk", "--quality medium --sun 280,5 --eye 22000,9000,26000 --target 8192,-900,8192"),
        ("high-cliff", "--quality high --anisotropy 1 --sun 160,35 --eye 8500,1100,7400 --target 7500,1400,5900"),
        (&format!("high-{filter}-anisotropy"), "--quality high"),
    ] {
        let mut command = folder.command(&format!("render -o out.png --size 512x288 --validate {flags}"));
        // Otherwise lavapipe filters bytes in fixed point, which each of its versions rounds in its own way.
        Run::of(command.env("GALLIVM_PERF", "no_aos_sampling")).succeeds();
        let golden = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/golden/{name}.png"));
        if std::env::var_os("OREUM_TEST_BLESS").is_some() {
            std::fs::write(&golden, folder.read("out.png")).unwrap();
        }
        // In steps of sRGB, and in pixels. Other drivers filter and round differently, and a pixel on an outline can
        // fall on either side. Vulkan leaves the anisotropic filter to the driver altogether.
        let (tolerance, allowed) = match (is_lavapipe, name.ends_with("anisotropy")) {
            (true, _) => (2, 0),
            (false, false) => (10, 48),
            (false, true) => (24, 1500),
        };
        let [found, expected] = [folder.path("out.png"), golden].map(|path| image::open(path).unwrap().into_rgb8());
        let pixels = found.pixels().zip(expected.pixels());
        let strays = pixels.filter(|(a, b)| (0..3).any(|i| a[i].abs_diff(b[i]) > tolerance)).count();
        assert!(found.dimensions() == expected.dimensions() && strays <= allowed, "{name}: {strays} pixels differ");
    }
}
