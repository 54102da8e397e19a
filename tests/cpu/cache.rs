//! The cache of tiles: reused only while it is right, and kept within its limit.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::SystemTime;

use oreum::glam::{DVec2, UVec2};
use oreum::terrain::Heightmap;
use serde_json::Value;

use crate::common::program::{Folder, Run};
use crate::common::terrains::LONG;

const PICK: &str = "pick --json --pixel 50,50 --size 101x101 --eye 80000,900,4 --target 80000,0,4";
const RAW: &str = "--raw-size 90000x9";

fn write_plain(folder: &Folder, name: &str, height: f32) {
    folder.write_r32(name, &Heightmap::from_fn(LONG, DVec2::ONE, |_| height).unwrap());
}

fn height(run: Run) -> f64 {
    (run.json()[0]["position"][1].as_f64().unwrap() * 100.0).round() / 100.0
}

fn pick(folder: &Folder, arguments: &str) -> f64 {
    height(folder.run(&format!("{PICK} {arguments} {RAW}")))
}

fn sources(folder: &Folder, flags: &str) -> Vec<String> {
    let listing = folder.run(&format!("cache --json {flags}")).json();
    let name =
        |entry: &Value| entry["source"].as_str().unwrap().rsplit('/').next().unwrap().replace(&format!(" {RAW}"), "");
    listing["entries"].as_array().unwrap().iter().map(name).collect()
}

/// Of the one entry.
fn tiles(folder: &Folder) -> PathBuf {
    folder.path("cache/tiles").read_dir().unwrap().next().unwrap().unwrap().path().join("tiles")
}

fn built(folder: &Folder) -> SystemTime {
    tiles(folder).metadata().unwrap().modified().unwrap()
}

#[test]
fn tiles_are_reused_until_the_source_or_a_flag_changes() {
    let folder = Folder::new();
    write_plain(&folder, "a.r32", 20.0);
    let first = folder.run(&format!("{PICK} a.r32 {RAW}")).succeeds();
    let (time, again) = (built(&folder), folder.run(&format!("{PICK} ./a.r32 {RAW}")).succeeds());
    assert!(first.stderr.contains("cells are 1 m") && (&first.stdout, &first.stderr) == (&again.stdout, &again.stderr));
    assert!(built(&folder) == time && sources(&folder, "") == ["a.r32"]);

    // As `cp -p` leaves it: the same length and the same time.
    let modified = folder.path("a.r32").metadata().unwrap().modified().unwrap();
    write_plain(&folder, "a.r32", 30.0);
    std::fs::File::options().write(true).open(folder.path("a.r32")).unwrap().set_modified(modified).unwrap();
    assert_eq!((pick(&folder, "a.r32"), sources(&folder, "").len()), (30.0, 1));
    assert_eq!([pick(&folder, "a.r32 --exaggeration 2"), pick(&folder, "a.r32 --height-offset 1")], [60.0, 31.0]);
    assert_eq!(sources(&folder, ""), ["a.r32 --height-offset 1", "a.r32 --exaggeration 2", "a.r32"]);
    std::fs::remove_file(folder.path("a.r32")).unwrap();
    folder.run(&format!("{PICK} a.r32 {RAW}")).fails(1, &["no such file"]);
}

#[test]
fn every_format_that_is_read_in_parts_streams_and_a_sidecar_counts_as_source() {
    let folder = Folder::new();
    let value = |at: UVec2| (100 + at.x / 1000 + 10 * at.y) as u16;
    let picture = image::ImageBuffer::from_fn(LONG.x, LONG.y, |x, y| image::Luma([value(UVec2::new(x, y))]));
    picture.save(folder.path("a.png")).unwrap();
    picture.save(folder.path("a.pgm")).unwrap();
    let mut tiff = tiff::encoder::TiffEncoder::new(std::fs::File::create(folder.path("a.tif")).unwrap()).unwrap();
    tiff.write_image::<tiff::encoder::colortype::Gray16>(LONG.x, LONG.y, &picture).unwrap();
    folder.write(
        "a.asc",
        picture.iter().fold("ncols 90000 nrows 9 cellsize 1\n".to_owned(), |text, value| text + &format!("{value} ")),
    );
    let pick = |name: &str| {
        height(folder.run(&format!("{PICK} --height-scale 1 --eye 80500,900,1 --target 80500,0,1 {name}")))
    };
    assert_eq!(["a.png", "a.pgm", "a.tif", "a.asc"].map(pick), [190.0; 4]);
    assert_eq!(sources(&folder, "").len(), 4);
    // Its rows now run northward.
    folder.write("a.tfw", "1 0 0 1 500000 4000000");
    assert_eq!(pick("a.tif"), 250.0);
    assert_eq!(folder.run("info a.tif --json --at 80500,1").json()["samples"][0]["height"], 250.0);
}

#[test]
fn a_cut_off_or_damaged_file_is_built_again() {
    let folder = Folder::new();
    write_plain(&folder, "a.r32", 20.0);
    pick(&folder, "a.r32");
    let sound = std::fs::read(tiles(&folder)).unwrap();
    let (length, mut in_records, mut in_head) = (sound.len(), sound.clone(), sound.clone());
    in_records[..length * 3 / 4].iter_mut().skip(2).step_by(100).for_each(|byte| *byte ^= 64);
    in_head[length - 100] ^= 1;
    for damaged in [&sound[..0], &sound[..length / 2], &sound[..length - 1], &in_records, &in_head, &vec![255; length]]
    {
        std::fs::write(tiles(&folder), damaged).unwrap();
        assert_eq!(pick(&folder, "a.r32"), 20.0);
        assert!(std::fs::read(tiles(&folder)).unwrap() != damaged);
    }
}

#[test]
fn programs_that_build_at_once_all_get_the_right_tiles() {
    let folder = Folder::new();
    write_plain(&folder, "a.r32", 20.0);
    let start = |_| {
        folder.command(&format!("{PICK} a.r32 {RAW}")).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
    };
    let programs = [0; 3].map(start);
    folder.run("cache --clear").succeeds();
    for program in programs {
        let output = program.wait_with_output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        assert_eq!(height(Run { status: output.status.code(), stdout, stderr: String::new() }), 20.0);
    }
    assert!(sources(&folder, "").len() <= 1);
}

#[test]
fn a_full_disk_or_a_kill_leaves_nothing_that_is_taken_for_tiles() {
    let folder = Folder::new();
    write_plain(&folder, "a.r32", 20.0);
    // A limit on a file's size kills the program or, with that signal ignored, fails its write.
    let limited = |blocks: u32, trap: &str| {
        let script = format!("{trap} ulimit -f {blocks}; exec \"$0\" {PICK} a.r32 {RAW}");
        let mut command = Command::new("sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_oreum")]).current_dir(folder.path(""));
        Run::of(command.env("OREUM_CACHE", folder.path("cache")))
    };
    for blocks in [100, 14_000] {
        limited(blocks, "trap '' XFSZ;").fails(1, &["no room for the tiles", "OREUM_CACHE"]);
        assert!(sources(&folder, "").is_empty());
    }
    assert_eq!(limited(14_000, "").status, None);
    assert!(folder.run("cache").stdout.contains("unfinished"));
    assert_eq!(pick(&folder, "a.r32"), 20.0);

    folder.write("in-the-way", "");
    Run::of(folder.command(&format!("{PICK} a.r32 {RAW}")).env("OREUM_CACHE", "in-the-way"))
        .fails(1, &["cannot write tiles", "OREUM_CACHE"]);
}

#[test]
fn the_least_recently_used_go_at_the_limit_and_clearing_takes_only_tiles() {
    let folder = Folder::new();
    folder.write("small.r8", [0, 1, 2, 3]);
    folder.run(&format!("{PICK} small.r8")).succeeds();
    assert!(sources(&folder, "").is_empty() && !folder.path("cache").exists());

    ["a.r32", "b.r32", "c.r32"].into_iter().for_each(|name| write_plain(&folder, name, 20.0));
    pick(&folder, "a.r32");
    let mebibytes = folder.run("cache --json").json()["bytes"].as_u64().unwrap() >> 20;
    sources(&folder, &format!("--limit {}", 2 * mebibytes + 4));
    ["b.r32", "a.r32", "c.r32"].into_iter().for_each(|name| _ = pick(&folder, name));
    assert_eq!(sources(&folder, ""), ["c.r32", "a.r32"]);
    assert_eq!(sources(&folder, &format!("--limit {}", mebibytes + 2)), ["c.r32"]);

    write_plain(&folder, "b.r32", 20.0);
    folder.run(&format!("{PICK} b.r32 {RAW} --exaggeration 1e12")).fails(1, &["heights beyond"]);
    assert_eq!(sources(&folder, ""), ["c.r32"]);

    folder.write("cache/tiles/mine/lock", "not Oreum's");
    assert!(sources(&folder, "--clear").is_empty() && folder.path("cache/tiles/mine/lock").exists());
}
