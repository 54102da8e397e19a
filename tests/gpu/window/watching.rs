//! `--watch`, with the files changed as editors change them.

use std::fs::{self, File};

use image::{Rgb, RgbImage};

use super::desktop::{Desktop, Window, wait_for};
use super::is_alike;
use crate::common::program::Run;

const SCENE: &str = "version = 1\n[terrain]\ngrid = [20, 20]\n[[layer]]\nalbedo = 'ground.png'\n";
const FLAGS: &str = "scene.toml --size 200x120 --quality low";

fn open<'a>(desktop: &'a Desktop, flags: &str) -> Window<'a> {
    desktop.folder.write("scene.toml", SCENE);
    paint(desktop, "ground.png", [200, 0, 0]);
    let log = File::create(desktop.folder.path("log")).unwrap();
    desktop.open(desktop.command(&format!("{FLAGS} --watch --panel=false {flags}")).stderr(log))
}

/// By way of another name, as an editor saves.
fn paint(desktop: &Desktop, name: &str, color: [u8; 3]) {
    RgbImage::from_pixel(4, 4, Rgb(color)).save(desktop.folder.path("new.png")).unwrap();
    fs::rename(desktop.folder.path("new.png"), desktop.folder.place(name)).unwrap();
}

/// Makes a change, and waits for the program to say something of it.
#[track_caller]
fn hears(desktop: &Desktop, phrase: &str, change: impl FnOnce()) {
    let before = desktop.folder.read("log").len();
    change();
    wait_for(phrase, || String::from_utf8_lossy(&desktop.folder.read("log")[before..]).contains(phrase).then_some(()));
}

fn as_opened_afresh(desktop: &Desktop) -> RgbImage {
    Run::of(&mut desktop.command(&format!("render {FLAGS} -o fresh.png"))).succeeds();
    image::open(desktop.folder.path("fresh.png")).unwrap().into_rgb8()
}

#[test]
fn a_scene_and_its_images_are_reloaded_and_a_broken_edit_changes_nothing() {
    let desktop = Desktop::new();
    let (window, write) = (open(&desktop, ""), |name, text: &str| _ = desktop.folder.write(name, text));
    let red = window.screenshot();

    hears(&desktop, "reloaded the scene", || paint(&desktop, "ground.png", [0, 0, 200]));
    let blue = window.screenshot();
    assert!(blue != red && is_alike(&blue, &as_opened_afresh(&desktop)));

    hears(&desktop, "scene.toml, line 6", || write("scene.toml", &format!("{SCENE}tint = blue")));
    hears(&desktop, "there is no maps/later.png", || write("scene.toml", &SCENE.replace("ground", "maps/later")));
    hears(&desktop, "later.png", || write("maps/later.png", "half a picture"));
    assert!(window.screenshot() == blue);

    hears(&desktop, "reloaded the scene", || paint(&desktop, "maps/later.png", [200, 0, 0]));
    assert!(window.screenshot() == red);

    let rename = |from, to| fs::rename(desktop.folder.path(from), desktop.folder.path(to)).unwrap();
    hears(&desktop, "there is no maps/later.png", || rename("maps", "away"));
    hears(&desktop, "as it was read", || rename("away", "maps"));
    window.quit();
}

#[test]
fn a_reload_keeps_the_camera_and_waits_for_unsaved_strokes() {
    let desktop = Desktop::new();
    let window = open(&desktop, "");
    window.xdotool("mousemove 100 60 mousedown 1 mousemove 130 70 mouseup 1");
    let moved = window.screenshot();
    hears(&desktop, "reloaded the scene", || _ = desktop.folder.write("scene.toml", format!("{SCENE}# A remark.")));
    assert!(window.screenshot() == moved);

    window.xdotool("key 2 mousemove 100 60 mousedown 1 sleep 0.3 mouseup 1 key 1");
    let sculpted = window.screenshot();
    hears(&desktop, "undo your edits", || paint(&desktop, "ground.png", [0, 0, 200]));
    assert!(sculpted != moved && window.screenshot() == sculpted);

    // The save names the image, so the reload that follows it brings both.
    hears(&desktop, "reloaded the scene", || _ = window.xdotool("key ctrl+s"));
    assert!(window.screenshot() != sculpted);
    hears(&desktop, "reloaded the scene", || paint(&desktop, "ground.png", [200, 0, 0]));
    assert!(window.screenshot() == sculpted);
    window.quit();
}

#[test]
fn a_save_goes_on_from_the_window_and_keeps_its_history() {
    let desktop = Desktop::new();
    let window = open(&desktop, "");
    let flat = window.screenshot();
    window.xdotool("key 2 mousemove 100 60 mousedown 1 sleep 0.3 mouseup 1 key 1");
    assert!(window.screenshot() != flat);
    let edited = format!("{SCENE}tint = '#00ff00'");
    hears(&desktop, "undo your edits", || _ = desktop.folder.write("scene.toml", &edited));
    hears(&desktop, "watching scene-edited.toml", || _ = window.xdotool("key ctrl+s"));

    window.xdotool("key ctrl+z");
    assert!(window.screenshot() == flat && desktop.folder.read("scene.toml") == edited.as_bytes());
    window.xdotool("key ctrl+y");
    window.quit();
}

#[cfg(feature = "watch-shaders")]
#[test]
fn shaders_are_reloaded_unless_they_do_not_compile_or_do_not_fit() {
    let desktop = Desktop::new();
    for (name, text) in oreum::render::shaders::SOURCES {
        desktop.folder.write(name, text);
    }
    let window = open(&desktop, "--shaders shaders");
    let (first, source) = (
        window.screenshot(),
        String::from_utf8(desktop.folder.read("shaders/include/light/tone_mapping.glsl")).unwrap(),
    );
    const ENCODED: &str = "vec4(TARGET_IS_UNORM ? toSrgb(clamp(color, 0.0, 1.0)) : color, 1.0)";
    let edit = |declaration: &str, result: &str| {
        let text = source.replace("vec4 encode", &format!("{declaration} vec4 encode"));
        let text = text.replace(ENCODED, result);
        desktop.folder.write("shaders/include/light/tone_mapping.glsl", text);
    };

    hears(&desktop, "reloaded 6 shaders", || edit("", "vec4(color.bgr, 1.0)"));
    let swapped = window.screenshot();
    assert!(first.pixels().zip(swapped.pixels()).all(|(a, b)| a.0 == [b[2], b[1], b[0]]) && first != swapped);

    let line = 1 + source.lines().position(|line| line.contains(ENCODED)).unwrap();
    hears(&desktop, &format!("shaders/include/light/tone_mapping.glsl:{line}: error"), || edit("", "vec4(lihgt, 1.0)"));
    hears(&desktop, "set 2, binding 0", || edit("layout(set = 2, binding = 0) uniform U { vec4 u; };", "u"));
    hears(&desktop, "push constants", || edit("layout(push_constant) uniform P { vec4 p; };", "p"));
    // What is compiled from now on must still be the last good shaders, and their fault must show again.
    hears(&desktop, "reloaded the scene\nnote: the shaders are not", || paint(&desktop, "ground.png", [200, 0, 0]));
    assert!(window.screenshot() == swapped);

    hears(&desktop, "reloaded 6 shaders", || edit("", ENCODED));
    assert!(window.screenshot() == first);

    // These start within the layout's 8 bytes. The pipeline is that of the notices.
    let overlay = String::from_utf8(desktop.folder.read("shaders/window/overlay.vert")).unwrap();
    let write = |member: &str, read: &str| {
        let text = overlay.replace("vec2 windowInPoints", member).replace("/ windowInPoints", read);
        desktop.folder.write("shaders/window/overlay.vert", text);
    };
    hears(&desktop, "more than 8 bytes", || write("mat4 m", "/ m[3].xy"));
    hears(&desktop, "more than 8 bytes", || write("float f[3]", "/ f[2]"));
    // The first Esc only closes that error.
    window.answer("Escape", "");
    window.quit();
}
