//! Small maps that a tiny budget forces to stream, held against the same maps in memory.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;

use fastrand::Rng;
use oreum::edit::{Brush, Tool};
use oreum::formats::Voids;
use oreum::glam::{DVec2, DVec3, UVec2};
use oreum::gpu::Device;
use oreum::render::Renderer;
use oreum::render::paths::{BUILT_IN, SurfaceKind};
use oreum::scene::{Camera, Change, Cover, Effect, Ground, PathChoice, Scene, SceneOptions, Shading, View};
use oreum::terrain::{Heightmap, PatchSize, Region, TileId};

use crate::common::program::Folder;
use crate::common::strokes::{self, Stroke};
use crate::common::terrains;
use crate::harness::{Picture, closing, on_device, open};
use crate::stage;

fn hills(size: UVec2) -> Heightmap {
    terrains::hills(size, DVec2::splat(10.0), 5)
}

/// With no budget it is in memory.
fn scene(map: &Heightmap, mebibytes: u32) -> Scene {
    let mut options = SceneOptions::default();
    (options.stream.memory_budget, options.camera.size) = (mebibytes.try_into().ok(), Some(UVec2::new(240, 160)));
    options.terrain.read.voids = Some(Voids::Cut);
    let mut scene = Scene::new(map.clone(), &options, &mut Vec::new()).unwrap();
    assert_eq!(scene.terrain.stream().is_some(), mebibytes > 0);
    scene.view.light.elevation = 12.0;
    scene
}

/// `metres` over one sample, looking at another.
fn looking(map: &Heightmap, from: [u32; 2], metres: f64, at: [u32; 2]) -> Camera {
    Camera { eye: map.position(from.into()) + DVec3::Y * metres, target: map.position(at.into()), fov: 45.0 }
}

fn differing(a: &Picture, b: &Picture, tolerance: u8) -> usize {
    oreum::check::oracles::differing_pixels(&a.color, &b.color, tolerance)
}

#[track_caller]
fn assert_same(streamed: &Picture, held: &Picture) {
    assert_within(streamed, held, 0);
}

#[track_caller]
fn assert_within(streamed: &Picture, held: &Picture, steps: u8) {
    assert!(streamed.depth == held.depth && held.coverage() > 0.1);
    assert_eq!((differing(streamed, held, steps), streamed.stats.triangles), (0, held.stats.triangles));
}

/// Calls `before` ahead of each load.
fn hinder(scene: &mut Scene, before: impl Fn(TileId) -> anyhow::Result<()> + Send + Sync + 'static) {
    assert!(scene.terrain.stream().unwrap().before_load.set(Box::new(before)).is_ok());
}

#[test]
fn the_settled_picture_is_the_resident_one_on_every_lod_path_and_the_others_say_why_not() {
    // In whole metres, so that terraces are smoothed too.
    let smooth = hills(UVec2::new(1000, 771));
    let map = Heightmap::from_fn(smooth.size(), smooth.cell(), |at| smooth.height(at).round()).unwrap().with_step(1.0);
    let (held, streamed) = (scene(&map, 0), scene(&map, 10));
    assert_eq!(held.view, streamed.view);
    let cameras =
        [held.view.camera, looking(&map, [990, 760], 300.0, [850, 600]), looking(&map, [20, 250], 400.0, [200, 260])];
    let compare = |device: &Arc<Device>, steps: u8| {
        let mut renderers = [&streamed, &held].map(|scene| Renderer::new(device, scene).unwrap());
        for (turn, info) in BUILT_IN.iter().filter(|info| (info.support)(device.adapter()).is_ok()).enumerate() {
            let patch_size = PatchSize::new([8, 8, 2, 128][turn % 4]).unwrap();
            let choice = PathChoice { name: info.name.into(), patch_size, ..held.path };
            if info.surface != SurfaceKind::Lod {
                assert!(renderers[0].prepare(BUILT_IN, &choice).err().unwrap().to_string().contains("streamed"));
                continue;
            }
            let mut both =
                renderers.each_mut().map(|renderer| (renderer.prepare(BUILT_IN, &choice).unwrap(), renderer));
            for (index, camera) in cameras.into_iter().enumerate() {
                let mut view = View { camera, ..held.view };
                view.light.azimuth = 47.0 * (3 * turn + index) as f64;
                let [streamed, held] = both.each_mut().map(|(path, renderer)| Picture::by(renderer, path, &view));
                assert_eq!(streamed.stats.shortfall(&view), None);
                assert_within(&streamed, &held, steps);
            }
        }
    };
    on_device(|device| compare(device, 0));
    // The harsh device packs its tiles. lavapipe filters floats with weights that are not rounded to 256ths, so the
    // last bits of a slope then depend on its tile's slot.
    closing(open(true), |device| compare(device, 2));
}

#[test]
fn a_renderer_follows_edits_of_a_streamed_terrain_to_the_picture_of_a_fresh_one() {
    let map = hills(UVec2::new(900, 600));
    on_device(|device| {
        let (mut edited, mut held) = (scene(&map, 10), scene(&map, 0));
        let mut renderer = Renderer::new(device, &edited).unwrap();
        let mut path = renderer.prepare(BUILT_IN, &edited.path).unwrap();
        let mut before = Picture::by(&mut renderer, &mut path, &edited.view);
        // The first makes it resident, and the second finds it so.
        for first in [UVec2::new(400, 250), UVec2::new(200, 400)] {
            let region = Region { first, last: first + 80 };
            for scene in [&mut edited, &mut held] {
                Arc::make_mut(&mut scene.terrain).edit(region, |_, height| height + 300.0);
            }
            renderer.follow(&edited, Change { heights: Some(region), paint: None, is_final: true }).unwrap();
            let after = Picture::by(&mut renderer, &mut path, &edited.view);
            assert_same(&after, &Picture::of(device, &held));
            assert!(differing(&after, &before, 8) > 100);
            before = after;
        }
    });
}

#[test]
fn water_and_cut_voids_are_the_resident_ones_from_close_by() {
    let whole = hills(UVec2::new(900, 600));
    let height =
        |at: UVec2| if at.as_vec2().distance([512.0, 256.0].into()) < 12.0 { f32::NAN } else { whole.height(at) };
    let map = Heightmap::from_fn(whole.size(), whole.cell(), height).unwrap();
    let [streamed, held] = [8, 0].map(|budget| {
        let mut scene = scene(&map, budget);
        scene.view.camera = looking(&map, [515, 290], 900.0, [512, 256]);
        scene.view.water = Some(map.height(UVec2::new(490, 250)).into());
        on_device(|device| Picture::of(device, &scene))
    });
    assert_same(&streamed, &held);
    assert!((0.5..0.99).contains(&held.coverage()));
}

#[test]
fn by_default_only_the_voids_outside_a_survey_are_cut_also_when_streamed() {
    // A plateau with no data west of 2 km, and a hole at 4 km.
    let size = UVec2::new(700, 400);
    let is_void = |at: UVec2| at.x < 200 || at.as_vec2().distance([400.0, 200.0].into()) < 20.0;
    let heights = oreum::terrain::grid::points(size).map(|at| if is_void(at) { f32::NAN } else { 500.0 }).collect();
    let read = oreum::formats::ReadOptions { cell_size: Some(DVec2::splat(10.0)), ..Default::default() };
    let map = oreum::scene::TerrainOptions {
        heights: Some(oreum::scene::Heights::Listed(size, heights)),
        read,
        ..Default::default()
    }
    .load(&mut Vec::new())
    .unwrap();
    for budget in [4, 0] {
        let mut scene = Scene { voids: Voids::Auto, ..scene(&map, budget) };
        let depths = [100, 300, 400].map(|x| {
            scene.view.camera = looking(&map, [x, 210], 900.0, [x, 200]);
            on_device(|device| Picture::of(device, &scene)).depth_at(120, 80)
        });
        assert_eq!(depths.map(f32::is_finite), [false, true, true], "{budget} MiB");
    }
}

#[test]
fn shadows_cross_tiles_and_are_the_resident_ones_unless_the_map_is_too_large_to_hold() {
    // The second is streamed by default, so the far parts of its shadows are swept at coarser levels.
    for (size, is_too_large) in [(UVec2::new(2600, 520), false), (UVec2::new(42_000, 300), true)] {
        let ground = hills(size);
        let peak = |at: UVec2| 2500.0 * (1.0 - at.as_vec2().distance([400.0, 250.0].into()) / 150.0).max(0.0);
        let map = Heightmap::from_fn(size, ground.cell(), |at| 0.3 * ground.height(at) + peak(at)).unwrap();
        let scenes = [scene(&map, 16), scene(&map, 0)];
        on_device(|device| {
            let mut renderers = scenes.each_ref().map(|scene| Renderer::new(device, scene).unwrap());
            // The first is the tip of the peak's shadow, three tiles from the peak. The others are corners of tiles.
            for (at, azimuth, elevation) in [
                ([1200, 250], 270.0, 17.0),
                ([2048, 256], 120.0, 5.0),
                ([1536, 256], 350.0, 5.0),
                ([256, 256], 45.0, 20.0),
            ] {
                let mut scene = scenes[1].clone();
                scene.view.camera = looking(&map, [at[0], at[1] + 20], 2000.0, at);
                (scene.view.light.azimuth, scene.view.light.elevation) = (azimuth, elevation);
                let [streamed, held] = renderers.each_mut().map(|renderer| Picture::with(renderer, &scene));
                scene.view.drawing.effects = scene.view.drawing.effects.switched(&[Effect::Shadows], false);
                let shadowed = differing(&held, &Picture::with(&mut renderers[1], &scene), 12);
                let wrong = differing(&streamed, &held, if is_too_large { 12 } else { 0 });
                // From three tiles away, the peak is known by every fourth sample.
                let allowed = if is_too_large { shadowed / if at[0] == 1200 { 6 } else { 100 } } else { 0 };
                assert!(shadowed > 1000 && wrong <= allowed, "{size} {at:?}: {wrong} of {shadowed}");
            }
        });
    }
}

#[test]
fn a_narrow_towers_shadow_runs_on_into_the_tile_after_the_next() {
    // No sample of the level that is swept whole stands on the tower.
    let tower = |at: UVec2| if (497..500).contains(&at.x) && (17..20).contains(&at.y) { 60.0 } else { 0.0 };
    let map = Heightmap::from_fn(UVec2::new(90_000, 40), DVec2::ONE, tower).unwrap();
    let mut scene = scene(&map, 12);
    scene.ground = Ground { layers: vec![stage::layer(stage::plain(stage::WHITE), Cover::Base)], ..Ground::default() };
    (scene.view.light, scene.view.camera) = (stage::sun(270.0, 4.0), looking(&map, [900, 18], 30.0, [900, 18]));
    stage::only(&mut scene, &[Effect::Shadows]);
    let picture = on_device(|device| Picture::of(device, &scene));
    assert!(picture.light(120, 80) < 0.1 * picture.light(120, 140));
}

#[test]
fn no_frame_has_a_crack_or_breaks_the_bound_it_shows_while_loads_are_slow_reordered_and_failing() {
    let map = hills(UVec2::new(1025, 900));
    let (held, mut streamed) = (scene(&map, 0), scene(&map, 9));
    let state = Mutex::new((Rng::with_seed(1), HashMap::<TileId, u32>::new()));
    let frames = Arc::new((Mutex::new(0), Condvar::new()));
    let drawn = frames.clone();
    hinder(&mut streamed, move |tile| {
        // A load spans a whole frame, however slow frames are. The limit is for those before the first and after the last.
        let now = drawn.0.lock().unwrap();
        let until = *now + 2;
        drop(drawn.1.wait_timeout_while(now, Duration::from_millis(500), |now| *now < until));
        let (delay, fails) = {
            let (random, failures) = &mut *state.lock().unwrap();
            let in_a_row = failures.entry(tile).or_default();
            *in_a_row = if *in_a_row < 2 && random.bool() { *in_a_row + 1 } else { 0 };
            (random.u64(0..40), *in_a_row > 0)
        };
        std::thread::sleep(Duration::from_millis(delay));
        if fails { Err(anyhow::anyhow!("a bad moment")) } else { Ok(()) }
    });
    streamed.terrain.stream().unwrap().stop_waiting();
    on_device(|device| {
        let [mut renderer, mut reference] = [&streamed, &held].map(|scene| Renderer::new(device, scene).unwrap());
        let [mut path, mut reference_path] =
            [&mut renderer, &mut reference].map(|it| it.prepare(BUILT_IN, &held.path).unwrap());
        let (mut random, mut coarse_frames) = (Rng::with_seed(2), 0);
        for _ in 0..12 {
            // Steeply down from over the map, so that every pixel must show ground.
            let at = [random.u32(200..820), random.u32(200..700)];
            let view =
                View { camera: looking(&map, [at[0] + 15, at[1] + 20], 500.0 + 700.0 * random.f64(), at), ..held.view };
            let expected = Picture::by(&mut reference, &mut reference_path, &view);
            assert_eq!(expected.coverage(), 1.0);
            loop {
                let picture = Picture::by(&mut renderer, &mut path, &view);
                *frames.0.lock().unwrap() += 1;
                frames.1.notify_all();
                let tiles = picture.stats.residency.unwrap();
                assert!(picture.coverage() == 1.0 && tiles.held <= tiles.capacity);
                if picture.stats.pixel_error > view.drawing.pixel_error {
                    coarse_frames += 1;
                    assert!(tiles.pending > 0);
                }
                assert!(deviation(&picture, &map, &view) <= picture.stats.pixel_error + 0.15);
                if tiles.pending == 0 {
                    break assert_same(&picture, &expected);
                }
            }
        }
        assert!(coarse_frames > 3 && renderer.take_failure().is_ok(), "{coarse_frames}");
    });
}

/// The most pixels between a drawn point and the true ground over or under it.
fn deviation(picture: &Picture, map: &Heightmap, view: &View) -> f64 {
    let frustum = view.camera.frustum(view.size);
    let error = |pixel: UVec2| {
        let centre = pixel.as_dvec2() + 0.5;
        let point = frustum.ray(centre).at(picture.depth_at(pixel.x, pixel.y).into());
        frustum.project(point.with_y(map.ground_under(point).unwrap())).unwrap().distance(centre)
    };
    oreum::terrain::grid::points(view.size).map(error).fold(0.0, f64::max)
}

#[test]
fn a_frame_never_waits_for_a_load_and_uploads_at_most_its_allowance() {
    let map = hills(UVec2::new(1500, 1025));
    let (mut scene, gate) = (scene(&map, 24), Arc::new((Mutex::new(false), Condvar::new())));
    scene.view.size = UVec2::new(1200, 800);
    scene.view.drawing.shading = Shading::Normals;
    hinder(&mut scene, {
        let gate = gate.clone();
        move |tile| {
            drop(gate.1.wait_while(gate.0.lock().unwrap(), |is_open| !*is_open && tile.level < 3));
            Ok(())
        }
    });
    scene.terrain.stream().unwrap().stop_waiting();
    on_device(|device| {
        let mut renderer = Renderer::new(device, &scene).unwrap();
        let mut path = renderer.prepare(BUILT_IN, &scene.path).unwrap();
        for _ in 0..3 {
            let tiles = renderer.draw(&mut path, &scene.view).unwrap().residency.unwrap();
            assert!(tiles.held == 1 && tiles.pending > 10, "{tiles:?}");
        }
        *gate.0.lock().unwrap() = true;
        gate.1.notify_all();
        let mut staged = renderer.staged_bytes();
        while renderer.draw(&mut path, &scene.view).unwrap().residency.unwrap().pending > 0 {
            assert!(renderer.staged_bytes() - std::mem::replace(&mut staged, renderer.staged_bytes()) < 7 << 20);
        }
    });
}

#[test]
fn a_tile_that_never_loads_is_an_error_for_a_frame_that_waits_and_a_coarse_spot_for_one_that_does_not() {
    let map = hills(UVec2::new(1025, 1025));
    let mut scene = scene(&map, 12);
    scene.view.camera = looking(&map, [300, 320], 500.0, [280, 280]);
    hinder(&mut scene, |tile| {
        if tile == (TileId { level: 1, at: UVec2::ZERO }) { Err(anyhow::anyhow!("bad sector")) } else { Ok(()) }
    });
    on_device(|device| {
        let mut renderer = Renderer::new(device, &scene).unwrap();
        let mut path = renderer.prepare(BUILT_IN, &scene.path).unwrap();
        let error = renderer.draw(&mut path, &scene.view).unwrap_err();
        assert_eq!(format!("{error:#}"), "cannot load tile 0,0 of level 1: bad sector");
        assert!(renderer.draw(&mut path, &scene.view).is_err());
        scene.terrain.stream().unwrap().stop_waiting();
        let picture = Picture::by(&mut renderer, &mut path, &scene.view);
        assert!(picture.coverage() == 1.0 && picture.stats.residency.unwrap().pending == 0);
    });
}

#[test]
fn any_pool_settles_in_any_view_and_a_long_flight_leaves_its_memory_as_it_was() {
    let map = hills(UVec2::new(1300, 1100));
    for budget in [1, 3, 7] {
        let mut scene = scene(&map, budget);
        (scene.view.size, scene.view.drawing.pixel_error) = (UVec2::new(32, 24), 0.3);
        scene.view.drawing.shading = Shading::Flat;
        on_device(|device| {
            let (mut renderer, mut random) = (Renderer::new(device, &scene).unwrap(), Rng::with_seed(budget.into()));
            let mut path = renderer.prepare(BUILT_IN, &scene.path).unwrap();
            let mut short_views = 0;
            for _ in 0..30 {
                let view = View { camera: terrains::camera(&mut random, &map), ..scene.view };
                let frame = renderer.draw(&mut path, &view).unwrap();
                assert!(
                    frame.pixel_error <= 0.3 || frame.shortfall(&view).is_some_and(|it| it.contains("--memory-budget"))
                );
                short_views += u32::from(frame.pixel_error > 0.3);
            }
            assert!(short_views > 0 || budget == 7);

            scene.terrain.stream().unwrap().stop_waiting();
            let mut memory_after = |frames: std::ops::Range<u32>| {
                for frame in frames {
                    let at = (DVec2::new(650.0, 550.0) + 500.0 * DVec2::from_angle(f64::from(frame) / 20.0)).as_uvec2();
                    let view = View { camera: looking(&map, at.into(), 400.0, (at - 9).into()), ..scene.view };
                    renderer.draw(&mut path, &view).unwrap();
                }
                device.wait_idle().unwrap();
                device.allocated_bytes()
            };
            assert!(memory_after(0..100) >= memory_after(100..if budget == 7 { 2000 } else { 200 }));
        });
    }
}

#[test]
fn two_metres_up_in_the_far_corner_of_a_500_km_map_looks_and_moves_as_in_the_near_one() {
    // The same plain at both ends, under a layer whose tiling divides the distance between them.
    let map =
        Heightmap::from_fn(UVec2::new(16385, 40), DVec2::splat(32.0), |at| 1000.0 + (at.x % 4) as f32 * 0.25).unwrap();
    let mut scene = scene(&map, 20);
    let checks =
        image::RgbImage::from_fn(64, 64, |x, y| image::Rgb([if (x / 4 + y / 4) % 2 == 0 { 230 } else { 30 }; 3]));
    scene.ground = Ground { layers: vec![stage::layer(checks, Cover::Base)], ..Ground::default() };
    stage::only(&mut scene, &[]);
    on_device(|device| {
        let mut renderer = Renderer::new(device, &scene).unwrap();
        let mut path = renderer.prepare(BUILT_IN, &scene.path).unwrap();
        let mut before = None;
        // Steps of 4 mm, where a float has one of 31 mm.
        for step in 0..8 {
            let [near, far] = [1280.0, 524_288.0 - 1280.0].map(|x| {
                let eye = DVec3::new(x + 0.004 * f64::from(step), 1002.0, 1200.0);
                let camera = Camera { eye, target: eye + DVec3::new(1.0, -1.0, -2.0), fov: 45.0 };
                Picture::by(&mut renderer, &mut path, &View { camera, ..scene.view })
            });
            assert!(
                far.coverage() == 1.0 && differing(&near, &far, 3) == 0,
                "step {step}: {}",
                differing(&near, &far, 3)
            );
            assert!(before.is_none_or(|before| differing(&before, &far, 3) > 100), "step {step} did not move");
            before = Some(far);
        }
    });
}

#[test]
fn render_and_bench_say_what_the_budget_costs_and_bench_proves_against_rays() {
    let folder = Folder::new();
    folder.write_r32("a.r32", &hills(UVec2::splat(1025)));
    let run = |command: &str| {
        folder.run(&format!(
            "{command} a.r32 --cell-size 10 --size 200x120 --validate --eye 9000,1500,9000 --target 7000,500,7500"
        ))
    };
    assert!(!run("render -o a.png --memory-budget 15").succeeds().stderr.contains("budget"));
    assert!(
        run("render -o a.png --memory-budget 1 --pixel-error 0.2")
            .succeeds()
            .stderr
            .contains("px, not 0.2; raise --memory-budget")
    );
    run("render -o a.png --memory-budget 15 --path list").fails(1, &["list", "streamed"]);
    run("render -o a.png --memory-budget 0").fails(2, &["MiB"]);

    run(
        "bench --memory-budget 15 --paths instanced,direct,chunks --rounds 2 --frames 1 --camera flyover --json b.json",
    )
    .succeeds();
    let report: serde_json::Value = serde_json::from_slice(&folder.read("b.json")).unwrap();
    for result in report["results"].as_array().unwrap() {
        assert_eq!(result["status"], if result["path"] == "chunks" { "unsupported" } else { "ok" });
        assert!(result["path"] == "chunks" || (0.1..2.15).contains(&result["proof"]["deviation_px"].as_f64().unwrap()));
    }
    let short = run("bench --memory-budget 1 --paths instanced --rounds 2 --frames 1 --pixel-error 0.2").succeeds();
    assert!(short.stdout.contains("The budget is too small") && !folder.path("cache").exists());
}

#[test]
fn damage_anywhere_in_the_cache_is_mended_and_never_shows() {
    let folder = Folder::new();
    folder.write_r32("a.r32", &hills(terrains::LONG));
    let render = || {
        let run = folder.run("render a.r32 --raw-size 90000x9 --cell-size 10 -o a.png --size 120x90 --validate --eye 100,800,200 --target 400,500,40");
        (run.succeeds().stderr.contains("damaged"), folder.read("a.png"))
    };
    let (_, sound) = render();
    let entry = folder.path("cache/tiles").read_dir().unwrap().next().unwrap().unwrap().path();
    for name in ["tiles", "nodes-8"] {
        let mut bytes = std::fs::read(entry.join(name)).unwrap();
        let records = bytes.len() * 8 / 10;
        bytes[..records].iter_mut().step_by(97).for_each(|byte| *byte ^= 1);
        std::fs::write(entry.join(name), bytes).unwrap();
        assert!(render() == (true, sound.clone()), "{name}");
    }
    assert!(render() == (false, sound));
}

#[test]
fn a_saved_scene_streams_with_its_strokes_paint_and_voids() {
    let folder = Folder::new();
    strokes::write_survey(&folder, UVec2::new(1000, 771));
    let mut document = strokes::open(&folder, "survey.asc");
    for (tool, sample) in
        [(Tool::Raise, [400.0, 308.0]), (Tool::Paint(5), [450.0, 260.0]), (Tool::Paint(1), [512.0, 300.0])]
    {
        let brush = Brush { tool, radius: 400.0, strength: 0.3, falloff: 1.0 };
        Stroke::still(brush, DVec2::from(sample) * 7.5, 0.4).apply(&mut document);
    }
    document.scene.view.camera = looking(&document.scene.terrain, [450, 480], 900.0, [450, 290]);
    document.save_copy(&folder.path("a.toml")).unwrap();
    let mut flags = SceneOptions::default();
    flags.stream.memory_budget = 10.try_into().ok();
    let mut streamed = Scene::load(&flags.with_input(&folder.path("a.toml")).unwrap(), &mut Vec::new()).unwrap();
    assert!(
        streamed.terrain.stream().is_some() && streamed.terrain.void_counts() == document.scene.terrain.void_counts()
    );
    on_device(|device| {
        for shading in [Shading::Full, Shading::Weights] {
            [&mut streamed, &mut document.scene].into_iter().for_each(|scene| scene.view.drawing.shading = shading);
            assert_same(&Picture::of(device, &streamed), &Picture::of(device, &document.scene));
        }
        streamed.paint = None;
        assert!(differing(&Picture::of(device, &streamed), &Picture::of(device, &document.scene), 20) > 500);
    });
}
