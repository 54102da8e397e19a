//! Bad files and flags give one clear message and leave nothing behind. All are found before Vulkan is needed.

use image::GrayImage;

use crate::common::program::{Folder, Run};

#[test]
fn bad_files_are_named_with_their_cause() {
    let folder = Folder::new();
    GrayImage::from_fn(64, 64, |x, y| [(x * y) as u8].into()).save(folder.path("whole.png")).unwrap();
    folder.write("cut.png", &folder.read("whole.png")[..200]);
    folder.write("empty.png", "");
    folder.write("text.tif", "not a TIFF");
    folder.write("odd.r16", [0; 30]);
    folder.write("notes.txt", "1 2 3");
    GrayImage::new(1, 9).save(folder.path("line.png")).unwrap();
    let before = folder.names();

    for (arguments, phrases) in [
        ("missing.png", &["missing.png", "no such file"][..]),
        ("empty.png", &["empty.png", "is empty"]),
        ("cut.png", &["cut.png", "cut off"]),
        ("text.tif", &["text.tif", "damaged"]),
        ("odd.r16", &["odd.r16", "30 bytes", "--raw-size"]),
        ("odd.r16 --raw-size 4x4", &["30 bytes", "--raw-size"]),
        ("notes.txt", &["notes.txt", "png"]),
        ("line.png", &["1x9", "2x2"]),
        ("whole.png --layer cut.png", &["cut.png", "cut off"]),
        ("whole.png --layer .", &["no albedo"]),
        ("whole.png --splat missing.png", &["missing.png"]),
        ("whole.png --texture empty.png", &["empty.png"]),
        ("--grid 4000000000x4000000000", &["limit"]),
        ("--grid 4x4 --eye 1,2,3 --target 1,2,3", &["--eye", "--target"]),
    ] {
        folder.run(&format!("render -o out.png {arguments}")).fails(1, phrases);
    }
    assert_eq!(folder.names(), before);
}

#[test]
fn nonsense_in_a_flag_is_bad_usage() {
    let folder = Folder::new();
    for flag in [
        "--eye 1,2",
        "--eye nan,0,0",
        "--target 1,inf,0",
        "--fov 0",
        "--fov 180",
        "--size 0x10",
        "--size 10",
        "--grid 3x-1",
        "--cell-size 0",
        "--cell-size -1",
        "--cell-size 1,2,3",
        "--pixel-error -1",
        "--patch-size 12",
        "--patch-size 256",
        "--sun 10,91",
        "--sun-color 255,200,100",
        "--ambient -0.1",
        "--shading pretty",
        "--tiling 0",
        "--height-scale x",
    ] {
        folder.run(&format!("render -o out.png {flag}")).fails(2, &[flag.split(' ').next().unwrap()]);
    }
    folder.run("render -o out.png --path fan").fails(2, &["fan", "instanced"]);
    folder.run("render -o out.jpg").fails(2, &[".png"]);
    folder.run("render -o out.png in.png --grid 4x4").fails(2, &["--grid"]);
    folder.run("map.tif -o out.png").fails(2, &["oreum render"]);
    folder.run("--device 0 paths").fails(2, &["oreum paths"]);
    folder.run("--frames 0").fails(2, &["--frames"]);
    assert!(folder.names().is_empty());
}

#[test]
fn an_output_that_cannot_be_written_or_would_lose_an_input_is_refused() {
    let folder = Folder::new();
    GrayImage::new(4, 4).save(folder.place("maps/in.png")).unwrap();
    folder.run("render -o nowhere/out.png").fails(1, &["nowhere/out.png", "no folder"]);
    folder.run("render -o out.png --depth maps").fails(1, &["maps", "is a folder"]);
    folder.run("render maps/in.png -o maps/../maps/in.png").fails(1, &["also an input"]);
    folder.run("render -o out.png --stats ./out.png").fails(1, &["another output"]);
    GrayImage::new(4, 4).save(folder.path("maps/a_Color.png")).unwrap();
    folder.run("render --layer maps -o maps/a_Color.png").fails(1, &["also an input"]);
    assert_eq!(folder.names(), ["maps"]);
}

#[test]
fn an_output_that_would_change_how_an_input_reads_or_mix_with_another_is_refused() {
    let folder = Folder::new();
    GrayImage::new(4, 4).save(folder.place("moss/color.png")).unwrap();
    folder.write("g.asc", "ncols 2\nnrows 2\ncellsize 5\n1 2\n3 4");
    folder.write("g.prj", "Units METERS");
    folder.place("tiles/a.tif");
    folder.run("export g.asc -o tiles/a.tif").succeeds();
    for arguments in [
        "render g.asc -o x.png --stats g.prj",
        "render tiles/a.tif -o x.png --stats tiles/a.tif.aux.xml",
        "render tiles -o x.png --depth tiles/a.tfw",
        "render tiles/a.tif -o x.png --stats tiles/a.tif.ovr",
        "bench g.asc --json g.PRJ",
        "export tiles --exaggeration 2 -o tiles/merged.tif",
        "export g.asc --layer moss -o moss/height.png",
    ] {
        folder.run(arguments).fails(1, &["also an input"]);
    }
    folder.run("render g.asc -o - --depth -").fails(1, &["standard output"]);
    folder.run("bench g.asc --json - --csv /dev/stdout").fails(1, &["standard output"]);
    folder.run("export tiles -o tiles/merged.r32").succeeds();
    assert!(folder.names() == ["g.asc", "g.prj", "moss", "tiles"] && folder.read("g.prj") == b"Units METERS");
}

#[test]
fn a_missing_driver_or_display_names_the_cure() {
    let folder = Folder::new();
    for arguments in ["render --grid 2x2 -o out.png", "devices", "paths"] {
        let mut command = folder.command(arguments);
        command.env("VK_DRIVER_FILES", "none.json").env("VK_ICD_FILENAMES", "none.json");
        Run::of(&mut command).fails(1, &["no Vulkan driver", "mesa-vulkan-drivers"]);
    }
    if cfg!(target_os = "linux") {
        folder.run("--grid 2x2").fails(1, &["no display", "oreum render"]);
    }
    assert!(folder.names().is_empty());
}
