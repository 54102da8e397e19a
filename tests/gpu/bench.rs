//! The benchmark. Nothing here depends on how long anything takes.

use std::num::NonZeroU32;
use std::sync::LazyLock;
use std::sync::atomic::Ordering;

use anyhow::Result;
use oreum::bench::{BenchOptions, Motion, Status, compare_paths};
use oreum::glam::{DVec2, UVec2};
use oreum::render::Frame;
use oreum::render::paths::{self, BUILT_IN, DrawPath, Drawn, PathInfo, Setup, SurfaceKind};
use oreum::scene::{Scene, Shading};
use oreum::terrain::Frustum;
use serde_json::Value;

use crate::common::program::{Folder, Run};
use crate::common::terrains;
use crate::harness::{on_both_devices, on_device};

fn scene() -> Scene {
    let mut scene =
        Scene::new(terrains::hills(UVec2::new(200, 150), DVec2::ONE, 3), &Default::default(), &mut Vec::new()).unwrap();
    (scene.view.size, scene.view.drawing.shading) = (UVec2::new(320, 200), Shading::Flat);
    scene
}

fn brief() -> BenchOptions {
    BenchOptions { rounds: NonZeroU32::new(2), frames: NonZeroU32::new(2), ..Default::default() }
}

fn built_in(name: &str, setup: &mut Setup) -> Result<Box<dyn DrawPath>> {
    (paths::find(BUILT_IN, name)?.create)(setup)
}

/// Another path, with a change to each frame and to the pixel error.
struct Altered(Box<dyn DrawPath>, fn(&mut Frame), f64);

impl DrawPath for Altered {
    fn select(&mut self, frustum: &Frustum, pixel_error: f64) -> f64 {
        self.0.select(frustum, pixel_error * self.2)
    }

    fn record(&mut self, frame: &mut Frame) -> Result<Drawn> {
        self.1(frame);
        self.0.record(frame)
    }
}

#[test]
fn every_built_in_path_is_proved_or_gives_its_reason() {
    let [_, harsh] = on_both_devices(|device| {
        let report =
            compare_paths(device, &scene(), BUILT_IN, &BenchOptions { motion: Motion::Flyover, ..brief() }).unwrap();
        for (entry, path) in report.results.iter().zip(BUILT_IN) {
            assert_eq!(entry.reason, (path.support)(device.adapter()).err(), "{}", entry.path);
            let Some(proof) = &entry.proof else { continue };
            assert!(
                entry.samples.len() == 2 && entry.samples.iter().all(|round| round.len() == 2) && entry.rank.is_some()
            );
            assert!(
                entry.gpu_passes_ms.contains_key("terrain")
                    && entry.gpu_passes_ms.contains_key("cull") == (path.name == "gpu-cull")
            );
            assert_eq!(proof.deviation_px > 0.2, path.surface != SurfaceKind::Full, "{}: {proof:?}", path.name);
        }
        report
    });
    // The harsh device loses some timestamps. Those frames have no GPU time, where a lost one would give hours.
    let samples = || harsh.results.iter().flat_map(|entry| entry.samples.iter().flatten());
    assert!(samples().any(|sample| sample.gpu_passes_ms.is_empty()));
    assert!(samples().flat_map(|sample| sample.gpu_passes_ms.values()).all(|&milliseconds| milliseconds < 60e3));
    let unsupported = harsh.results.iter().filter(|entry| entry.status == Status::Unsupported).map(|entry| &entry.path);
    assert_eq!(unsupported.collect::<Vec<_>>(), ["indirect", "gpu-cull", "mesh", "tessellation"]);
}

#[test]
fn wrong_paths_are_caught_and_not_ranked() {
    let instanced = *paths::find(BUILT_IN, "instanced").unwrap();
    let skips_a_patch = |setup: &mut Setup| -> Result<Box<dyn DrawPath>> {
        Ok(Box::new(Altered(built_in("instanced", setup)?, |frame| frame.patches = &frame.patches[1..], 1.0)))
    };
    let paths = [
        instanced,
        PathInfo { name: "skips", create: skips_a_patch, ..instanced },
        PathInfo { name: "mislabelled", create: |setup| built_in("list", setup), ..instanced },
        // This one gets no patches, so it draws nothing.
        PathInfo { name: "blank", surface: SurfaceKind::Driver, ..instanced },
        PathInfo {
            name: "coarse",
            surface: SurfaceKind::Driver,
            create: |setup| Ok(Box::new(Altered(built_in("tessellation", setup)?, |_| {}, 50.0))),
            ..*paths::find(BUILT_IN, "tessellation").unwrap()
        },
    ];
    let report = on_device(|device| compare_paths(device, &scene(), &paths, &brief()).unwrap());
    assert_eq!(report.results[0].rank, Some(1));
    for (entry, cause) in report.results[1..].iter().zip(["pixels differ", "pixels differ", "see through", "strays"]) {
        let reason = entry.reason.as_ref().unwrap();
        assert!(
            entry.status == Status::Mismatch && reason.contains(cause) || reason.contains("lacks"),
            "{}: {reason}",
            entry.path
        );
        assert!(entry.rank.is_none() && entry.frame_ms.is_none());
    }
}

#[test]
fn a_stop_keeps_the_rounds_that_finished() {
    static OPTIONS: LazyLock<BenchOptions> =
        LazyLock::new(|| BenchOptions { rounds: NonZeroU32::new(100), motion: Motion::Orbit, ..brief() });
    // The fourth round starts 0.19 radians round the lap, and the proof is far beyond that.
    fn count(frame: &mut Frame) {
        let forward = frame.frustum.forward;
        if (0.18..0.5).contains(&forward.x.abs().atan2(-forward.z)) {
            OPTIONS.stop.store(true, Ordering::Relaxed);
        }
    }
    let create = |setup: &mut Setup| -> Result<Box<dyn DrawPath>> {
        Ok(Box::new(Altered(built_in("instanced", setup)?, count, 1.0)))
    };
    let paths = [PathInfo { create, ..*paths::find(BUILT_IN, "instanced").unwrap() }];
    let report = on_device(|device| compare_paths(device, &scene(), &paths, &OPTIONS).unwrap());
    assert!(report.interrupted && report.cases[0].rounds == 3 && report.results[0].samples.len() == 3);
}

#[test]
fn the_command_writes_every_output_and_names_stay_text() {
    let (folder, name) = (Folder::new(), "=1+<script>,\"é\".r32");
    let input = folder.write_r32(name, &terrains::hills(UVec2::splat(40), DVec2::ONE, 1));
    let flags = "--paths strip,direct --sweep patch-size=4,16 --rounds 3 --frames 2 --size 96x64 --vertex-memory host --validate";
    let table = Run::of(folder.command(&format!("bench --json r.json --csv r.csv --html r.html {flags}")).arg(input))
        .succeeds()
        .stdout;
    assert!(
        table.contains("patch-size 16: 3 rounds x 2 frames")
            && table.contains("Control: ")
            && table.contains("Validation is on"),
        "{table}"
    );

    let report: Value = serde_json::from_slice(&folder.read("r.json")).unwrap();
    let [strip, small, _, large] = &report["results"].as_array().unwrap()[..] else { panic!("{report}") };
    assert!(report["version"] == 1 && report["settings"]["input"] == name && strip["triangles"] == 2 * 39 * 39);
    assert!(
        small["draws"].as_u64() > large["draws"].as_u64() && strip["memory_bytes"] == 40 * 40 * 12 + (82 * 39 - 2) * 2
    );
    for time in ["frame_ms", "gpu_ms", "cpu_ms"].map(|key| &small[key]) {
        let [low, median, high] = [&time["ci95"][0], &time["median"], &time["ci95"][1]].map(|ms| ms.as_f64().unwrap());
        assert!(0.0 < low && low <= median && median <= high && time["p95"].as_f64() <= time["p99"].as_f64());
    }

    let rows: Vec<_> =
        csv::Reader::from_path(folder.path("r.csv")).unwrap().into_records().map(Result::unwrap).collect();
    assert!(rows.len() == 2 * 2 * 3 * 2 && rows.iter().all(|row| row[1] == format!("'{name}")));
    let page = String::from_utf8(folder.read("r.html")).unwrap();
    assert!(
        page.contains("=1+&lt;script&gt;")
            && !page.contains("<script")
            && page.matches("<img src=\"data:").count() == 8
    );
    folder.run("compare r.json r.json --fail-above 0").succeeds();
    folder.run("bench --paths fan").fails(2, &["fan"]);
    folder.run("bench --sweep colour").fails(2, &["patch-size"]);
    folder.run("bench --grid 4x4 --eye 0,1,0 --target 0,9,0 --size 32x32 --validate").fails(1, &["no terrain"]);
}

#[test]
fn every_way_to_upload_gives_back_its_bytes() {
    let report = Folder::new().run("bench --uploads --rounds 1 --frames 1 --validate --json /dev/stdout").json();
    let results = report["results"].as_array().unwrap();
    assert!(
        results.len() == 24
            && results.iter().all(|entry| entry["status"] == "ok" && entry["frame_ms"]["median"].as_f64() > Some(0.0))
    );
}
