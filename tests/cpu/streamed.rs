//! A streamed heightmap answers as the same map does in memory.

use fastrand::Rng;
use oreum::edit::{Brush, Document, Tool};
use oreum::glam::{DVec2, UVec2};
use oreum::scene::{Scene, SceneOptions};
use oreum::terrain::Heightmap;

use crate::common::program::Folder;
use crate::common::terrains;

fn forced() -> SceneOptions {
    let mut options = SceneOptions::default();
    options.stream.memory_budget = 1.try_into().ok();
    options
}

/// Wider than a block of the builder, with terraces, and with voids across blocks and at a corner.
fn survey(size: UVec2) -> Heightmap {
    let hills = terrains::hills(size, DVec2::new(12.0, 9.0), 2);
    let is_void = |at: UVec2| at.as_vec2().distance([2040.0, 250.0].into()) < 40.0 || at.element_sum() < 5;
    Heightmap::from_fn(size, hills.cell(), |at| if is_void(at) { f32::NAN } else { hills.height(at).round() })
        .unwrap()
        .with_step(1.0)
}

#[test]
fn heights_voids_rules_and_picks_are_those_of_the_map_in_memory() {
    let mut random = Rng::with_seed(1);
    for size in [UVec2::new(2310, 530), UVec2::new(258, 513), UVec2::new(2, 700)] {
        let map = survey(size);
        let [mut held, mut streamed] = [SceneOptions::default(), forced()]
            .map(|options| Scene::new(map.clone(), &options, &mut Vec::new()).unwrap());
        let paged = streamed.terrain.clone();
        assert!(paged.stream().is_some() && paged.heights() == map.heights());
        assert_eq!(
            (paged.span(), paged.void_counts().total(), paged.curvature_scale()),
            (map.span(), map.void_counts().total(), map.curvature_scale())
        );
        assert!(paged.probes() == map.probes() && held.view == streamed.view);
        assert!(
            map.region().points().all(|at| paged.height(at) == map.height(at) && paged.is_void(at) == map.is_void(at))
        );

        let (held_lit, streamed_lit, mut hits) = (held.tile_source().unwrap(), streamed.tile_source().unwrap(), 0);
        for turn in 0..600 {
            held.view.camera = terrains::camera(&mut random, &map);
            streamed.view = held.view;
            let pixel = held.view.size / 2 + UVec2::new(random.u32(..40), random.u32(..40));
            let hit = held.pick(pixel);
            assert_eq!(streamed.pick(pixel), hit);
            hits += u32::from(hit.is_some());
            if let Some(hit) = hit.filter(|_| turn % 10 == 0) {
                let (expected, found) =
                    (held.describe(&hit, &*held_lit).unwrap(), streamed.describe(&hit, &*streamed_lit).unwrap());
                assert_eq!(found, expected);
            }
        }
        assert!(hits > 20 && streamed.terrain.check().is_ok(), "{size}: {hits}");
    }
}

#[test]
fn a_map_that_does_not_wait_says_nothing_until_it_can_say_the_truth() {
    let map = survey(UVec2::new(900, 700));
    let scene = Scene::new(map.clone(), &forced(), &mut Vec::new()).unwrap();
    let (stream, corner) = (scene.terrain.stream().unwrap(), map.position(UVec2::new(890, 10)));
    stream.stop_waiting();
    assert!(scene.terrain.ground_under(corner).is_none() && stream.take_miss());
    let found = std::iter::repeat_with(|| scene.terrain.ground_under(corner)).flatten().next();
    assert_eq!(found, map.ground_under(corner));
}

#[test]
fn editing_and_saving_say_why_not_and_export_holds_the_map_whole() {
    let folder = Folder::new();
    let path = folder.write_r32("a.r32", &terrains::hills(UVec2::splat(300), DVec2::ONE, 1));
    let mut document = Document::open(Some(&path), &forced(), &mut Vec::new()).unwrap();
    let brush = Brush { tool: Tool::Raise, radius: 9.0, strength: 1.0, falloff: 1.0 };
    for refusal in [document.begin_stroke(brush), document.save(&folder.path("a.toml"))] {
        assert!(refusal.unwrap_err().to_string().contains("streamed"));
    }
    assert!(document.command_line().contains("--memory-budget 1") && folder.names() == ["a.r32"]);
    folder.run("export a.r32 -o b.r32 --memory-budget 1").succeeds();
    assert!(folder.read("a.r32") == folder.read("b.r32"));
}

#[test]
fn a_large_save_is_streamed_from_the_cache_unless_a_budget_holds_it_whole() {
    let folder = Folder::new();
    let hills = terrains::hills(terrains::LONG, DVec2::ONE, 1);
    let heights = hills.heights();
    let heights = heights.iter().enumerate().map(|(index, &height)| if index == 45_000 { f32::NAN } else { height });
    folder.write("a.r32", heights.flat_map(f32::to_le_bytes).collect::<Vec<_>>());
    folder.run("export a.r32 --raw-size 90000x9 -o a.toml").succeeds();
    let pick = |flags: &str| {
        let view = "--eye 45000,900,0 --target 45000,0,0 --size 3x3 --fov 0.1 --pixel 1,1 2,2 --json";
        folder.run(&format!("pick a.toml {view} {flags}")).json()
    };
    let held = pick("--memory-budget 1000");
    assert!(held[0]["void"] == true && !folder.path("cache").exists());
    let streamed = pick("");
    assert!(folder.path("cache").exists());
    for (held, streamed) in [0, 1].map(|pixel| (&held[pixel], &streamed[pixel])) {
        assert_eq!((&held["position"], &held["void"]), (&streamed["position"], &streamed["void"]));
    }
}
