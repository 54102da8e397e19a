//! A document whose files change: what notices that, and what a reopening keeps.

use oreum::edit::Document;
use oreum::glam::DVec3;
use oreum::scene::Quality;

use crate::common::program::Folder;
use crate::common::strokes;

fn reopened(folder: &Folder, document: &Document, text: &str) -> Document {
    folder.write("scene.toml", format!("version = 1\n{text}"));
    assert!(document.changed_files().is_some());
    let new = document.reopen(&mut Vec::new()).unwrap();
    assert_eq!(new.changed_files(), None);
    new
}

#[test]
fn the_user_s_settings_last_until_the_file_changes_them() {
    let folder = Folder::new();
    folder.write("scene.toml", "version = 1\nterrain.grid = [4, 4]\ndrawing.quality = 'low'");
    let (mut document, eye) = (strokes::open(&folder, "scene.toml"), DVec3::new(1.0, 9.0, 2.0));
    let scene = &mut document.scene;
    (scene.view.camera.eye, scene.view.light.azimuth, scene.drawing_options.quality) = (eye, 77.0, Some(Quality::High));
    scene.drawing_options.path = Some("strip".into());
    let settings = |Document { scene, .. }: &Document| {
        (scene.view.camera.eye, scene.view.light.azimuth, scene.drawing_options.quality)
    };

    // Another terrain is framed from elsewhere, and yet the camera stays.
    let document = reopened(&folder, &document, "terrain.grid = [9, 9]\ndrawing.quality = 'low'");
    assert_eq!(settings(&document), (eye, 77.0, Some(Quality::High)));
    assert!(document.scene.terrain.size().x == 10 && document.scene.path.name == "strip" && document.home().eye != eye);

    let text = "terrain.grid = [9, 9]\ndrawing.quality = 'medium'\nlight.sun = [10, 24]\ncamera.eye = [3, 8, 3]";
    let document = reopened(&folder, &document, text);
    assert_eq!(settings(&document), (DVec3::new(3.0, 8.0, 3.0), 10.0, Some(Quality::Medium)));
}

#[test]
fn a_new_map_in_a_material_and_a_new_sidecar_are_changes_and_its_own_save_is_none() {
    let folder = Folder::new();
    let picture = |name| image::GrayImage::new(2, 2).save(folder.place(name)).unwrap();
    picture("moss/color.png");
    folder.write("map.asc", "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 5\n1 2\n3 4");
    folder.write("scene.toml", "version = 1\nterrain.file = 'map.asc'\n[[layer]]\nmaterial = 'moss'");
    let mut document = strokes::open(&folder, "scene.toml");

    folder.write("moss/notes.txt", "no map");
    assert_eq!(document.changed_files(), None);
    picture("moss/roughness.png");
    let with_a_map = document.changed_files().unwrap();
    folder.write("map.prj", "");
    assert!(document.changed_files().unwrap() != with_a_map);

    std::fs::remove_file(folder.path("map.prj")).unwrap();
    document = document.reopen(&mut Vec::new()).unwrap();
    document.save(&folder.path("saved.toml")).unwrap();
    assert_eq!(document.changed_files(), None);
}
