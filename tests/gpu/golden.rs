//! Whole pictures of the built-in scene, held pixel by pixel against those in `tests/golden`.
//!
//! After a change that is meant to show, `OREUM_TEST_BLESS=1` writes new ones. Look at them before you commit them.

use std::path::Path;

use crate::common::program::{Folder, Run};

/// In steps of sRGB. Drivers filter and round a little differently.
const TOLERANCE: u8 = 10;
/// Pixels on an outline can fall on either side of it. A crack or a missing patch is more than this.
const STRAY_PIXELS: usize = 12;

#[test]
fn the_built_in_scene_looks_as_it_did() {
    let folder = Folder::new();
    for (name, flags) in [
        ("low", "--quality low"),
        ("medium", "--quality medium"),
        ("block-at-dusk", "--quality medium --sun 280,5 --eye 22000,9000,26000 --target 8192,-900,8192"),
        // Anisotropic filters differ too much between drivers.
        ("high-cliff", "--quality high --anisotropy 1 --sun 160,35 --eye 8500,1100,7400 --target 7500,1400,5900"),
    ] {
        let mut command = folder.command(&format!("render -o out.png --size 256x144 --validate {flags}"));
        // Otherwise lavapipe filters bytes in fixed point, which each of its versions rounds in its own way.
        Run::of(command.env("GALLIVM_PERF", "no_aos_sampling")).succeeds();
        let golden = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/golden/{name}.png"));
        if std::env::var_os("OREUM_TEST_BLESS").is_some() {
            std::fs::write(&golden, folder.read("out.png")).unwrap();
        }
        let [found, expected] = [folder.path("out.png"), golden].map(|path| image::open(path).unwrap().into_rgb8());
        let strays = found
            .pixels()
            .zip(expected.pixels())
            .filter(|(a, b)| (0..3).any(|i| a[i].abs_diff(b[i]) > TOLERANCE))
            .count();
        assert!(
            found.dimensions() == expected.dimensions() && strays <= STRAY_PIXELS,
            "{name}: {strays} pixels differ"
        );
    }
}
