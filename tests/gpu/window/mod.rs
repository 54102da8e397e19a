//! The real window, under Xvfb and headless Weston.

pub mod desktop;
mod editing;
mod watching;

use oreum::glam::{DVec2, UVec2};

use crate::common::program::{Folder, Run};
use crate::common::terrains;
use desktop::{Desktop, Weston, is_alike, wait_for};

/// `OREUM_TEST_HEIGHTMAP` names a file to open in place of made-up hills.
fn scene(folder: &Folder) -> String {
    let hills = folder.write_r32("hills.r32", &terrains::hills(UVec2::splat(100), DVec2::ONE, 1));
    let file = std::env::var_os("OREUM_TEST_HEIGHTMAP").map_or(hills, |path| std::path::absolute(path).unwrap());
    let name = format!("map.{}", file.extension().unwrap().display());
    std::os::unix::fs::symlink(file, folder.path(&name)).unwrap();
    format!("{name} --size 320x200")
}

#[test]
fn the_window_shows_what_render_draws_and_obeys_the_mouse_and_keys() {
    let desktop = Desktop::new();
    let scene = scene(&desktop.folder);
    Run::of(&mut desktop.command(&format!("render {scene} -o expected.png"))).succeeds();
    let expected = image::open(desktop.folder.path("expected.png")).unwrap().into_rgb8();

    let window = desktop.open(&mut desktop.command(&format!("{scene} --panel=false")));
    wait_for("the picture to reach the screen", || is_alike(&desktop.screen(320, 200), &expected).then_some(()));
    assert!(window.xdotool("getwindowname ID").ends_with(" ms"));
    window.wait_until_idle();

    let drag =
        |button| format!("mousemove 100 100 mousedown {button} mousemove 120 105 mousemove 140 110 mouseup {button}");
    let hold = |key| format!("keydown {key} sleep 0.3 keyup {key}");
    let mut seen = vec![expected.clone()];
    for input in [drag(1), drag(3), "click 4".into(), hold("w"), hold("a"), hold("e"), "key t sleep 0.5 key t".into()] {
        window.xdotool(&input);
        let moved = window.screenshot();
        assert!(!seen.contains(&moved), "{input} showed nothing new");
        seen.push(moved);
        window.xdotool("key r");
        assert!(window.screenshot() == expected, "R did not undo {input}");
    }

    for input in ["click --repeat 60 --delay 1 4", "keydown shift keydown q sleep 1 keyup q keyup shift"] {
        window.xdotool(input);
        window.wait_until_idle();
        let ground = window.screenshot();
        window.xdotool("key Tab");
        assert!(window.screenshot() != ground, "after {input} there is no terrain in sight");
        window.xdotool("key Tab");
    }
    window.xdotool("key r");
    assert!(window.screenshot() == expected);
    window.xdotool("keydown l sleep 0.5 keyup l");
    let under_another_sun = window.screenshot();
    assert!(under_another_sun != expected);
    window.xdotool("key Tab");
    assert!(window.screenshot() != under_another_sun);
    window.xdotool("key Tab key p");
    wait_for("another path", || (!window.xdotool("getwindowname ID").contains("instanced")).then_some(()));
    window.wait_until_idle();
    window.quit();
}

#[test]
fn the_window_survives_resizing_minimising_and_full_screen() {
    let desktop = Desktop::new();
    let _manager = desktop.window_manager();
    let window = desktop.open(&mut desktop.command(&scene(&desktop.folder)));
    let reaches =
        |size: (u32, u32)| wait_for("the new size", || (window.screenshot().dimensions() == size).then_some(()));

    window.xdotool("key t windowsize ID 500 90 windowsize ID 1 1 windowsize ID 33 400 windowsize ID 211 157");
    reaches((211, 157));
    // The turntable is still on, and yet a minimised window draws nothing.
    window.xdotool("windowminimize --sync ID");
    window.wait_until_idle();
    window.xdotool("windowactivate --sync ID");
    let before = desktop.screen(800, 600);
    wait_for("the turntable to go on", || (desktop.screen(800, 600) != before).then_some(()));
    window.xdotool("key t key F11");
    reaches((800, 600));
    window.xdotool("key F11");
    reaches((211, 157));
    window.quit();
}

#[test]
fn a_hidpi_window_draws_every_pixel() {
    let desktop = Desktop::new();
    let window = desktop.open(desktop.command("--grid 4x4 --size 200x100").env("WINIT_X11_SCALE_FACTOR", "2"));
    assert_eq!(window.screenshot().dimensions(), (400, 200));
    // Text that was enlarged from half the size would have no step from dark to light between two pixels.
    wait_for("sharp text", || {
        let screen = desktop.screen(400, 200);
        let is_edge = |at: &UVec2| screen[(at.x, at.y)][1].abs_diff(screen[(at.x + 1, at.y)][1]) > 130;
        (oreum::terrain::grid::points(UVec2::new(300, 50)).map(|at| at + 30).filter(is_edge).count() > 40).then_some(())
    });
    window.quit();
}

#[test]
fn frames_closes_the_window_by_itself() {
    let desktop = Desktop::new();
    let run = Run::of(&mut desktop.command("--grid 4x4 --size 64x64 --frames 7 --present-mode mailbox"));
    assert!(run.succeeds().stdout.starts_with("7 frames"));
}

#[test]
fn wayland_works_at_twice_the_scale_and_without_the_present_mode_asked_for() {
    // Weston never tears, so it offers no immediate mode.
    let (weston, flags) = (Weston::new(), "--grid 4x4 --size 200x100 --frames 5 --panel --present-mode immediate");
    let run = Run::of(&mut weston.command_of(env!("CARGO_BIN_EXE_oreum").as_ref(), flags)).succeeds();
    assert!(run.stdout.starts_with("5 frames") && run.stderr.contains("does not offer IMMEDIATE"), "{}", run.stderr);
}
