//! Saved scenes: exact, whole after any failure, and readable for good.

use oreum::edit::{Brush, Document, Tool};
use oreum::glam::{DVec2, UVec2};
use oreum::scene::{Scene, SceneOptions, Weights};
use oreum::terrain::{VoidCounts, grid};

use crate::common::program::Folder;
use crate::common::strokes::{self, Stroke, contents, scribble};

const SIZE: UVec2 = UVec2::new(130, 90);

/// All but the heights and the paint.
fn facts(Scene { terrain, voids, ground, path, view, .. }: &Scene) -> String {
    let void_samples: Vec<_> = grid::points(terrain.size()).filter(|&at| terrain.is_void(at)).collect();
    let map = (terrain.cell(), terrain.step(), terrain.curvature_scale(), terrain.span(), void_samples);
    let layers: Vec<_> = ground
        .layers
        .iter()
        .map(|it| (&it.material.name, it.tiling, it.tint, it.variation, it.ruggedness, it.cover))
        .collect();
    let place = terrain.georeference().map(|place| (place.corner, place.across, place.down));
    format!(
        "{map:?} {place:?} {voids:?} {layers:?} {:?} {path:?} {view:?}",
        ground.splat.as_ref().map(|splat| &splat.images)
    )
}

/// The files in a folder whose names start so.
fn maps_in(folder: &Folder, name: &str, start: &str) -> usize {
    let entries = folder.path(name).read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.filter(|path| path.is_file() && path.file_name().unwrap().to_string_lossy().starts_with(start)).count()
}

#[test]
fn a_save_opens_exactly_as_it_was_and_so_does_a_save_of_that() {
    let folder = Folder::new();
    strokes::write_mixed_scene(&folder, SIZE);
    folder
        .write("grid.toml", "version = 1\nterrain = { grid = [40, 30], cell-size = [0.1, 0.3], height-offset = 0.25 }");
    folder.write("wide.toml", "version = 1\nterrain = { grid = [17000, 2] }");
    folder.write("sea.toml", "version = 1\nterrain = { heights = [[-9999, -9000], [0, nan]], cell-size = 900 }");
    for (name, seed) in [("mixed.toml", 1), ("survey.asc", 2), ("grid.toml", 3), ("wide.toml", 4), ("sea.toml", 5)] {
        let (mut document, path) = (strokes::open(&folder, name), format!("elsewhere/새 {seed}.toml"));
        for seed in [seed, seed + 100] {
            scribble(&mut document, seed);
            document.save(&folder.place(&path)).unwrap();
            let reopened = strokes::open(&folder, &path);
            assert!(contents(&reopened) == contents(&document) && !document.is_unsaved(), "{name}");
            assert!(facts(&reopened.scene) == facts(&document.scene), "{name}");
            assert_eq!(reopened.usual_file(), folder.path(&path));
            document = reopened;
        }
    }
}

#[test]
fn a_save_replaces_neither_what_was_imported_nor_another_save() {
    let folder = Folder::new();
    strokes::write_mixed_scene(&folder, SIZE);
    let imported = ["mixed.toml", "survey.asc"].map(|name| folder.read(name));
    for (input, saved) in [
        ("mixed.toml", "mixed-edited.toml"),
        ("survey.asc", "survey-edited.toml"),
        ("survey.asc", "survey-edited-2.toml"),
    ] {
        let mut document = strokes::open(&folder, input);
        scribble(&mut document, 1);
        assert!(document.save(&folder.path("mixed.toml")).unwrap_err().to_string().contains("exists"));
        assert!(document.save(&folder.path("new.png")).unwrap_err().to_string().contains(".toml"));
        assert_eq!(document.usual_file(), folder.path(saved));
        document.save(&document.usual_file()).unwrap();
    }
    assert!(["mixed.toml", "survey.asc"].map(|name| folder.read(name)) == imported);

    let mut flags = SceneOptions::default();
    flags.terrain.read.exaggeration = Some(2.0);
    let stretched = Document::open(Some(&folder.path("survey-edited.toml")), &flags, &mut Vec::new()).unwrap();
    assert_eq!(stretched.usual_file(), folder.path("survey-edited-edited.toml"));
}

#[test]
fn a_save_that_another_window_or_an_editor_has_changed_is_not_replaced() {
    let folder = Folder::new();
    strokes::write_survey(&folder, SIZE);
    let (mut first, path) = (strokes::open(&folder, "survey.asc"), folder.path("a.toml"));
    first.save(&path).unwrap();
    let mut second = strokes::open(&folder, "a.toml");
    scribble(&mut second, 1);
    second.save(&path).unwrap();
    first.scene.ground.layers[0].tiling = 77.0;
    assert!(first.is_unsaved() && first.save(&path).is_err());
    first.save(&first.usual_file()).unwrap();
    assert!(contents(&strokes::open(&folder, "a.toml")) == contents(&second) && folder.path("a-edited.toml").exists());
}

#[test]
fn old_maps_go_unless_a_copy_of_the_scene_names_them_and_sources_need_not_stay() {
    let folder = Folder::new();
    strokes::write_mixed_scene(&folder, SIZE);
    let mut document = strokes::open(&folder, "mixed.toml");
    ["survey.asc", "splat.png", "road.png"]
        .into_iter()
        .for_each(|name| std::fs::remove_file(folder.path(name)).unwrap());
    folder.write("a.maps/heights-mine.tif", "the user's own");
    let mut save = |seed| {
        scribble(&mut document, seed);
        document.save(&folder.path("a.toml")).unwrap();
        contents(&document)
    };
    save(1);
    let backed_up = save(2);
    assert_eq!(["a.maps", "a.maps/old"].map(|name| maps_in(&folder, name, "heights-")), [2, 1]);
    folder.write("a.toml.bak", folder.read("a.toml"));
    save(3);
    folder.write("backup.toml", folder.read("a.toml.bak"));
    assert!(contents(&strokes::open(&folder, "backup.toml")) == backed_up);
    assert_eq!(folder.read("a.maps/heights-mine.tif"), b"the user's own");
}

/// A limit on the size of files makes a write fail part of the way, as a full disk does, or else kills the writer there.
#[test]
#[cfg(unix)]
fn a_save_that_runs_out_of_room_or_is_killed_leaves_the_last_one_whole() {
    use std::process::Command;

    use crate::common::program::Run;

    let folder = Folder::new();
    // On the small map the scene's text is the largest file, so the blow falls after all its maps are in place.
    for (size, limits) in [(SIZE, vec![0, 1, 8]), (UVec2::splat(4), vec![0, 2])] {
        strokes::write_survey(&folder, size);
        let mut document = strokes::open(&folder, "survey.asc");
        scribble(&mut document, 1);
        document.save_copy(&folder.path("a.toml")).unwrap();
        let (last, count) = (contents(&document), maps_in(&folder, "a.maps", ""));
        for (blocks, is_killed) in limits.into_iter().flat_map(|blocks| [(blocks, true), (blocks, false)]) {
            let trap = if is_killed { "ulimit -c 0" } else { "trap '' XFSZ" };
            let script = format!("{trap}; ulimit -f {blocks}; exec \"$0\" export survey.asc -o a.toml --force");
            let run = Run::of(
                Command::new("sh").args(["-c", &script, env!("CARGO_BIN_EXE_oreum")]).current_dir(folder.path("")),
            );
            if is_killed {
                assert_eq!(run.status, None, "{}", run.stderr);
            } else {
                run.fails(1, &["not saved", "cannot write"]);
                assert_eq!(
                    maps_in(&folder, "a.maps", ""),
                    count,
                    "a failure, or the kill before it, left files behind"
                );
            }
            assert!(contents(&strokes::open(&folder, "a.toml")) == last, "at {blocks} blocks");
        }
        folder.run("export survey.asc -o a.toml --force").succeeds();
        assert!(contents(&strokes::open(&folder, "a.toml")) == contents(&strokes::open(&folder, "survey.asc")));
    }
}

#[test]
fn a_failed_save_leaves_the_work_unsaved_and_a_recovery_copy_replaces_nothing() {
    let folder = Folder::new();
    strokes::write_survey(&folder, SIZE);
    let mut document = strokes::open(&folder, "survey.asc");
    scribble(&mut document, 1);
    folder.write("a.maps", "a file in the folder's way");
    assert!(document.save(&folder.path("a.toml")).is_err() && document.is_unsaved() && !folder.path("a.toml").exists());
    for name in ["survey-recovered.toml", "survey-recovered-2.toml"] {
        assert_eq!(
            oreum::edit::Autosave::new(Default::default(), None).finish(&mut document).unwrap().unwrap(),
            folder.path(name)
        );
        assert!(contents(&strokes::open(&folder, name)) == contents(&document));
    }
}

#[test]
fn a_save_with_a_damaged_map_or_other_layers_is_refused_with_the_cause() {
    let folder = Folder::new();
    strokes::write_survey(&folder, SIZE);
    let mut document = strokes::open(&folder, "survey.asc");
    let brush = Brush { tool: Tool::Paint(2), radius: 60.0, strength: 1.0, falloff: 0.5 };
    Stroke::still(brush, DVec2::splat(200.0), 0.5).apply(&mut document);
    document.save(&folder.path("a.toml")).unwrap();
    folder.run("pick a.toml --pixel 0,0 --layer grass").fails(1, &["paint for layers after number 1"]);
    folder.run(&format!("pick a.toml --pixel 0,0{}", " --layer grass".repeat(9))).succeeds();
    let names = folder.path("a.maps").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paint = names.filter(|path| path.to_string_lossy().contains("paint-")).min().unwrap();
    image::RgbaImage::new(5, 5).save(paint).unwrap();
    folder.run("pick a.toml --pixel 0,0").fails(1, &["paint-", "5x5", "130x90"]);
}

/// `tests/saved` holds what released versions wrote. Never write those files again.
#[test]
fn saves_of_every_version_open_whole() {
    let (mixed, fitted) = ([19080, 3676, 6321, 2939, 90384], [25302, 40385, 30105, 2807, 18378, 5423]);
    let saves: [(&str, &[u32]); 4] =
        [("scene-v1", &mixed), ("fitted-v1", &fitted), ("scene-v2", &mixed), ("fitted-v2", &fitted)];
    let [mixed, ..] = saves.map(|(name, layer_totals)| {
        let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/saved/{name}.toml"));
        let scene = Scene::load(&SceneOptions::default().with_input(&path).unwrap(), &mut Vec::new()).unwrap();
        let terrain = &scene.terrain;
        assert_eq!((terrain.size(), terrain.cell(), terrain.step()), (UVec2::new(24, 20), DVec2::splat(7.5), 0.0));
        let bits =
            terrain.heights().iter().fold(0_u32, |sum, height| sum.wrapping_mul(31).wrapping_add(height.to_bits()));
        assert_eq!((bits, terrain.void_counts().total()), (971_243_564, 110));
        assert_eq!(terrain.georeference().unwrap().locate(DVec2::ZERO), DVec2::new(500_003.75, 4_100_146.25));
        let images = Weights::new(&scene, &*scene.tile_source().unwrap(), terrain.region()).unwrap().to_images();
        for (layer, &saved) in layer_totals.iter().enumerate() {
            let total: u32 = images[layer / 4].pixels().map(|pixel| u32::from(pixel[layer % 4])).sum();
            assert!(total.abs_diff(saved) < 50, "layer {layer} of {name} has {total}");
        }
        scene
    });
    assert_eq!((mixed.view.light.azimuth, mixed.view.water, mixed.ground.tiling()[1]), (100.0, Some(470.0), 33.3));
}

#[test]
fn a_save_with_a_sea_a_cut_border_and_a_placed_texture_opens_whole() {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/saved/coast-v2.toml");
    let scene = Scene::load(&SceneOptions::default().with_input(&path).unwrap(), &mut Vec::new()).unwrap();
    assert_eq!(scene.terrain.void_counts(), VoidCounts { holes: 11, sea: 305, outside: 434 });
    assert_eq!((scene.view.water, scene.cuts_voids(), scene.ground.layers.len()), (Some(0.0), true, 2));
    // The image starts 20 cells east and 6 south of the terrain's corner, and its third band is shown as red.
    let image = scene.ground.image.unwrap();
    assert!(image.corner.abs_diff_eq(DVec2::new(19.5, 5.5), 1e-6) && image.pixels[(1, 0)].0 == [200, 40, 60, 255]);
}

#[test]
fn the_copied_command_opens_the_same_view() {
    #[derive(clap::Parser)]
    struct Line {
        input: std::path::PathBuf,
        #[command(flatten)]
        flags: SceneOptions,
    }
    let open = |words: Vec<String>| {
        let line: Line = clap::Parser::try_parse_from(words).unwrap();
        Document::open(Some(&line.input), &line.flags, &mut Vec::new()).unwrap()
    };
    let folder = Folder::new();
    strokes::write_survey(&folder, SIZE);
    let input = folder.write("it's a map.asc", folder.read("survey.asc"));
    let flags = "--exaggeration 1.5 --voids cut --layer grass --layer rock --eye -5,900,20.25 --target 400,700,300 --quality low --enable shadows --ambient 0.1";
    let mut document =
        open(["oreum", input.to_str().unwrap()].into_iter().chain(flags.split(' ')).map(String::from).collect());
    let scene = &mut document.scene;
    (scene.view.light.azimuth, scene.view.drawing.wireframe, scene.path.name) = (-12.5, true, "strip".into());
    scene.ground.layers[1].tiling = 2.5;
    assert_eq!(facts(&open(shlex::split(&document.command_line()).unwrap()).scene), facts(&document.scene));
}
