//! Clear pixels, markers beside deep sea floor, and what becomes of large voids at the border.

use image::{DynamicImage, GrayAlphaImage, LumaA};
use oreum::formats::Voids;
use oreum::glam::{DVec2, UVec2};
use oreum::scene::{Scene, SceneOptions};
use oreum::terrain::{Void, grid};

use super::geotiff::{SIZE, UTM, translate};
use super::{Info, hill, pictures};
use crate::common::program::Folder;
use crate::common::strokes;

#[test]
fn clear_pixels_are_voids_unless_all_are_clear() {
    let (folder, heights) = (Folder::new(), [10_u8, 20, 30, 40, 50, 60]);
    for (alphas, expected) in
        [([255, 0, 1, 255, 0, 255], [10.0, f32::NAN, 30.0, 40.0, f32::NAN, 60.0]), ([0; 6], heights.map(f32::from))]
    {
        let pixel = |x: u32, y: u32| LumaA([heights, alphas].map(|channel| channel[(3 * y + x) as usize]));
        let image = DynamicImage::from(GrayAlphaImage::from_fn(3, 2, pixel));
        image.save(folder.path("grey.png")).unwrap();
        for name in ["a.png", "a.bmp", "a.tga", "a.webp"] {
            image.to_rgba8().save(folder.path(name)).unwrap();
        }
        folder.gdal("gdal_translate -q grey.png a.tif");
        let channels = [("R", heights), ("G", heights), ("B", heights), ("A", alphas)];
        pictures::exr(
            &folder,
            "a.exr",
            UVec2::new(3, 2),
            &channels.map(|(name, values)| (name, values.map(f32::from).into())),
        );
        for name in ["grey.png", "a.png", "a.bmp", "a.tga", "a.webp", "a.tif", "a.exr"] {
            println!("{name}");
            Info::of(&folder, &format!("{name} --height-scale 1")).assert_heights(expected);
        }
    }

    let mut encoder = png::Encoder::new(std::fs::File::create(folder.path("keyed.png")).unwrap(), 3, 2);
    encoder.set_trns(&[0, 30][..]);
    encoder.write_header().unwrap().write_image_data(&heights).unwrap();
    Info::of(&folder, "keyed.png --height-scale 1").assert_heights([10.0, 20.0, f32::NAN, 40.0, 50.0, 60.0]);
}

#[test]
fn a_mask_or_a_nodata_value_beside_an_image_makes_voids() {
    let heights: Vec<_> =
        hill(SIZE, 120.0).into_iter().map(|height| if height < 40.0 { 0.0 } else { height }).collect();
    for options in ["-mask 1", "-a_nodata 0"] {
        let folder = Folder::new();
        translate(&folder, &heights, &format!("{UTM} -ot Byte {options}"));
        folder.gdal("gdal_translate -q a.tif b.png");
        Info::of(&folder, "b.png").assert_heights(heights.iter().map(|&it| if it == 0.0 { f32::NAN } else { it }));
    }
}

#[test]
fn a_plain_of_the_marker_is_a_void_and_a_trench_that_passes_that_depth_is_not() {
    let folder = Folder::new();
    let trench: Vec<_> = (0..37 * 21).map(|index| -9900.0 - (index % 37 * 5 + index / 37) as f32).collect();
    assert!(trench.contains(&-9999.0));
    translate(&folder, &trench, UTM);
    Info::of(&folder, "a.tif").assert_heights(trench.clone());

    let with = |marker: f32| {
        trench.iter().enumerate().map(move |(index, &it)| if index < 200 || it == -9999.0 { marker } else { it })
    };
    translate(&folder, &with(-9999.0).collect::<Vec<_>>(), UTM);
    Info::of(&folder, "a.tif").assert_heights(with(f32::NAN));
}

const COUNTRY: UVec2 = UVec2::new(300, 200);
const IN_THE_WEST: UVec2 = UVec2::new(5, 100);
const IN_THE_EAST: UVec2 = UVec2::new(295, 100);
const IN_THE_HOLE: UVec2 = UVec2::new(150, 100);

/// Writes an oval country with a hole in it. Its heights run from `west` at its western end to `east` at its eastern.
fn write_country(folder: &Folder, west: f64, east: f64) {
    let height = |at: UVec2| {
        let from_middle = (at.as_dvec2() - IN_THE_HOLE.as_dvec2()) / DVec2::new(120.0, 80.0);
        let along = (0.5 + from_middle.x).clamp(0.0, 1.0);
        if (0.1..1.0).contains(&from_middle.length()) {
            west + (east - west) * along + 40.0 * (1.0 - from_middle.length())
        } else {
            -9999.0
        }
    };
    let header = format!(
        "ncols {} nrows {} xllcorner 400000 yllcorner 6000000 cellsize 50 nodata_value -9999\n",
        COUNTRY.x, COUNTRY.y
    );
    folder.write("a.asc", grid::points(COUNTRY).fold(header, |text, at| text + &format!("{:.2} ", height(at))));
}

fn load(folder: &Folder, name: &str, change: impl Fn(&mut SceneOptions)) -> Scene {
    let mut options = SceneOptions::default();
    change(&mut options);
    Scene::load(&options.with_input(&folder.path(name)).unwrap(), &mut Vec::new()).unwrap()
}

fn kinds(scene: &Scene) -> [Option<Void>; 3] {
    [IN_THE_WEST, IN_THE_EAST, IN_THE_HOLE].map(|at| scene.terrain.void_at(at))
}

#[test]
fn a_large_void_at_the_border_is_sea_where_its_shore_is_low_and_is_cut_elsewhere() {
    let folder = Folder::new();
    for (west, east, expected, water) in [
        (1.0, 1.0, [Void::Sea, Void::Sea], Some(0.0)),
        (900.0, 1.0, [Void::Outside, Void::Sea], Some(0.0)),
        (900.0, 400.0, [Void::Outside, Void::Outside], None),
        // A survey of the sea floor has no coast, and water beside a deep basin would flood that.
        (-900.0, -400.0, [Void::Outside, Void::Outside], None),
        (-400.0, 1.0, [Void::Outside, Void::Outside], None),
    ] {
        write_country(&folder, west, east);
        for exaggeration in [1.0, 20.0] {
            let scene = load(&folder, "a.asc", |options| options.terrain.read.exaggeration = Some(exaggeration));
            assert_eq!(
                (kinds(&scene), scene.view.water),
                ([expected[0], expected[1], Void::Hole].map(Some), water),
                "{west} to {east}"
            );
            assert_eq!([IN_THE_WEST, IN_THE_HOLE].map(|at| scene.is_cut(at)), [expected[0] == Void::Outside, false]);
            let is_flooded = |at: UVec2| water.is_some() && scene.terrain.height(at) < 0.0;
            let is_right = |at: UVec2| match scene.terrain.void_at(at) {
                Some(Void::Outside) => true,
                kind => is_flooded(at) == (kind == Some(Void::Sea)),
            };
            assert!(grid::points(COUNTRY).all(is_right), "{west} to {east}");
        }
    }

    write_country(&folder, 900.0, 1.0);
    let filled = load(&folder, "a.asc", |options| options.terrain.read.voids = Some(Voids::Fill));
    assert!(kinds(&filled) == [Some(Void::Hole); 3] && filled.view.water.is_none() && !filled.cuts_voids());
    let cut = load(&folder, "a.asc", |options| options.terrain.read.voids = Some(Voids::Cut));
    assert!([IN_THE_WEST, IN_THE_EAST, IN_THE_HOLE].iter().all(|&at| cut.is_cut(at)));
    assert_eq!(load(&folder, "a.asc", |options| options.drawing.water = Some(7.0)).view.water, Some(7.0));
    let notes = Info::of(&folder, "a.asc").notes();
    assert!(["sea (", "cut out (", "holes ("].iter().all(|fate| notes.contains(fate)), "{notes}");

    // With no unit, the lowest ground stands at 0, and that says nothing of the sea.
    folder
        .gdal("gdal_translate -q -ot UInt16 -b 1 -b mask --config GDAL_PAM_ENABLED NO -a_nodata none a.asc plain.png");
    assert_eq!(kinds(&load(&folder, "plain.png", |_| {})), [Void::Outside, Void::Outside, Void::Hole].map(Some));

    // The water sinks below a polder, and does not flood it.
    write_country(&folder, -6.0, 1.0);
    let polder = load(&folder, "a.asc", |_| {});
    assert!(kinds(&polder)[0] == Some(Void::Sea) && polder.view.water.unwrap() < -5.0);
}

#[test]
fn sea_and_cut_voids_are_the_same_when_streamed_saved_or_exported() {
    let folder = Folder::new();
    write_country(&folder, 900.0, 1.0);
    let state = |scene: &Scene| {
        let samples =
            grid::points(COUNTRY).map(|at| (scene.terrain.void_at(at), scene.is_cut(at), scene.terrain.height(at)));
        (scene.view.water, samples.collect::<Vec<_>>())
    };
    let held = state(&load(&folder, "a.asc", |_| {}));
    strokes::open(&folder, "a.asc").save_copy(&folder.path("saved.toml")).unwrap();
    assert!(!folder.run("export saved.toml -o out.tif").succeeds().stdout.contains("--voids"));
    for name in ["a.asc", "saved.toml", "out.tif"] {
        let streamed = load(&folder, name, |options| options.stream.memory_budget = 1.try_into().ok());
        assert!(
            streamed.terrain.stream().is_some()
                && state(&streamed) == held
                && state(&load(&folder, name, |_| {})) == held,
            "{name}"
        );
    }
    assert!(
        folder.run("export a.asc --voids fill -o filled.tif").succeeds().stdout.contains("filled.tif --voids fill")
    );
}
