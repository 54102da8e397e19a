//! What a save must leave alone, and what a saved scene must survive: links, copies, edits by hand and lost materials.

use std::fs;

use fastrand::Rng;
use image::{Rgb, RgbImage};
use oreum::edit::{Brush, Document, Tool};
use oreum::glam::{DVec2, UVec2};
use oreum::scene::{Scene, SceneOptions, Weights};

use crate::common::program::Folder;
use crate::common::strokes::{self, Stroke, contents, scribble};

const SIZE: UVec2 = UVec2::new(60, 50);

fn with_scene() -> Folder {
    let folder = Folder::new();
    strokes::write_mixed_scene(&folder, SIZE);
    folder
}

/// Edits, saves, and gives what the save must hold.
fn edit_and_save(folder: &Folder, document: &mut Document, name: &str, seed: u64) -> strokes::Contents {
    scribble(document, seed);
    document.save(&folder.place(name)).unwrap();
    contents(document)
}

fn text(folder: &Folder, name: &str) -> String {
    String::from_utf8(folder.read(name)).unwrap()
}

#[test]
fn a_copy_under_any_name_or_in_utf_16_keeps_its_maps_in_place_and_opens() {
    let folder = with_scene();
    let mut document = strokes::open(&folder, "mixed.toml");
    let mut copies = Vec::new();
    for (seed, name) in (0..).zip(["a.bak", "a copy", ".a.toml.swp", "a.toml~", "notepad.txt"]) {
        copies.push((name, edit_and_save(&folder, &mut document, "a.toml", seed)));
        let wide = format!("\u{FEFF}{}", text(&folder, "a.toml")).encode_utf16().flat_map(u16::to_le_bytes).collect();
        folder.write(name, if name == "notepad.txt" { wide } else { folder.read("a.toml") });
    }
    edit_and_save(&folder, &mut document, "a.toml", 9);
    assert!(!folder.path("a.maps/old").exists());
    for (name, saved) in copies {
        assert!(contents(&strokes::open(&folder, name)) == saved, "{name}");
    }
    assert_eq!(strokes::open(&folder, "a.bak").usual_file(), folder.path("a-edited.toml"));
}

#[test]
fn a_scene_that_comes_back_from_elsewhere_finds_the_maps_that_were_replaced() {
    let folder = with_scene();
    let mut document = strokes::open(&folder, "mixed.toml");
    let first = edit_and_save(&folder, &mut document, "a.toml", 1);
    let in_an_editor = folder.read("a.toml");
    (2..5).for_each(|seed| _ = edit_and_save(&folder, &mut document, "a.toml", seed));
    folder.write("a.toml", in_an_editor);
    assert!(contents(&strokes::open(&folder, "a.toml")) == first);
    fs::remove_dir_all(folder.path("a.maps/old")).unwrap();
    assert!(
        contents(&strokes::open(&folder, "a.toml")) == first,
        "its maps were left in the folder that may be deleted"
    );

    fs::rename(folder.path("a.toml"), folder.path("b.toml")).unwrap();
    fs::rename(folder.path("a.maps"), folder.path("b.maps")).unwrap();
    folder.write("protected.bak", text(&folder, "b.toml").replace("saved-by-oreum = true", ""));
    edit_and_save(&folder, &mut strokes::open(&folder, "b.toml"), "b.toml", 5);
    assert!(contents(&strokes::open(&folder, "protected.bak")) == first);
}

#[test]
fn a_scene_whose_maps_another_save_moves_while_it_is_being_opened_opens_as_it_was_read() {
    let folder = with_scene();
    let mut document = strokes::open(&folder, "mixed.toml");
    edit_and_save(&folder, &mut document, "a.toml", 1);
    let (options, first) =
        (SceneOptions::default().with_input(&folder.path("a.toml")).unwrap(), document.scene.clone());
    edit_and_save(&folder, &mut document, "a.toml", 2);
    let opened = Scene::load(&options, &mut Vec::new()).unwrap();
    assert!(opened.terrain.heights() == first.terrain.heights() && opened.paint == first.paint);

    folder.run("pick a.toml --pixel 0,0 --layer grass --layer rock").fails(1, &["for 3 layers, and there are 2"]);
    let mut flags = SceneOptions::default();
    flags.terrain.read.nodata = Some(oreum::formats::Nodata::Value(500.0));
    let with_voids = Document::open(Some(&folder.path("a.toml")), &flags, &mut Vec::new()).unwrap();
    assert_eq!(with_voids.usual_file(), folder.path("a-edited.toml"));
}

#[test]
fn a_map_stays_if_a_scene_in_another_folder_has_used_it_or_the_user_has_changed_it() {
    let folder = with_scene();
    let mut document = strokes::open(&folder, "survey.asc");
    let first = edit_and_save(&folder, &mut document, "a.toml", 1);
    folder.write("far/away.toml", text(&folder, "a.toml").replace("a.maps", "../a.maps"));
    strokes::open(&folder, "far/away.toml");
    let second = edit_and_save(&folder, &mut document, "a.toml", 2);

    let heights = text(&folder, "a.toml").split('"').nth(1).unwrap().to_owned();
    folder.write(&heights, "changed in another program");
    document.save(&folder.path("a.toml")).unwrap();
    assert!(contents(&strokes::open(&folder, "a.toml")) == second);
    edit_and_save(&folder, &mut document, "a.toml", 3);
    fs::remove_dir_all(folder.path("a.maps/old")).unwrap();
    assert_eq!(folder.read(&heights), b"changed in another program");
    assert!(contents(&strokes::open(&folder, "far/away.toml")) == first);
}

#[test]
#[cfg(unix)]
fn a_linked_folder_of_maps_and_a_linked_scene_are_saved_through_and_open_by_either_name() {
    use std::os::unix::fs::symlink;

    let folder = with_scene();
    folder.write("d/store/heights-0123456789abcdef.tif", "another scene's");
    symlink("d/store", folder.path("s.maps")).unwrap();
    folder.run("export mixed.toml -o s.toml").succeeds();
    let mut document = strokes::open(&folder, "s.toml");
    let saved = edit_and_save(&folder, &mut document, "s.toml", 1);
    assert!(contents(&strokes::open(&folder, "s.toml")) == saved);
    assert!(folder.path("d/store/heights-0123456789abcdef.tif").exists());

    // At first the link leads to nothing.
    symlink("../d/real.toml", folder.place("links/link.toml")).unwrap();
    folder.run("export mixed.toml -o links/link.toml --force").succeeds();
    let saved = edit_and_save(&folder, &mut strokes::open(&folder, "links/link.toml"), "links/link.toml", 2);
    for name in ["links/link.toml", "d/real.toml"] {
        assert!(contents(&strokes::open(&folder, name)) == saved, "{name}");
    }
    assert!(folder.path("links/link.toml").is_symlink() && folder.path("links").read_dir().unwrap().count() == 1);
}

#[test]
fn of_two_exports_at_once_one_is_whole_and_without_force_neither_is_lost() {
    let folder = with_scene();
    let high = |name: &str| strokes::open(&folder, name).scene.terrain.span().high;
    let unit = high("survey.asc");
    for round in 0..12 {
        let (name, force) = if round < 9 { ("r".into(), "--force") } else { (format!("new{round}"), "") };
        let factors = [2 * round + 1, 2 * round + 2];
        let start = |factor| {
            let mut command =
                folder.command(&format!("export survey.asc --exaggeration {factor} -o {name}.toml {force}"));
            command.stdout(std::process::Stdio::null()).stderr(std::process::Stdio::null()).spawn().unwrap()
        };
        let have_won = factors.map(start).map(|mut child| child.wait().unwrap().success());
        let winner = factors.iter().position(|&factor| high(&format!("{name}.toml")) == unit * factor as f32).unwrap();
        assert!(have_won[winner] && have_won[1 - winner] != force.is_empty());
        // The loser was refused at its start, or else its scene is kept.
        let kept = format!("{name}-kept.toml");
        assert!(!folder.path(&kept).exists() || high(&kept) == unit * factors[1 - winner] as f32);
    }
}

/// Each layer's paint and its whole weight at every sample, by the layer's name.
fn by_name(scene: &Scene, name: &str) -> (Option<image::GrayImage>, Vec<u8>) {
    let layer = scene.ground.layers.iter().position(|layer| layer.material.name == name).unwrap();
    let weights = Weights::new(scene, &*scene.tile_source().unwrap(), scene.terrain.region()).unwrap().to_images();
    let weights = weights[layer / 4].pixels().map(|pixel| pixel[layer % 4]).collect();
    (scene.paint.as_ref().unwrap().of_layer(layer), weights)
}

#[test]
fn paint_and_splat_weights_stay_with_their_layers_when_one_is_inserted_or_deleted() {
    let folder = with_scene();
    for input in ["survey.asc", "mixed.toml"] {
        let mut document = strokes::open(&folder, input);
        let names: Vec<_> = document.scene.ground.layers.iter().map(|layer| layer.material.name.clone()).collect();
        let painted = [2, names.len() - 1];
        for layer in painted {
            let brush = Brush { tool: Tool::Paint(layer), radius: 60.0, strength: 1.0, falloff: 0.5 };
            Stroke::still(brush, DVec2::splat(50.0 * layer as f64), 0.5).apply(&mut document);
        }
        document.save_copy(&folder.path("a.toml")).unwrap();
        let saved = text(&folder, "a.toml");
        let (head, tail) = saved.split_once("[camera]").unwrap();
        let blocks: Vec<_> = head.split("[[layer]]").collect();
        let reopened = |blocks: Vec<&str>| {
            folder.write("b.toml", format!("{}[camera]{tail}", blocks.join("[[layer]]")));
            strokes::open(&folder, "b.toml").scene
        };
        let keeps_paint = |scene: &Scene, layer: usize| {
            let (before, after) = (by_name(&document.scene, &names[layer]), by_name(scene, &names[layer]));
            assert!(before.0.is_some() && before.0 == after.0, "{input}: {}", names[layer]);
        };
        for place in 1..=names.len() {
            // It holds nowhere, so it must change no other layer's weight.
            let new = "\nname = 'new'\nrule = { min-height = 9000 }\n";
            let mut inserted = blocks.clone();
            inserted.insert(place, new);
            let scene = reopened(inserted);
            painted.into_iter().for_each(|layer| keeps_paint(&scene, layer));
            // Noise differs by a layer's place, so only weights from maps can be compared, where no rule is above them.
            if input == "mixed.toml" && place > 1 {
                let (before, after, snow) =
                    (by_name(&document.scene, "clay").1, by_name(&scene, "clay").1, by_name(&document.scene, "snow").1);
                let (other_snow, mut compared) = (by_name(&scene, "snow").1, 0);
                for index in (0..snow.len()).filter(|&index| snow[index] == 0 && other_snow[index] == 0) {
                    assert!(before[index].abs_diff(after[index]) <= 1, "at {place}");
                    compared += 1;
                }
                assert!(compared > 100, "{compared}");
            }

            let mut deleted = blocks.clone();
            deleted.remove(place);
            let scene = reopened(deleted);
            painted.into_iter().filter(|layer| layer + 1 != place).for_each(|layer| keeps_paint(&scene, layer));
        }
        // Each of them can be left as the base.
        for first in 1..=names.len() {
            reopened([&blocks[..1], &blocks[first..]].concat());
        }
    }
}

#[test]
fn a_texture_or_material_that_is_gone_at_the_save_is_copied_from_memory() {
    let folder = with_scene();
    let mut random = Rng::with_seed(1);
    for name in ["photo.png", "cliff/color.png", "cliff/normal_gl.png", "cliff/rough.png", "cliff/height.png"] {
        RgbImage::from_fn(8, 8, |_, _| Rgb([random.u8(..); 3])).save(folder.place(name)).unwrap();
    }
    folder.write("draped.toml", "version = 2\nterrain.file = 'survey.asc'\nsurface.texture = 'photo.png'");
    folder.write("layered.toml", "version = 2\nterrain.file = 'survey.asc'\nlayer = [{}, { material = 'cliff' }]");
    for (input, gone) in [("draped.toml", "photo.png"), ("layered.toml", "cliff/color.png")] {
        let mut document = strokes::open(&folder, input);
        let layers = format!("{:?}", document.scene.ground.layers);
        fs::remove_file(folder.path(gone)).unwrap();
        document.save_copy(&folder.path("first.toml")).unwrap();
        strokes::open(&folder, "first.toml").save_copy(&folder.path("second.toml")).unwrap();
        fs::remove_dir_all(folder.path("first.maps")).unwrap();
        assert!(format!("{:?}", strokes::open(&folder, "second.toml").scene.ground.layers) == layers, "{input}");
    }
}

#[test]
fn heights_and_paint_come_out_of_a_save_whose_material_is_gone_and_a_new_save_still_names_it() {
    let folder = with_scene();
    let mut document = strokes::open(&folder, "mixed.toml");
    let saved = edit_and_save(&folder, &mut document, "a.toml", 1);
    folder.run("export a.toml -o before.r32 --weights before.png").succeeds();
    fs::rename(folder.path("art"), folder.path("unplugged")).unwrap();

    folder.run("info a.toml").succeeds();
    assert!(folder.run("export a.toml -o after.r32 --weights after.png").succeeds().stderr.contains("grey stands in"));
    for [before, after] in [["before.r32", "after.r32"], ["before_0.png", "after_0.png"]] {
        assert!(folder.read(before) == folder.read(after));
    }
    folder.run("render a.toml -o out.png").fails(1, &["a.toml, line", "clay.png"]);
    folder.run("export a.toml -o b.toml").succeeds();
    fs::rename(folder.path("unplugged"), folder.path("art")).unwrap();
    let reopened = strokes::open(&folder, "b.toml");
    assert!(contents(&reopened) == saved);
    assert_eq!(reopened.scene.ground.layers[1].material.albedo, document.scene.ground.layers[1].material.albedo);

    // Heights need no other picture at all.
    let maps = folder.path("a.maps").read_dir().unwrap().map(|entry| entry.unwrap().path());
    maps.filter(|path| ["paint-", "splat-"].iter().any(|kind| path.to_string_lossy().contains(kind)))
        .for_each(|path| fs::remove_file(path).unwrap());
    folder.run("export a.toml -o after.r32 --force").succeeds();
    assert!(folder.read("before.r32") == folder.read("after.r32"));
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_toml_cannot_hold_stop_neither_a_save_nor_a_recovery() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let folder = with_scene();
    for odd in [&b"caf\xE9"[..], b"back\\slash", b"new\nline"].map(OsStr::from_bytes) {
        let material = folder.path("").join(odd);
        fs::create_dir(&material).unwrap();
        RgbImage::from_pixel(2, 2, Rgb([9, 80, 7])).save(material.join("color.png")).unwrap();
        let mut flags = SceneOptions::default();
        flags.ground.layers = vec![std::path::PathBuf::from("grass").into(), material.clone().into()];
        let mut document = Document::open(Some(&folder.path("survey.asc")), &flags, &mut Vec::new()).unwrap();
        scribble(&mut document, 1);
        let (recovered, saved) = (
            oreum::edit::Autosave::new(Default::default(), None).finish(&mut document).unwrap().unwrap(),
            material.with_extension("toml"),
        );
        document.save(&saved).unwrap();
        for path in [recovered, saved] {
            let reopened = Document::open(Some(&path), &Default::default(), &mut Vec::new()).unwrap();
            assert!(contents(&reopened) == contents(&document));
            assert_eq!(reopened.scene.ground.layers[1].material.albedo[(1, 1)], Rgb([9, 80, 7]));
        }
    }
}
