//! A whole sitting at the window, and the ways that one can end.

use oreum::glam::{DVec2, UVec2};

use super::desktop::{Desktop, wait_for};
use super::is_alike;
use crate::common::program::Run;
use crate::common::strokes::{self, contents};
use crate::common::terrains;

const OPEN: &str = "survey.asc --size 640x560 --quality low";
const STROKE: &str = "mousemove 420 290 mousedown 1 sleep 0.3 mousemove 450 300 sleep 0.3 mouseup 1";

fn desktop() -> Desktop {
    let desktop = Desktop::new();
    strokes::write_survey(&desktop.folder, UVec2::new(90, 70));
    desktop
}

#[test]
fn switch_path_resize_sculpt_paint_undo_save_and_quit() {
    let desktop = desktop();
    let (folder, imported) = (&desktop.folder, desktop.folder.read("survey.asc"));
    let window = desktop.open(&mut desktop.command(OPEN));
    // The panel's list of paths, and the first in it.
    window.click(70, 373);
    window.click(50, 138);
    window.wait_for_title("Oreum - list");
    window.xdotool("windowsize ID 700 580");
    let first = wait_for("the new size", || Some(window.screenshot()).filter(|shot| shot.width() == 700));

    // "Raise", with a press on the panel that must not reach the ground behind it.
    window.click(78, 100);
    assert!(window.screenshot() == first);
    window.xdotool(STROKE);
    window.wait_for_title("* survey.asc");
    let sculpted = window.screenshot();
    // The last layer.
    window.click(44, 331);
    window.xdotool(STROKE);
    let painted = window.screenshot();
    window.xdotool(&format!("key 3 bracketright {STROKE}"));
    assert!(sculpted != first && painted != sculpted && window.screenshot() != painted);
    window.xdotool("key ctrl+z ctrl+z");
    assert!(is_alike(&window.screenshot(), &sculpted));
    window.xdotool("key ctrl+y");

    window.answer("Escape", "Escape");
    window.xdotool("key ctrl+s");
    window.wait_for_title("survey-edited.toml - Oreum");
    window.quit();
    Run::of(&mut desktop.command("render survey-edited.toml -o saved.png")).succeeds();
    assert!(image::open(folder.path("saved.png")).unwrap().into_rgb8() == painted);
    assert!(folder.read("survey.asc") == imported && !folder.path("survey-recovered.toml").exists());
}

#[test]
fn opening_and_closing_ask_first_and_a_bad_file_keeps_what_was_open() {
    let desktop = desktop();
    let folder = &desktop.folder;
    folder.write("bad.png", "no picture");
    folder.write("flat.toml", "version = 1\nterrain.grid = [8, 8]");
    let window = desktop.open(&mut desktop.command(OPEN));
    let open = |name: &str, answer: &str| {
        window.xdotool(&format!("key ctrl+o type {name}"));
        window.answer("Return", answer);
    };
    window.xdotool(&format!("key 2 {STROKE} mousemove 639 559"));
    let sculpted = window.screenshot();
    open("bad.png", "");
    let is_red = |pixel: &image::Rgb<u8>| pixel[0] > 200 && pixel[1] < 140 && pixel[1] == pixel[2];
    wait_for("the error to show", || desktop.screen(640, 560).pixels().any(is_red).then_some(()));
    // Esc closes the error. Had it asked to quit, the dialog would take the next keys.
    window.answer("Escape", "");
    assert!(!desktop.screen(640, 560).pixels().any(is_red));
    assert!(window.screenshot() == sculpted);
    window.wait_for_title("* survey.asc");

    open("flat.toml", "Return");
    window.wait_for_title("flat.toml");
    assert!(contents(&strokes::open(folder, "survey-edited.toml")) != contents(&strokes::open(folder, "survey.asc")));
    window.xdotool(&format!("key 2 {STROKE}"));
    window.wait_for_title("* flat.toml");
    // On a Mac this is Cmd-Q.
    window.answer("super+q", "Escape");
    window.answer("Escape", "");
    window.xdotool("key Delete");
    assert!(window.status().success());
    assert!(!folder.names().iter().any(|name| name.starts_with("flat-") || name.contains("recovered")));
}

#[test]
fn a_streamed_terrain_settles_on_the_picture_that_render_draws_and_takes_no_stroke() {
    let desktop = Desktop::new();
    let folder = &desktop.folder;
    folder.write_r32("a.r32", &terrains::hills(UVec2::splat(769), DVec2::ONE, 1));
    let flags = "a.r32 --size 640x560 --memory-budget 8 --eye 700,560,700 --target 600,490,600";
    let window = desktop.open(&mut desktop.command(flags));
    window.xdotool("mousemove 420 290 key 2");
    window.wait_until_idle();
    Run::of(&mut desktop.command(&format!("render {flags} -o a.png"))).succeeds();
    assert!(image::open(folder.path("a.png")).unwrap().into_rgb8() == window.screenshot());
    window.xdotool(STROKE);
    // With unsaved work it would ask first.
    window.quit();
}

#[test]
fn closing_the_terminal_leaves_a_recovery_copy() {
    let desktop = desktop();
    let window = desktop.open(&mut desktop.command(OPEN));
    window.xdotool(&format!("key 2 {STROKE}"));
    window.wait_for_title("* survey.asc");
    window.signal("HUP");
    assert_eq!(window.status().code(), Some(1));
    let [recovered, imported] =
        ["survey-recovered.toml", "survey.asc"].map(|name| contents(&strokes::open(&desktop.folder, name)));
    assert!(recovered != imported);
}

#[test]
fn after_kill_9_the_strokes_are_offered_until_they_are_recovered_and_saved() {
    let desktop = desktop();
    let folder = &desktop.folder;
    let window = desktop.open(&mut desktop.command(OPEN));
    window.xdotool(&format!("key 2 {STROKE} mousemove 639 559"));
    let sculpted = window.screenshot();
    wait_for("the recovery copy", || folder.path("survey-recovered.toml").exists().then_some(()));
    window.signal("KILL");
    assert_eq!(window.status().code(), None);
    std::fs::remove_file(folder.path("oreum-001.png")).unwrap();

    let window = desktop.open(&mut desktop.command(OPEN));
    window.wait_until_idle();
    window.answer("Escape", "");
    window.quit();

    let window = desktop.open(&mut desktop.command(OPEN));
    window.wait_until_idle();
    window.answer("Return", "");
    window.wait_for_title("* survey.asc");
    assert!(is_alike(&window.screenshot(), &sculpted));
    window.xdotool("key ctrl+s");
    window.wait_for_title("survey-edited.toml - Oreum");
    window.quit();
    assert!(!folder.names().iter().any(|name| name.contains("recovered")));
}

#[test]
fn a_walk_keeps_the_eye_at_head_height() {
    let desktop = desktop();
    let window = desktop.open(&mut desktop.command(OPEN));
    window.xdotool(
        "mousemove 420 290 key g keydown shift keydown w sleep 1 keyup w keyup shift key ctrl+shift+s type walk",
    );
    window.xdotool("key Return");
    window.wait_for_title("walk.toml");
    window.quit();
    let scene = strokes::open(&desktop.folder, "walk.toml").scene;
    let eye = scene.view.camera.eye;
    assert!((eye.y - scene.terrain.ground_under(eye).unwrap() - 1.7).abs() < 1e-6, "{eye}");
}
