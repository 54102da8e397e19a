//! Recovery copies: kept up to date beside the editing, offered after a crash, and gone once the work is saved.

use std::time::Duration;

use fastrand::Rng;
use oreum::edit::{Autosave, Document, RecoveryCopy};
use oreum::glam::UVec2;

use crate::common::program::Folder;
use crate::common::strokes::{self, Stroke, contents, scribble};

fn with_survey(size: UVec2) -> (Folder, Document, Autosave) {
    let folder = Folder::new();
    strokes::write_survey(&folder, size);
    let document = strokes::open(&folder, "survey.asc");
    (folder, document, Autosave::new(Duration::ZERO, None))
}

/// Polls as the window does, until there is nothing left to do.
fn settle(autosave: &mut Autosave, document: &mut Document) {
    autosave.poll(document).unwrap();
    while autosave.next_poll().is_some() {
        std::thread::sleep(Duration::from_millis(1));
        autosave.poll(document).unwrap();
    }
}

fn find(folder: &Folder, name: &str) -> Vec<RecoveryCopy> {
    RecoveryCopy::find(Some(&folder.path(name)))
}

#[test]
fn the_copy_follows_strokes_undo_and_tiling_and_goes_when_nothing_is_unsaved() {
    let (folder, mut document, mut autosave) = with_survey(UVec2::new(60, 50));
    settle(&mut autosave, &mut document);
    assert_eq!(folder.names(), ["survey.asc"]);
    let edits: [fn(&mut Document); 3] = [
        |document| scribble(document, 1),
        |document| (0..3).for_each(|_| assert!(document.undo())),
        |document| document.scene.ground.layers[0].tiling = 77.0,
    ];
    for edit in edits {
        edit(&mut document);
        settle(&mut autosave, &mut document);
        let copy = strokes::open(&folder, "survey-recovered.toml");
        assert!(contents(&copy) == contents(&document) && copy.scene.ground.tiling() == document.scene.ground.tiling());
        assert!(find(&folder, "survey.asc").is_empty(), "a copy that a window is keeping is offered to another");
    }
    let maps = folder.path("survey-recovered.maps").read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(maps.filter(|name| name.to_string_lossy().starts_with("heights") || name == "old").count(), 1);

    document.save(&document.usual_file()).unwrap();
    settle(&mut autosave, &mut document);
    assert_eq!(folder.names(), ["survey-edited.maps", "survey-edited.toml", "survey.asc"]);
}

#[test]
fn strokes_between_the_slices_of_a_copy_leave_it_as_the_scene_was_at_one_moment() {
    let folder = Folder::new();
    folder.write("flat.toml", "version = 2\nterrain.grid = [2500, 2000]\nlayer = [{}, {}]");
    let (mut document, mut random) = (strokes::open(&folder, "flat.toml"), Rng::with_seed(1));
    let (mut autosave, mut turn) = (Autosave::new(Duration::ZERO, None), 0);
    // While it copies it asks to be polled at once, and once it writes it asks for later.
    while turn == 0 || autosave.next_poll().is_some_and(|then| then <= std::time::Instant::now()) {
        Stroke::random(&mut random, &document, turn).apply(&mut document);
        autosave.poll(&mut document).unwrap();
        turn += 1;
    }
    settle(&mut autosave, &mut document);
    assert!(contents(&strokes::open(&folder, "flat-recovered.toml")) == contents(&document), "after {turn} strokes");
}

#[test]
fn after_a_crash_the_work_is_offered_for_its_own_file_and_is_saved_where_it_would_have_been() {
    let (folder, mut document, mut autosave) = with_survey(UVec2::new(60, 50));
    document.save(&folder.path("a.toml")).unwrap();
    folder.write("a.asc", folder.read("survey.asc"));
    scribble(&mut document, 1);
    settle(&mut autosave, &mut document);
    // As a kill would: the lock goes, and nothing more is written.
    drop(autosave);
    assert!(find(&folder, "a.asc").is_empty());
    // The user may repeat the first command, and never have typed the save's name.
    let by_first_name = find(&folder, "survey.asc").pop().unwrap();
    let recovered = strokes::open(&folder, "survey.asc").recover(&by_first_name, &mut Vec::new()).unwrap();
    assert_eq!(recovered.usual_file().canonicalize().unwrap(), folder.path("a.toml").canonicalize().unwrap());
    drop(by_first_name);

    let copy = find(&folder, "a.toml").pop().unwrap();
    let mut recovered = strokes::open(&folder, "a.toml").recover(&copy, &mut Vec::new()).unwrap();
    assert!(contents(&recovered) == contents(&document) && recovered.is_unsaved());
    assert_eq!(recovered.usual_file(), folder.path("a.toml"));

    // Work that was saved since is not replaced.
    let mut later = strokes::open(&folder, "a.toml");
    scribble(&mut later, 2);
    later.save(&folder.path("a.toml")).unwrap();
    assert_eq!(later.recover(&copy, &mut Vec::new()).unwrap().usual_file(), folder.path("a-edited.toml"));

    let mut autosave = Autosave::new(Duration::ZERO, Some(copy));
    settle(&mut autosave, &mut recovered);
    assert!(folder.path("a-recovered.toml").exists());
    recovered.save(&recovered.usual_file()).unwrap();
    assert_eq!(autosave.finish(&mut recovered).unwrap(), None);
    assert!(!folder.names().iter().any(|name| name.contains("recovered")));
    assert!(contents(&strokes::open(&folder, "a-edited.toml")) == contents(&document));
}

#[test]
fn a_copy_that_the_user_has_saved_over_or_renamed_is_theirs() {
    let (folder, mut document, mut autosave) = with_survey(UVec2::new(60, 50));
    scribble(&mut document, 1);
    settle(&mut autosave, &mut document);
    let (first, mut other) = (contents(&document), strokes::open(&folder, "survey-recovered.toml"));
    folder.write("my-recovered.toml", folder.read("survey-recovered.toml"));
    scribble(&mut other, 2);
    other.save(&other.usual_file()).unwrap();

    scribble(&mut document, 3);
    let path = autosave.finish(&mut document).unwrap().unwrap();
    assert!(path.ends_with("survey-recovered-2.toml"));
    for (name, held) in [
        ("my-recovered.toml", first),
        ("survey-recovered.toml", contents(&other)),
        ("survey-recovered-2.toml", contents(&document)),
    ] {
        assert!(contents(&strokes::open(&folder, name)) == held, "{name}");
    }
    assert_eq!(find(&folder, "survey.asc").iter().map(RecoveryCopy::path).collect::<Vec<_>>(), [&path]);
    std::fs::write(&path, std::fs::read_to_string(&path).unwrap().replace("saved-by-oreum = true", "")).unwrap();
    assert!(find(&folder, "survey.asc").is_empty());
}
