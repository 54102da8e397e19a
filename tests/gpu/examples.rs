//! The examples, as they are run from the command line.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use image::{GrayImage, Luma, RgbImage};

use crate::common::program::{Folder, Run};

/// `cargo test` builds examples only if it is given no other target, so old ones might be lying there.
static EXAMPLES: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--locked", "--examples"]).current_dir(env!("CARGO_MANIFEST_DIR"));
    cargo.args(cfg!(feature = "watch-shaders").then_some("--all-features"));
    Run::of(cargo.args((!cfg!(debug_assertions)).then_some("--release"))).succeeds();
    Path::new(env!("CARGO_BIN_EXE_oreum")).with_file_name("examples")
});

fn run(folder: &Folder, example: &str, arguments: &str) -> Run {
    Run::of(&mut folder.command_of(&EXAMPLES.join(example), &format!("{arguments} --validate"))).succeeds()
}

/// With what it printed.
fn picture(folder: &Folder, example: &str, arguments: &str) -> (RgbImage, String) {
    let printed = run(folder, example, &format!("{arguments} -o out.png")).stdout;
    (image::open(folder.path("out.png")).unwrap().into_rgb8(), printed)
}

/// The stretches of a line of pixels that are not the black background.
fn stretches(picture: &RgbImage, pixels: impl Iterator<Item = (u32, u32)>) -> usize {
    let is_drawn: Vec<_> = pixels.map(|at| picture[at].0 != [0; 3]).collect();
    is_drawn.chunk_by(|a, b| a == b).filter(|stretch| stretch[0]).count()
}

/// A triangle that is missing, or wound the wrong way, lets the background through.
#[track_caller]
fn assert_solid(picture: &RgbImage) {
    for x in 330..630 {
        assert_eq!(stretches(picture, (0..picture.height()).map(|y| (x, y))), 1, "column {x}");
    }
}

#[test]
fn the_grid_has_its_lines_and_its_colours() {
    let (grid, _) = picture(&Folder::new(), "01_grid", "");
    // A row of pixels crosses 17 edges and 16 diagonals, unless it passes near the vertices.
    let crossings = (200..400).map(|y| stretches(&grid, (0..grid.width()).map(|x| (x, y))));
    assert_eq!(crossings.max(), Some(33));
    let drawn = || (0..grid.width()).map(|x| grid[(x, 300)].0).filter(|color| *color != [0; 3]);
    let ([west_red, _, west_blue], [east_red, _, east_blue]) = (drawn().next().unwrap(), drawn().next_back().unwrap());
    assert_eq!([west_red, west_blue, east_red, east_blue], [0, 255, 255, 0]);
}

#[test]
fn the_strip_is_one_draw_with_no_holes() {
    let (hill, trace) = picture(&Folder::new(), "02_strip", "--trace");
    assert_solid(&hill);
    let draws: Vec<_> = trace.lines().map(str::trim).filter(|line| line.starts_with("draw")).collect();
    assert_eq!(draws, [format!("draw_indexed indices={} instances=1", 9 * 20 + 8 * 2)]);
}

#[test]
fn the_heightmap_is_read_by_its_pitch_and_turns() {
    // A wall across the north. Read at any wrong pitch, it would slant, and the outline would lose its symmetry.
    let folder = Folder::new();
    GrayImage::from_fn(37, 37, |_, y| Luma([if y < 9 { 255 } else { 0 }])).save(folder.path("wall.png")).unwrap();
    GrayImage::new(37, 37).save(folder.path("flat.png")).unwrap();
    let top = |picture: &RgbImage, x: u32| (0..picture.height()).find(|&y| picture[(x, y)].0 != [0; 3]).unwrap();

    let ((wall, printed), (flat, _)) =
        (picture(&folder, "03_heightmap", "wall.png"), picture(&folder, "03_heightmap", "flat.png"));
    assert!(printed.starts_with("a row has 74 bytes") && !printed.contains("pitch is 74"), "{printed}");
    for x in 330..630 {
        assert!(top(&wall, x) == top(&wall, 480) && top(&wall, x) + 40 < top(&flat, x), "column {x}");
    }
    // Half a turn later, the wall is in front.
    let (turned, _) = picture(&folder, "03_heightmap", "wall.png --seconds 10.472");
    assert_eq!(top(&turned, 480), top(&flat, 480));
    assert_solid(&picture(&folder, "03_heightmap", "").0);
}

#[test]
fn the_splatting_shows_all_three_materials() {
    let (ground, _) = picture(&Folder::new(), "04_splatting", "");
    assert_solid(&ground);
    let count = |is: fn([i32; 3]) -> bool| ground.pixels().filter(|pixel| is(pixel.0.map(i32::from))).count();
    let grass = count(|[red, green, blue]| green > red && green > blue + 25);
    let rock =
        count(|[red, green, blue]| (40..150).contains(&green) && (red - green).abs().max((blue - green).abs()) < 16);
    let snow = count(|color| color.iter().all(|&value| value > 200));
    assert!(grass.min(rock).min(snow) > 3000, "{grass} {rock} {snow}");
}

#[test]
fn a_path_from_outside_the_crate_passes_the_benchmark_s_proof() {
    let flags = "bench --paths pulled,instanced --size 240x135 --quality low --rounds 2 --frames 1 --json -";
    let report = run(&Folder::new(), "05_draw_path", flags).json();
    let result = |path| report["results"].as_array().unwrap().iter().find(|result| result["path"] == path).unwrap();
    assert!(result("pulled")["status"] == "ok" && result("pulled")["triangles"] == result("instanced")["triangles"]);
}

#[cfg(target_os = "linux")]
#[test]
fn each_example_shows_in_a_window_what_it_writes_to_a_file() {
    use crate::window::desktop::{Desktop, Process, wait_for};

    let desktop = Desktop::new();
    for (example, command, flags) in [
        ("01_grid", "", ""),
        ("02_strip", "", ""),
        ("03_heightmap", "", ""),
        ("04_splatting", "", ""),
        ("05_draw_path", "render", "--path pulled --grid 9x9 --size 800x540"),
    ] {
        let program = EXAMPLES.join(example);
        Run::of(&mut desktop.command_of(&program, &format!("{command} {flags} -o out.png"))).succeeds();
        Run::of(&mut desktop.command_of(&program, &format!("{flags} --frames 4"))).succeeds();
        let expected = image::open(desktop.folder.path("out.png")).unwrap().into_rgb8();

        // The screen is narrower than the window. Two of the examples turn, so only their middle keeps its look.
        let turns = ["03_heightmap", "04_splatting"].contains(&example);
        let is_shown = |screen: &RgbImage| match turns {
            true => (440..520).all(|x| screen[(x, 300)].0 != [0; 3] && screen[(x, 20)].0 == [0; 3]),
            false => screen.enumerate_pixels().all(|(x, y, pixel)| *pixel == expected[(x, y)]),
        };
        wait_for("an empty screen", || desktop.screen(800, 540).iter().all(|&byte| byte == 0).then_some(()));
        let _process = Process::start(&mut desktop.command_of(&program, &format!("{flags} --frames 1000000")));
        wait_for(example, || is_shown(&desktop.screen(800, 540)).then_some(()));
    }
}

#[test]
fn the_hosts_tower_rolls_stands_off_centre_and_is_hidden_below_by_the_ridge() {
    let folder = Folder::new();
    let towers = ["", "standard-z"].map(|depth| {
        let run = Run::of(&mut folder.command_of(&EXAMPLES.join("06_host"), &format!("host.png {depth}"))).succeeds();
        // The validation layer prints there.
        assert!(!run.stdout.contains("Validation Error") && !run.stdout.contains("VUID"), "{}", run.stdout);
        let picture = image::open(folder.path("host.png")).unwrap().into_rgb8();
        let red = picture.enumerate_pixels().filter(|(_, _, color)| color[0] > 100 && color.0[1..] == [0, 0]);
        Vec::from_iter(red.map(|(x, y, _)| (x, y)))
    });
    assert!(towers[0].len().abs_diff(towers[1].len()) < 20);
    // Whole, it would be about 237 px high. Its tip lies left of its foot, and both right of the picture's middle.
    let (tip, foot) = (towers[0][0], towers[0][towers[0].len() - 1]);
    assert!((130..205).contains(&(foot.1 - tip.1)) && (560..620).contains(&tip.0), "{tip:?} {foot:?}");
}
