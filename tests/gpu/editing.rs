//! The renderer as it follows strokes, against one that starts afresh.

use fastrand::Rng;
use oreum::edit::{Brush, Document, Tool};
use oreum::glam::{DVec2, UVec2};
use oreum::render::Renderer;
use oreum::render::paths::{BUILT_IN, PathInfo, SurfaceKind};
use oreum::scene::{PathChoice, Shading};

use crate::common::program::Folder;
use crate::common::strokes::{self, Stroke};
use crate::harness::{Picture, on_both_devices, on_device};

/// Two tiles by two, so that strokes cross their borders.
const SIZE: UVec2 = UVec2::new(300, 270);

fn follow(renderer: &mut Renderer, document: &mut Document) {
    if let Some(change) = document.take_change() {
        renderer.follow(&document.scene, change).unwrap();
    }
}

/// In three frames, and with the brush left down.
fn drag(stroke: &Stroke, renderer: &mut Renderer, document: &mut Document) {
    document.begin_stroke(stroke.brush).unwrap();
    for share in [0.2, 0.7, 1.0] {
        stroke.extend(document, share * stroke.seconds);
        follow(renderer, document);
    }
}

fn choice(document: &Document, path: &PathInfo) -> PathChoice {
    PathChoice { name: path.name.into(), ..document.scene.path }
}

#[test]
fn after_random_strokes_every_path_draws_what_the_saved_scene_does_and_undo_brings_back_the_first_picture() {
    let folder = Folder::new();
    strokes::write_mixed_scene(&folder, SIZE);
    for name in ["survey.asc", "mixed.toml"] {
        on_both_devices(|device| {
            let (mut document, mut random) =
                (strokes::open(&folder, name), Rng::with_seed(name.len() as u64 + u64::from(name.as_bytes()[0])));
            assert_eq!(document.scene.terrain.step(), 1.0, "it must have terraces to smooth");
            let mut renderer = Renderer::new(device, &document.scene).unwrap();
            let first = Picture::with(&mut renderer, &document.scene);
            let offered = BUILT_IN.iter().filter(|path| (path.support)(device.adapter()).is_ok());
            let tried = offered.filter(|path| name == "survey.asc" || path.name == "instanced");
            let mut paths: Vec<_> =
                tried.map(|path| renderer.prepare(BUILT_IN, &choice(&document, path)).unwrap()).collect();
            for turn in 0..14 {
                let mut stroke = Stroke::random(&mut random, &document, turn);
                if turn < 3 {
                    stroke.from =
                        [DVec2::splat(256.0 * 7.5), DVec2::splat(255.0 * 7.5), document.scene.terrain.extent()][turn];
                }
                drag(&stroke, &mut renderer, &mut document);
                document.end_stroke();
                follow(&mut renderer, &mut document);
            }

            document.save_copy(&folder.path("saved.toml")).unwrap();
            let mut saved = strokes::open(&folder, "saved.toml");
            let mut fresh = Renderer::new(device, &saved.scene).unwrap();
            for path in &mut paths {
                saved.scene.path = choice(&saved, path.info());
                let (edited, expected) =
                    (Picture::by(&mut renderer, path, &document.scene.view), Picture::with(&mut fresh, &saved.scene));
                assert!(
                    edited.depth == expected.depth && edited.depth != first.depth,
                    "{name} on {}",
                    path.info().name
                );
                assert!(
                    edited.color == expected.color && edited.stats.triangles == expected.stats.triangles,
                    "{name} on {}",
                    path.info().name
                );
            }

            while document.undo() {
                follow(&mut renderer, &mut document);
            }
            let last = Picture::with(&mut renderer, &document.scene);
            assert!(
                last.depth == first.depth
                    && last.color.iter().zip(first.color.iter()).all(|(a, b)| a.abs_diff(*b) <= 1)
            );
        });
    }
}

#[test]
fn heights_normals_and_weights_follow_while_the_brush_is_still_down() {
    let folder = Folder::new();
    folder.write_r32("hills.r32", &crate::common::terrains::hills(UVec2::splat(300), DVec2::ONE, 1));
    on_device(|device| {
        let mut document = strokes::open(&folder, "hills.r32");
        let mut renderer = Renderer::new(device, &document.scene).unwrap();
        let before = Picture::with(&mut renderer, &document.scene);
        let brush = Brush { tool: Tool::Raise, radius: 40.0, strength: 1.0, falloff: 1.0 };
        drag(&Stroke::still(brush, DVec2::new(240.0, 230.0), 3.0), &mut renderer, &mut document);

        let mut scene = document.scene.clone();
        let mut fresh = Renderer::new(device, &scene).unwrap();
        for path in BUILT_IN.iter().filter(|path| ["chunks", "instanced"].contains(&path.name)) {
            for shading in [Shading::Normals, Shading::Weights] {
                (scene.path, scene.view.drawing.shading) = (choice(&document, path), shading);
                // While it is down, level of detail takes more triangles than a new tree would.
                scene.view.drawing.pixel_error = if path.surface == SurfaceKind::Lod { 0.0 } else { 2.0 };
                let [live, expected] = [&mut renderer, &mut fresh].map(|renderer| Picture::with(renderer, &scene));
                assert!(live.color == expected.color && live.depth == expected.depth && live.depth != before.depth);
            }
        }
    });
}

#[test]
fn a_brush_that_is_still_down_renews_the_pages_that_it_reaches_and_few_others() {
    let folder = Folder::new();
    folder.write_r32("hills.r32", &crate::common::terrains::hills(UVec2::splat(900), DVec2::ONE, 1));
    on_device(|device| {
        let (mut document, mut random) = (strokes::open(&folder, "hills.r32"), Rng::with_seed(4));
        let mut renderer = Renderer::new(device, &document.scene).unwrap();
        renderer.prepare_paint(document.scene.ground.layers.len()).unwrap();
        document.scene.view.size = UVec2::new(640, 360);
        for tool in [Tool::Raise, Tool::Paint(5), Tool::Lower, Tool::Paint(2)] {
            let before = Picture::with(&mut renderer, &document.scene);
            let (brush, place) =
                (Brush { tool, radius: 30.0, strength: 1.0, falloff: 1.0 }, DVec2::new(random.f64(), random.f64()));
            drag(&Stroke::still(brush, 100.0 + 700.0 * place, 2.0), &mut renderer, &mut document);
            let live = Picture::with(&mut renderer, &document.scene);
            let counts = renderer.read_page_counts(&live.stats).unwrap().unwrap();
            renderer.invalidate_pages();
            assert!(live.color == Picture::with(&mut renderer, &document.scene).color && live.color != before.color);
            assert!(3 * counts.filled < counts.wanted, "{tool:?}: {counts:?}");
            document.end_stroke();
            follow(&mut renderer, &mut document);
        }
    });
}

#[test]
fn a_step_uploads_the_same_bytes_on_a_map_of_nine_times_the_samples() {
    let [small, large] = [512, 1536].map(|cells| {
        let folder = Folder::new();
        folder.write("flat.toml", format!("version = 1\nterrain.grid = [{cells}, {cells}]\nlayer = [{{}}, {{}}]"));
        on_device(|device| {
            let mut document = strokes::open(&folder, "flat.toml");
            let mut renderer = Renderer::new(device, &document.scene).unwrap();
            Picture::with(&mut renderer, &document.scene);
            [Tool::Raise, Tool::Paint(1)].map(|tool| {
                let before = renderer.staged_bytes();
                document.begin_stroke(Brush { tool, radius: 32.0, strength: 1.0, falloff: 1.0 }).unwrap();
                document.extend_stroke(0.0, |_, _| Some(DVec2::splat(200.0)));
                follow(&mut renderer, &mut document);
                let bytes = renderer.staged_bytes() - before;
                document.end_stroke();
                follow(&mut renderer, &mut document);
                bytes as f64
            })
        })
    });
    // The larger map has two more levels of tiles, and each takes a few more rows.
    assert!((0..2).all(|tool| small[tool] > 16_000.0 && large[tool] < 1.15 * small[tool]), "{small:?} {large:?}");
    assert!(large[0] < 0.01 * 4.0 * 4097.0 * 4097.0);
}

/// The maps are long enough for each filter's window to be cut off at both ends.
#[test]
fn slopes_and_light_that_follow_an_edit_are_those_of_the_edited_map_at_every_level() {
    use oreum::scene::{Change, Scene};
    use oreum::terrain::{Channel, Heightmap, Region};

    for (size, at) in [(UVec2::new(3700, 70), UVec2::new(1801, 30)), (UVec2::new(41, 3655), UVec2::new(38, 1900))] {
        let hills = crate::common::terrains::hills(size, DVec2::ONE, 5);
        let map = Heightmap::from_fn(hills.size(), DVec2::ONE, |at| hills.height(at).round()).unwrap().with_step(1.0);
        let mut scene = Scene::new(map, &Default::default(), &mut Vec::new()).unwrap();
        let changed = Region::at(at).grown(9, scene.terrain.last());
        crate::harness::on_device(|device| {
            let mut renderer = Renderer::new(device, &scene).unwrap();
            renderer.tile_source(&scene.view).unwrap();
            std::sync::Arc::make_mut(&mut scene.terrain).edit(changed, |_, height| height + 700.3);
            renderer.follow(&scene, Change { heights: Some(changed), paint: None, is_final: true }).unwrap();
            let mut other = Renderer::new(device, &scene).unwrap();
            let [followed, fresh] = [&mut renderer, &mut other].map(|it| it.tile_source(&scene.view).unwrap());
            for level in 0..5 {
                let all = Region::up_to(scene.terrain.last().map(|cells| cells.div_ceil(1 << level)));
                assert!(
                    level == 0
                        || followed.coarse_slopes(level, all).unwrap() == fresh.coarse_slopes(level, all).unwrap()
                );
                for channel in [Channel::Sky, Channel::Curvature, Channel::Smoothing] {
                    let [ours, theirs] =
                        [followed, fresh].map(|tiles| tiles.channel(channel, level, all).unwrap().unwrap());
                    let wrong = Vec::from_iter(
                        all.points()
                            .filter(|&at| ours.at(at) != theirs.at(at))
                            .map(|at| (at, ours.at(at), theirs.at(at))),
                    );
                    assert!(
                        wrong.is_empty(),
                        "{channel:?} at level {level}: {} such as {:?}",
                        wrong.len(),
                        &wrong[..wrong.len().min(9)]
                    );
                }
            }
        });
    }
}
