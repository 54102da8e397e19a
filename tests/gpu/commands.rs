//! The commands that need a device, as a script would use them.

use image::{ImageBuffer, Luma};

use crate::common::program::{Folder, Run};

#[test]
fn render_writes_a_picture_its_depth_and_its_stats() {
    let folder = Folder::new();
    let plateau = |x, y| Luma([if x < 10 && y < 10 { 1000_u16 } else { 0 }]);
    ImageBuffer::from_fn(41, 21, plateau).save(folder.path("in.png")).unwrap();
    folder.write("out.png", "an older picture");
    let flags = "--cell-size 2,4 --height-scale 0.01 --height-offset -5 --eye 40,995,40 --target 40,-5,40 --fov 5.7248";
    let run = folder.run(&format!(
        "render in.png -o out.png --depth d.r32 --stats s.json --size 120x100 --shading flat --path list --validate {flags}"
    ));
    assert_eq!(run.succeeds().stdout, "");

    assert_eq!(image::image_dimensions(folder.path("out.png")).unwrap(), (120, 100));
    let depths: Vec<_> =
        folder.read("d.r32").as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes).round()).collect();
    assert_eq!(depths.len(), 120 * 100);
    let at = |x: usize, y: usize| depths[y * 120 + x];
    assert_eq!([at(25, 15), at(95, 15), at(25, 85), at(15, 50)], [990.0, 1000.0, 1000.0, f32::INFINITY]);
    let stats: serde_json::Value = serde_json::from_slice(&folder.read("s.json")).unwrap();
    let expected = serde_json::json!({"path": "list", "device": stats["device"].as_str().unwrap(), "triangles": 1600, "draws": 1, "pixel_error": 0.0, "pages": null});
    assert_eq!(stats, expected);
    assert_eq!(folder.names(), ["d.r32", "in.png", "out.png", "s.json"]);
}

#[test]
fn the_built_in_scene_needs_no_file() {
    let folder = Folder::new();
    let stats = folder.run("render -o out.png --size 320x180 --validate --stats /dev/stdout").json();
    assert!(stats["path"] == "instanced" && (0.5..=2.0).contains(&stats["pixel_error"].as_f64().unwrap()));
    let picture = image::open(folder.path("out.png")).unwrap().into_rgb8();
    assert!(picture.pixels().filter(|pixel| pixel[1] > pixel[2].max(pixel[0])).count() > 2000, "there is no grass");
}

#[test]
fn devices_and_paths_are_listed_and_can_be_chosen() {
    let folder = Folder::new();
    let devices = folder.run("devices --json").json();
    let device = devices.as_array().unwrap().iter().find(|device| device["default"] == true).unwrap();
    let name = device["name"].as_str().unwrap();
    assert!(folder.run("devices").succeeds().stdout.contains(name));
    for wanted in [device["index"].to_string(), name[..5].trim().to_uppercase()] {
        let stats = folder
            .run(&format!("render --grid 2x2 -o out.png --size 8x8 --validate --stats /dev/stdout --device {wanted}"));
        assert_eq!(stats.json()["device"], name);
    }
    folder.run("render --grid 2x2 -o out.png --device voodoo").fails(1, &["voodoo", name]);

    let paths = folder.run("paths --json").json();
    let instanced = paths.as_array().unwrap().iter().find(|path| path["name"] == "instanced").unwrap();
    assert!(instanced["surface"] == "lod" && instanced["supported"] == true && instanced["reason"].is_null());
}

#[test]
fn a_failed_run_leaves_the_old_picture_whole() {
    let folder = Folder::new();
    folder.write("out.png", "an older picture");
    folder.run("render --grid 2x2 -o out.png --size 100000x10 --validate").fails(1, &["100000x10", "limit"]);
    if cfg!(target_os = "linux") {
        folder
            .run("render --grid 2x2 -o out.png --size 64x64 --validate --depth /dev/full")
            .fails(1, &["/dev/full", "space"]);
    }
    assert_eq!((folder.names(), folder.read("out.png")), (vec!["out.png".to_owned()], b"an older picture".to_vec()));
}

#[test]
fn values_that_the_device_lacks_are_named() {
    let folder = Folder::new();
    folder.run("render --grid 2x2 -o out.png --size 8x8 --validate --msaa 64").fails(1, &["64x MSAA", "4"]);
    folder
        .run("render --grid 2x2 -o out.png --size 8x8 --validate --anisotropy 64")
        .fails(1, &["anisotropy of 64", "limit"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_finished_run_outlasts_an_output_that_cannot_be_written() {
    let folder = Folder::new();
    let bench = "bench --grid 4x4 --size 16x16 --paths instanced --rounds 1 --frames 1 --validate";
    let into_a_full_disk = |arguments: &str| {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        Run::of(folder.command(arguments).env("TMPDIR", folder.path("")).stdout(full))
    };
    into_a_full_disk(&format!("{bench} --json r.json")).fails(1, &["standard output", "the result is in r.json"]);
    into_a_full_disk(&format!("{bench} --json - --csv r.csv")).fails(1, &["kept in", "oreum-kept.json"]);
    into_a_full_disk("render --grid 2x2 --size 8x8 -o out.png --trace --validate").fails(1, &["standard output"]);
    folder.run("compare r.json oreum-kept.json").succeeds();
    assert_eq!(folder.names(), ["oreum-kept.json", "out.png", "r.csv", "r.json"]);
}

/// `tests/saved` holds what released versions wrote.
#[test]
fn a_save_of_version_1_draws_the_same_picture_after_it_is_saved_as_version_2() {
    let folder = Folder::new();
    for name in ["scene-v1", "fitted-v1"] {
        let old = format!("{}/tests/saved/{name}.toml", env!("CARGO_MANIFEST_DIR"));
        Run::of(folder.command("export -o new.toml --force").arg(&old)).succeeds();
        assert!(folder.read("new.toml").starts_with(b"version = 2"));
        Run::of(folder.command("render -o old.png --validate").arg(&old)).succeeds();
        folder.run("render new.toml -o new.png --validate").succeeds();
        assert!(folder.read("old.png") == folder.read("new.png"), "{name}");
    }
}
