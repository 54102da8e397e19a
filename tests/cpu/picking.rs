//! Picks against every triangle, and `oreum pick` against the library.

use fastrand::Rng;
use oreum::glam::{DVec2, DVec3, UVec2};
use oreum::terrain::{Heightmap, Ray, Region, grid};
use rayon::prelude::*;

use crate::common::program::Folder;
use crate::common::{strokes, terrains};

/// Möller and Trumbore's test on every triangle. Where a ray only touches an edge, rounding decides whether it hits.
/// So this gives the first hit on triangles that are a hair too large, and on those that are as near to exact as
/// still leaves no gap. A ray in a triangle's own plane can count for the first only.
fn brute_force(map: &Heightmap, ray: &Ray, upper_only: bool) -> [f64; 2] {
    let mut nearest = [f64::INFINITY; 2];
    for corners in grid::triangles(map.last()) {
        let [a, b, c] = corners.map(|corner| map.position(corner));
        let (across, from) = (ray.direction.cross(c - a), ray.origin - a);
        let (area, back) = ((b - a).dot(across), from.cross(b - a));
        let (u, v, along) = (from.dot(across) / area, ray.direction.dot(back) / area, (c - a).dot(back) / area);
        let is_edge_on = area.abs() < 1e-9 * (b - a).cross(c - a).length() * ray.direction.length();
        for (nearest, (slack, counts)) in nearest.iter_mut().zip([(1e-7, true), (1e-11, !is_edge_on)]) {
            if counts && u.min(v).min(1.0 - u - v) >= -slack && along >= 0.0 && (area > 0.0 || !upper_only) {
                *nearest = nearest.min(along);
            }
        }
    }
    nearest
}

const KINDS: [&str; 8] = [
    "any",
    "vertical",
    "grazing",
    "along an axis",
    "through a vertex",
    "through two",
    "from underground",
    "from outside",
];

fn ray_of_kind(kind: &str, map: &Heightmap, random: &mut Rng) -> Ray {
    let mut vertex = || map.position(UVec2::new(random.u32(..map.size().x), random.u32(..map.size().y)));
    let (vertex, other, reach) = (vertex(), vertex(), map.extent().length());
    let point = DVec2::new(random.f64(), random.f64()) * map.last().as_dvec2();
    let ground = DVec3::new(point.x * map.cell().x, map.surface(point), point.y * map.cell().y);
    let either = if random.bool() { vertex } else { ground };
    let any = DVec3::new(random.f64() - 0.5, 0.6 * random.f64() - 0.5, random.f64() - 0.5);
    let toward = |target: DVec3, direction: DVec3, back: f64| Ray { origin: target - direction * back, direction };
    let axis = random.choice([DVec3::X, DVec3::Z, DVec3::NEG_X, DVec3::NEG_Z]).unwrap();
    match kind {
        "any" => Ray { origin: ground + DVec3::Y * reach * random.f64().powi(3), direction: any },
        "vertical" => toward(either, DVec3::Y * if random.bool() { -1.0 } else { 2.0 }, reach),
        "grazing" => toward(ground, any.with_y(any.y * 10_f64.powf(-4.0 * random.f64())), reach * random.f64()),
        "along an axis" => toward(
            either + DVec3::Y * 1e-3,
            axis.with_y(-random.f64() * f64::from(random.bool())),
            reach * random.f64(),
        ),
        "through a vertex" => toward(vertex, any, reach * random.f64()),
        "through two" => toward(vertex + DVec3::Y * 1e-3, (other - vertex).with_y(-reach * random.f64()), 0.7),
        "from underground" => Ray { origin: ground - DVec3::Y * 0.05 * reach * random.f64(), direction: -any },
        _ => toward(ground + any * 0.2 * reach, any.normalize(), 20.0 * reach),
    }
}

#[test]
fn picks_equal_brute_force_on_100_000_rays() {
    let tally = |seed: u64| {
        let mut random = Rng::with_seed(seed);
        let mut map = terrains::random(&mut random, 36);
        if seed.is_multiple_of(2) {
            // The min/max quadtree must follow an edit.
            let first = UVec2::new(random.u32(..map.size().x), random.u32(..map.size().y));
            map.edit(Region::at(first).grown(3, map.last()), |_, height| height + 60.0 * (random.f32() - 0.4));
        }
        let (mut hits, mut open) = ([0; KINDS.len()], 0);
        for index in 0..400 {
            let (kind, upper_only) = (KINDS[index % KINDS.len()], random.bool());
            let ray = ray_of_kind(kind, &map, &mut random);
            let hit = ray.cast(&map, |hit| !(upper_only && hit.is_from_below));
            let (found, [earliest, latest]) =
                (hit.map_or(f64::INFINITY, |hit| hit.along), brute_force(&map, &ray, upper_only));
            let is_between = found >= earliest * (1.0 - 1e-6) - 1e-9 && found <= latest * (1.0 + 1e-6) + 1e-9;
            assert!(is_between, "seed {seed}, {kind}: {found} is not from {earliest} to {latest} for {ray:?}");
            hits[index % KINDS.len()] += u32::from(hit.is_some());
            open += u32::from(earliest < latest * (1.0 - 1e-6));
        }
        (hits, open)
    };
    let tallies: Vec<_> = (0..250).into_par_iter().map(tally).collect();
    for (index, kind) in KINDS.iter().enumerate() {
        let hits: u32 = tallies.iter().map(|(hits, _)| hits[index]).sum();
        assert!(hits > 2000, "only {hits} of 12,500 rays hit: {kind}");
    }
    let open: u32 = tallies.iter().map(|(_, open)| open).sum();
    assert!(open < 100, "brute force left the answer open for {open} rays");
}

#[test]
fn a_ray_that_only_cuts_a_cells_corner_finds_the_spike_in_it() {
    let map =
        Heightmap::from_fn(UVec2::splat(8), DVec2::ONE, |at| if at == UVec2::new(4, 2) { 100.0 } else { 0.0 }).unwrap();
    let ray = Ray { origin: DVec3::new(0.0, 1.0, 5.05), direction: DVec3::new(1.0, 0.0, -1.0) };
    assert!(ray.cast(&map, |_| true).is_some_and(|hit| (hit.position.y - 1.0).abs() < 1e-9 && !hit.is_from_below));
    assert_eq!(Ray { origin: DVec3::new(0.0, 1.0, 4.95), ..ray }.cast(&map, |_| true), None);
    assert_eq!(Ray { direction: DVec3::NAN, ..ray }.cast(&map, |_| true), None);
}

#[test]
fn a_pick_on_a_ramp_has_its_closed_form() {
    let folder = Folder::new();
    folder.write("ramp.asc", "ncols 3\nnrows 2\nxllcorner 1000\nyllcorner 2000\ncellsize 10\n0 10 20\n0 10 20");
    let command = "pick --eye 12,100,4 --target 12,0,4 --size 3x3 --fov 90 --water 15 --pixel 1,1 0,0 ramp.asc";
    let picks = folder.run(&format!("{command} --json")).json();
    let numbers = |key: &str| serde_json::from_value::<Vec<f64>>(picks[0][key].clone()).unwrap();
    assert!(DVec3::from_slice(&numbers("position")).abs_diff_eq(DVec3::new(12.0, 12.0, 4.0), 1e-9));
    assert!(DVec2::from_slice(&numbers("map")).abs_diff_eq(DVec2::new(1017.0, 2011.0), 1e-9));
    assert!(numbers("sample") == [1.0, 0.0] && (numbers("weights").iter().sum::<f64>() - 1.0).abs() < 1e-5);
    for (key, expected) in [("slope", 45.0), ("depth", 88.0), ("under_water", 3.0)] {
        assert!((picks[0][key].as_f64().unwrap() - expected).abs() < 1e-9, "{key}");
    }
    assert_eq!(picks[1], serde_json::json!({"pixel": [0, 0], "position": null}));
    let text = folder.run(command).succeeds().stdout;
    assert!(text.contains("height 12.0 m; slope 45.0°") && text.contains("0,0: no ground"), "{text}");
    folder.run("pick ramp.asc --pixel 1280,0").fails(2, &["1280,0", "1280x720"]);
}

#[test]
fn the_command_and_the_library_agree_with_no_vulkan() {
    let folder = Folder::new();
    strokes::write_mixed_scene(&folder, UVec2::new(60, 50));
    let scene = strokes::open(&folder, "mixed.toml").scene;
    let (pixels, lit) =
        (grid::points(UVec2::new(20, 12)).map(|at| 10 * at).collect::<Vec<_>>(), scene.tile_source().unwrap());
    let flags: String = pixels.iter().map(|at| format!(" --pixel {},{}", at.x, at.y)).collect();
    let mut command = folder.command(&format!("pick mixed.toml --size 200x120 --json{flags}"));
    let picks =
        crate::common::program::Run::of(command.env("VK_DRIVER_FILES", "none").env("VK_ICD_FILENAMES", "none")).json();
    let mut hits = 0;
    for (pixel, entry) in pixels.into_iter().zip(picks.as_array().unwrap()) {
        let pick = scene.pick(pixel).map(|hit| scene.describe(&hit, &*lit).unwrap());
        let position: Option<[f64; 3]> = serde_json::from_value(entry["position"].clone()).unwrap();
        assert_eq!(position.is_some(), pick.is_some());
        if let Some((position, pick)) = position.zip(pick) {
            assert!(DVec3::from(position).abs_diff_eq(pick.position.into(), 1e-9) && !pick.void);
            assert_eq!(serde_json::from_value::<Vec<f32>>(entry["weights"].clone()).unwrap(), pick.weights);
            hits += 1;
        }
    }
    assert!(hits > 30, "{hits}");
}
