//! Whole pictures of the built-in scene, held pixel by pixel against those in `tests/golden`, which are lavapipe's.
//!
//! After a change that is meant to show, `OREUM_TEST_BLESS=1` writes new ones, and their small copies in `assets/check`.
//! Look at them before you commit them.

use std::path::Path;

use oreum::check::pictures::{SHOTS, SIZE, Shot, block_means};

use crate::common::program::{Folder, Run};
use crate::harness::on_device;

#[test]
fn the_built_in_scene_looks_as_it_did() {
    let (is_lavapipe, filter) = on_device(|device| {
        let filter = if device.adapter().workarounds.anisotropy_in_shader { "shader" } else { "sampler" };
        (device.adapter().driver.starts_with("llvmpipe"), filter)
    });
    let folder = Folder::new();
    for Shot { name: shot, quality, anisotropy, view, reference } in SHOTS {
        let mut flags = format!("--size {}x{} --quality {quality:?}", SIZE.x, SIZE.y).to_lowercase();
        flags.extend(anisotropy.map(|samples| format!(" --anisotropy {samples}")));
        if let Some((sun, eye, target)) = view {
            flags += &format!(" --sun {sun} --eye {eye} --target {target}").replace(", ", ",").replace(['[', ']'], "");
        }
        let name = if shot == "high" { format!("high-{filter}-anisotropy") } else { shot.into() };
        let mut command = folder.command(&format!("render -o out.png --validate {flags}"));
        // Otherwise lavapipe filters bytes in fixed point, which each of its versions rounds in its own way.
        Run::of(command.env("GALLIVM_PERF", "no_aos_sampling")).succeeds();
        let golden = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/golden/{name}.png"));
        if std::env::var_os("OREUM_TEST_BLESS").is_some() {
            std::fs::write(&golden, folder.read("out.png")).unwrap();
        }
        // `oreum check` has a small copy of each. For anisotropy that is the sampler's, which GPUs use.
        if name != "high-shader-anisotropy" {
            let small = block_means(&image::open(&golden).unwrap().into_rgb8());
            if std::env::var_os("OREUM_TEST_BLESS").is_some() {
                small.save(format!("{}/assets/check/{shot}.png", env!("CARGO_MANIFEST_DIR"))).unwrap();
            } else {
                assert!(small == image::load_from_memory(reference).unwrap().into_rgb8(), "{name}");
            }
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
