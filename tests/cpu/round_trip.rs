//! Random terrains and flags, out through every format and back by the command that `export` prints.

use clap::Parser;
use fastrand::Rng;
use image::{Rgb, RgbImage};
use oreum::formats::ReadOptions;
use oreum::glam::{DVec2, UVec2};
use oreum::scene::{SceneOptions, Weights};
use oreum::terrain::{Heightmap, Span, grid};

use crate::common::program::Folder;
use crate::common::terrains::read_heightmap;
use crate::common::{is_long, strokes, terrains};

#[derive(Parser)]
struct Line {
    input: String,
    #[command(flatten)]
    flags: SceneOptions,
}

/// The terrain that `oreum WORDS` opens.
fn opened(folder: &Folder, words: &str) -> Heightmap {
    let line = Line::parse_from(["oreum".to_owned()].into_iter().chain(shlex::split(words).unwrap()));
    let terrain = line.flags.with_input(&folder.path(&line.input)).and_then(|it| it.terrain.load(&mut Vec::new()));
    terrain.unwrap_or_else(|error| panic!("{words}: {error:#}"))
}

/// Hills, a plain or gentle lowland; perhaps in whole metres, under the sea or with spikes.
fn ground(random: &mut Rng, size: UVec2, may_be_flat: bool) -> Vec<f32> {
    let hills = terrains::hills(size, DVec2::ONE, random.u32(..));
    let Span { low, high } = hills.span();
    let relief = random
        .choice([0.0, 2.0, 32.0, 64.0, 255.0, 256.0, 257.0, 1000.0, 4096.0][usize::from(!may_be_flat)..].to_vec());
    let (base, is_whole) = (random.choice([0.0, 10.0, -400.0, -9999.0, 3000.0]).unwrap(), random.bool());
    let shape = |height: &f32| relief.unwrap() * (height - low) / (high - low).max(1e-6);
    let mut heights: Vec<_> =
        hills.heights().iter().map(shape).map(|height| base + if is_whole { height.round() } else { height }).collect();
    for _ in 0..random.choice([0, 0, 1, 5]).unwrap() {
        let index = random.usize(..heights.len());
        heights[index] += random.choice([40.0, 190.0, 3000.0, -500.0]).unwrap();
    }
    heights
}

/// Writes an ESRI grid, and gives the flags to read it with.
fn write_random_source(folder: &Folder, random: &mut Rng) -> String {
    let side = random.u32(2..70);
    let size = UVec2::new(side, if random.bool() { side } else { random.u32(2..70) });
    let mut heights = ground(random, size, true);
    for marker in [f32::NAN, -9999.0, -32768.0] {
        for _ in 0..random.choice([0, 0, 3]).unwrap() {
            let index = random.usize(1..heights.len());
            heights[index] = marker;
        }
    }
    let (corner, cell, system) = random
        .choice([
            ("500000 4100000", 7.5, "Projection UTM\nUnits METERS"),
            ("500000 4100000", 30.0, "Projection STATEPLANE\nUnits FEET"),
            ("8 47", 0.001, "Projection GEOGRAPHIC\nUnits DD"),
            ("8 47", 0.001, ""),
            ("8 47", 0.5, ""),
            ("0 0", 10.0, ""),
        ])
        .unwrap();
    let (west, south) = corner.split_once(' ').unwrap();
    let header = format!("ncols {}\nnrows {}\nxllcorner {west}\nyllcorner {south}\ncellsize {cell}\n", size.x, size.y);
    folder.write("in.asc", heights.iter().fold(header, |text, height| format!("{text} {height}")));
    folder.write("in.prj", system);
    let cells = ["", "", "--cell-size 2", "--cell-size 0.001", "--cell-size 0.5", "--cell-size 0.3,45"];
    let scales = ["", "", "--exaggeration 2.5", "--exaggeration 0", "--height-scale -0.001", "--height-offset -32768"];
    format!("in.asc --nodata none {} {}", random.choice(cells).unwrap(), random.choice(scales).unwrap())
}

#[test]
fn every_format_gives_the_same_terrain_back_by_its_printed_command() {
    let folder = Folder::new();
    for seed in 0..if is_long() { 1000 } else { 60 } {
        let mut random = Rng::with_seed(seed);
        let source = write_random_source(&folder, &mut random);
        let before = opened(&folder, &source);
        let Span { low, high } = before.span();
        folder.run(&format!("export {source} --layer grass -o saved.toml --force")).succeeds();
        let input = if random.bool() { &source } else { "saved.toml" };
        for extension in ["toml", "tif", "png", "r16", "raw", "r32"] {
            // In turn, a name that needs quotes, one like a flag, and one whose .prj is the source's.
            let name = format!("{}.{extension}", ["it's", "-out", "in"][seed as usize % 3]);
            let words = if extension == "toml" {
                "saved.toml".into()
            } else {
                let printed = folder.run(&format!("export {input} --output={name} --force")).succeeds().stdout;
                printed.split_once("Oreum:  oreum ").unwrap().1.trim().to_owned()
            };
            let (after, case) = (opened(&folder, &words), format!("seed {seed}, {source}, {words}"));
            assert_eq!(after.size(), before.size(), "{case}");
            assert!((after.cell() / before.cell()).abs_diff_eq(DVec2::ONE, 1e-9), "{case}: {}", after.cell());
            let is_exact = matches!(extension, "toml" | "tif" | "r32");
            let tolerance = if is_exact { 0.0 } else { (high - low) / 131_000.0 + 2.0 * f32::EPSILON * high.max(-low) };
            for at in grid::points(before.size()) {
                assert_eq!(after.is_void(at), before.is_void(at) && matches!(extension, "toml" | "tif"), "{case}");
                let is_refilled = after.is_void(at) && extension == "tif";
                assert!(is_refilled || (after.height(at) - before.height(at)).abs() <= tolerance, "{case} at {at}");
            }
        }
    }
}

#[test]
fn with_no_flags_an_exported_square_of_any_ground_is_read_in_its_own_order_and_shape() {
    let folder = Folder::new();
    for seed in 0..if is_long() { 5000 } else { 300 } {
        let mut random = Rng::with_seed(seed);
        let size = UVec2::splat(random.choice([33, 64, 129, 200]).unwrap());
        let map = Heightmap::new(size, DVec2::ONE, ground(&mut random, size, seed % 10 == 0)).unwrap();
        for name in ["a.r16", "a.raw", "a.r32"] {
            let (mut bytes, format) = (Vec::new(), oreum::formats::HeightFormat::of(name.as_ref()).unwrap());
            oreum::formats::write_heightmap(&mut bytes, &map, format).unwrap();
            let mut notes = Vec::new();
            let read = read_heightmap(&folder.write(name, bytes), &ReadOptions::default(), &mut notes);
            let kind = if name == "a.r32" { "f32" } else { "u16" };
            let is_right = notes.concat().contains(&format!("{0}x{0} samples of {kind}, little-endian", size.x));
            assert!(is_right, "seed {seed}, {name}: {notes:?} {:?}", read.err());
        }
    }
}

#[test]
fn a_sidecar_of_the_file_that_an_export_replaces_is_set_aside_for_oreum_and_for_gdal() {
    let folder = Folder::new();
    strokes::write_survey(&folder, UVec2::new(30, 20));
    let stale = r#"<PAMDataset><PAMRasterBand band="1"><Scale>0.1</Scale></PAMRasterBand></PAMDataset>"#;
    let scale_in_gdal = || {
        let info = folder.gdal("gdalinfo -json out.tif").json();
        info["bands"][0]["scale"].as_f64().unwrap_or(1.0)
    };
    folder.run("export survey.asc -o out.tif").succeeds();
    folder.write("out.tif.aux.xml", stale);
    assert_eq!(scale_in_gdal(), 0.1);
    assert!(folder.run("export survey.asc -o out.tif --force").succeeds().stderr.contains("out.tif.aux.xml.old"));
    assert_eq!((scale_in_gdal(), opened(&folder, "out.tif").span()), (1.0, opened(&folder, "survey.asc").span()));
    assert_eq!(folder.read("out.tif.aux.xml.old"), stale.as_bytes());

    // Overviews, in both of GDAL's formats.
    for option in ["-ro", "--config USE_RRD YES"] {
        folder.gdal(&format!("gdaladdo {option} out.tif 2"));
        assert!(folder.gdal("gdalinfo out.tif").stdout.contains("Overviews"));
        folder.run("export survey.asc -o out.tif --force").succeeds();
        assert!(!folder.gdal("gdalinfo out.tif").stdout.contains("Overviews"));
    }
}

#[test]
fn exported_weights_come_back_whichever_layers_cover_everything() {
    let folder = Folder::new();
    let weights = |text: String| {
        folder.write("a.toml", format!("version = 2\nterrain.grid = [3, 2]\n{text}"));
        let scene = strokes::open(&folder, "a.toml").scene;
        Weights::new(&scene, &*scene.tile_source().unwrap(), scene.terrain.region()).unwrap().to_images()
    };
    RgbImage::from_pixel(1, 1, Rgb([85; 3])).save(folder.path("third.png")).unwrap();
    for count in 1..=9_usize {
        // One layer alone, or the last three in equal parts, which looks grey.
        for covering in (0..count).map(|layer| layer..layer + 1).chain(count.checked_sub(3).map(|first| first..count)) {
            let layer = |index: usize| match (covering.contains(&index), covering.len()) {
                (true, 3) => "{ splat = { file = 'third.png' } }",
                _ if index == 0 => "{}",
                (true, _) => "{ rule = {} }",
                (false, _) => "{ rule = { min-height = 900 } }",
            };
            let before = weights(format!("layer = [{}]", (0..count).map(layer).collect::<Vec<_>>().join(", ")));
            assert_eq!(usize::from(before[covering.start / 4][(1, 1)][covering.start % 4]), 255 / covering.len());
            let printed = folder.run("export a.toml --weights w.png --force").succeeds().stdout;
            let files: Vec<_> = printed.lines().map(|line| line.split_once(':').unwrap().0).collect();
            let after = weights(format!("surface.splat = {files:?}\nlayer = [{}]", "{}, ".repeat(count)));
            assert!(before == after, "{covering:?} of {count}");
        }
    }
}

#[test]
fn a_height_range_on_heights_in_metres_is_refused_with_the_flags_that_stretch_them() {
    let folder = Folder::new();
    strokes::write_survey(&folder, UVec2::new(30, 20));
    for name in ["a.toml", "a.tif"] {
        folder.run(&format!("export survey.asc -o {name}")).succeeds();
        let run = folder.run(&format!("info {name} --height-range 100,400"));
        let advice = run.stderr.split_once("give ").unwrap().1.replace("instead", "");
        run.fails(1, &["metres already"]);
        let Span { low, high } = opened(&folder, &format!("{name} {advice}")).span();
        assert!((low - 100.0).abs() < 1e-3 && (high - 400.0).abs() < 1e-3, "{low} {high}");
    }
    assert!(folder.run("info survey.asc --height-range 0,1").succeeds().stdout.contains("what 0 and 1 stand for"));
}

#[test]
fn nodata_names_the_void_or_says_that_there_is_none() {
    let folder = Folder::new();
    folder.write("a.r32", [-9999.0_f32, 0.0, 5.0, 0.0].map(f32::to_le_bytes).as_flattened());
    for (flags, voids, low) in [("", 1, 0.0), ("--nodata none", 0, -9999.0), ("--nodata 0", 2, -9999.0)] {
        let map = opened(&folder, &format!("a.r32 {flags}"));
        assert_eq!((map.void_counts().total(), map.span().low), (voids, low), "{flags}");
    }
}
