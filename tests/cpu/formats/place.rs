//! Sidecars that place an image or bare samples, and rasters that are not stored north up.

use oreum::glam::{UVec2, Vec2Swizzles};
use oreum::terrain::grid;

use super::geotiff::{SIZE, UTM, translate};
use super::{Info, hill};
use crate::common::program::Folder;

const WORLD_FILE: &str = "10\r\n0\r\n0\r\n-20,0\r\n500005\r\n5000410\r\n0\r\n\x1a";
const ENVI: &str = "ENVI\nsamples = 37\nlines   = 21\nbands = 1\ndata type = 12\nbyte order = 0\n\
                    map info = {UTM, 1.5, 1.5, 500005, 5000410,\n 10, 20, 10, North, WGS-84}\n";
const ESRI: &str = "NROWS 21\nNCOLS 37\nNBITS 16\nBYTEORDER I\nULXMAP 500005\nULYMAP 5000410\nXDIM 10\nYDIM 20\n";

fn with_images() -> Folder {
    let folder = Folder::new();
    translate(&folder, &hill(SIZE, 120.0), "-ot Byte -co PROFILE=BASELINE --config GDAL_PAM_ENABLED NO");
    folder.gdal("gdal_translate -q --config GDAL_PAM_ENABLED NO a.tif a.png");
    folder.gdal("gdal_translate -q --config GDAL_PAM_ENABLED NO a.tif a.bmp");
    folder.write("a.r16", hill(SIZE, 120.0).iter().flat_map(|&it| (it as u16).to_le_bytes()).collect::<Vec<_>>());
    folder
}

#[test]
fn a_world_file_an_aux_xml_or_a_hdr_places_any_image_or_raw() {
    let aux = "<PAMDataset><GeoTransform>500000, 10, 0, 5000420, 0, -20</GeoTransform></PAMDataset>";
    let folder = with_images();
    for (input, sidecar, text) in [
        ("a.png", "a.pgw", WORLD_FILE),
        ("a.png", "a.PNGW", WORLD_FILE),
        ("a.bmp", "a.bpw", WORLD_FILE),
        ("a.tif", "a.wld", WORLD_FILE),
        ("a.r16 --raw-size 37x21", "a.wld", WORLD_FILE),
        ("a.png", "a.png.aux.xml", aux),
        ("a.r16 --raw-size 37x21", "a.r16.aux.xml", aux),
        ("a.png", "a.hdr", ENVI),
        ("a.tif", "a.tif.hdr", ESRI),
        ("a.r16", "a.hdr", ENVI),
        ("a.r16", "a.hdr", ESRI),
    ] {
        println!("{input} with {sidecar}");
        folder.write(sidecar, text);
        let info = Info::of(&folder, input);
        info.assert_heights(hill(SIZE, 120.0));
        info.assert_cell([10.0, 20.0]);
        folder.run(&format!("export {input} -o out.tif --force")).succeeds();
        assert!(folder.gdal("gdalinfo out.tif").stdout.contains("Origin = (500000.000000000000000,5000420.0000"));
        std::fs::remove_file(folder.path(sidecar)).unwrap();
    }
}

#[test]
fn a_sidecar_that_is_broken_is_named_and_one_of_another_file_is_not_used() {
    let folder = with_images();
    folder.write("a.pgw", "10 0 0 -20");
    folder.run("info a.png").fails(1, &["a.pgw", "six numbers"]);
    folder.write("a.hdr", ESRI);
    folder.write("a.bil", folder.read("a.r16"));
    Info::of(&folder, "a.bmp").assert_cell([1.0, 1.0]);
    Info::of(&folder, "a.r16 --raw-size 37x21").assert_cell([1.0, 1.0]);
}

#[test]
fn a_survey_that_is_stretched_to_fill_16_bits_is_not_metres() {
    let folder = Folder::new();
    translate(&folder, &hill(SIZE, 120.0), UTM);
    for (name, format) in [("b.png", "PNG"), ("c.raw", "ENVI"), ("d.tif", "GTiff")] {
        folder.gdal(&format!("gdal_translate -q -of {format} -ot UInt16 -scale 14 120 0 60000 a.tif {name}"));
        let info = Info::of(&folder, name);
        assert!(info.number("max") == 40.0 && info.notes().contains("no unit"), "{name}");
    }
}

#[test]
fn all_eight_ways_to_store_a_raster_give_the_same_terrain_and_crop() {
    let (folder, heights) = (Folder::new(), hill(SIZE, 120.0));
    let height = |at: UVec2| heights[(at.y * SIZE.x + at.x) as usize];
    for way in 0..8 {
        let (swaps, mirrors) = (way & 4 > 0, oreum::glam::BVec2::new(way & 1 > 0, way & 2 > 0));
        let swapped = |at: UVec2| if swaps { at.yx() } else { at };
        let sample = |stored: UVec2| UVec2::select(mirrors, SIZE - 1 - swapped(stored), swapped(stored));
        let UVec2 { x, y } = swapped(SIZE);
        image::GrayImage::from_fn(x, y, |x, y| [height(sample(UVec2::new(x, y))) as u8].into())
            .save(folder.path("a.png"))
            .unwrap();
        let on_map = |stored| sample(stored).as_dvec2() * oreum::glam::dvec2(10.0, -20.0) + 500_000.0;
        let first = on_map(UVec2::ZERO);
        let numbers = [on_map(UVec2::X) - first, on_map(UVec2::Y) - first, first];
        folder.write("a.pgw", numbers.map(|pair| format!("{}\n{}\n", pair.x, pair.y)).concat());

        let info = Info::of(&folder, "a.png");
        info.assert_heights(heights.clone());
        info.assert_cell([10.0, 20.0]);
        Info::of(&folder, "a.png --crop 3,2,9,5")
            .assert_heights(grid::points(UVec2::new(9, 5)).map(|at| height(at + UVec2::new(3, 2))));
        folder.run("export a.png --crop 3,2,9,5 -o out.tif --force").succeeds();
        assert!(
            folder.gdal("gdalinfo out.tif").stdout.contains("Origin = (500025.000000000000000,499970.0000"),
            "{way}"
        );
    }
}

#[test]
fn flip_rows_says_that_the_first_row_is_the_southern_one() {
    let (folder, flipped) = (with_images(), || hill(SIZE, 120.0).rchunks(37).flatten().copied().collect::<Vec<_>>());
    Info::of(&folder, "a.r16 --raw-size 37x21 --height-scale 1 --flip-rows").assert_heights(flipped());
    folder.write(
        "scene.toml",
        "version = 2\n[terrain]\nfile = 'a.png'\nheight-scale = 1\nflip-rows = true\ncrop = [0, 0, 37, 2]",
    );
    Info::of(&folder, "scene.toml").assert_heights(flipped()[..74].to_vec());
    Info::of(&folder, "scene.toml --flip-rows=false").assert_heights(hill(SIZE, 120.0)[..74].to_vec());
    // A file that says so itself is not turned twice.
    translate(&folder, &hill(SIZE, 120.0), "-a_srs EPSG:32610 -a_ullr 500000 5000000 500370 5000420");
    Info::of(&folder, "a.tif --flip-rows").assert_heights(flipped());
}
