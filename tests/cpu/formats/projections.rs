//! Cells in many projections, against distances that GDAL's own projection library gives.

use oreum::formats::Grid;
use oreum::glam::{DVec2, DVec3, UVec2};
use oreum::terrain::{Heightmap, Span};

use super::Info;
use crate::common::program::{Folder, Run};
use crate::common::terrains::read_heightmap;

/// Each with a longitude and latitude where it is used, or is far from true to scale.
const SYSTEMS: [(&str, [f64; 2]); 38] = [
    ("EPSG:4087", [10.0, 60.0]),
    ("EPSG:3413", [-45.0, 60.0]),
    ("EPSG:3031", [0.0, -89.999]),
    ("EPSG:3035", [-20.0, 65.0]),
    ("EPSG:6933", [10.0, 60.0]),
    ("EPSG:6931", [100.0, 35.0]),
    ("EPSG:5070", [-90.0, 38.0]),
    ("EPSG:3395", [10.0, -50.0]),
    ("EPSG:3857", [10.0, 0.0]),
    ("EPSG:32633", [28.0, 45.0]),
    ("EPSG:27700", [-3.0, 54.0]),
    ("EPSG:2056", [9.8, 46.8]),
    ("EPSG:28992", [5.0, 52.0]),
    ("EPSG:31467", [9.0, 50.0]),
    ("EPSG:5514", [15.0, 50.0]),
    ("EPSG:2193", [168.0, -45.0]),
    ("EPSG:2263", [-74.0, 40.7]),
    ("EPSG:26710", [-122.0, 40.0]),
    ("EPSG:27572", [2.0, 47.0]),
    ("ESRI:54009", [20.0, 55.0]),
    ("EPSG:7405", [-3.0, 54.0]),
    ("ESRI:54003", [10.0, 60.0]),
    ("ESRI:54008", [5.0, 55.0]),
    ("ESRI:54030", [10.0, 52.0]),
    ("ESRI:102003", [-100.0, 48.0]),
    ("+proj=sinu +R=6371007.181", [10.0, 40.0]),
    ("+proj=eqc +lat_ts=30 +lon_0=15 +datum=WGS84", [20.0, 65.0]),
    ("+proj=cea +lat_ts=45 +datum=WGS84", [20.0, 10.0]),
    ("+proj=merc +lat_ts=41 +lon_0=100 +y_0=500000 +datum=WGS84", [120.0, 10.0]),
    ("+proj=stere +lat_0=-90 +lat_ts=-60 +lon_0=70 +datum=WGS84", [60.0, -80.0]),
    ("+proj=stere +lat_0=90 +k=0.97 +datum=WGS84", [60.0, 80.0]),
    ("+proj=laea +lat_0=45 +lon_0=-100 +datum=NAD83", [-100.0, 10.0]),
    ("+proj=lcc +lat_1=33 +lat_2=45 +lat_0=39 +lon_0=-96 +x_0=300000 +datum=NAD83 +units=us-ft", [-100.0, 55.0]),
    ("+proj=lcc +lat_1=20 +lat_0=20 +lon_0=10 +k_0=0.99 +datum=WGS84", [12.0, 30.0]),
    ("+proj=aea +lat_1=-18 +lat_2=-36 +lon_0=132 +ellps=GRS80", [135.0, -5.0]),
    ("+proj=aeqd +lat_0=50 +lon_0=10 +datum=WGS84", [10.0, 20.0]),
    ("+proj=tmerc +lon_0=9 +k=0.95 +x_0=100000 +ellps=intl +towgs84=-87,-98,-121", [10.0, 45.0]),
    ("+proj=omerc +lat_0=4 +lonc=115 +alpha=53.3 +gamma=53.1 +k=0.98 +datum=WGS84", [116.0, 5.0]),
];

/// Writes 3×3 samples, whose middle is at this point and whose cells are 20 by 30 units.
fn write(folder: &Folder, name: &str, system: &str, middle: DVec2) {
    folder.write("source.asc", "ncols 3 nrows 3 xllcorner 0 yllcorner 0 cellsize 1\n1 2 3 4 5 6 7 8 9");
    let corners = [middle.x - 30.0, middle.y + 45.0, middle.x + 30.0, middle.y - 45.0].map(|it| it.to_string());
    let mut command = std::process::Command::new("gdal_translate");
    command.args(["-q", "-a_srs", system, "-a_ullr"]).args(corners).args(["source.asc", name]);
    Run::of(command.current_dir(folder.path(""))).succeeds();
}

/// From the Earth's centre, on WGS 84.
fn in_space(degrees: DVec2) -> DVec3 {
    let (squared, (sin, cos)) = (0.006_694_379_99, degrees.y.to_radians().sin_cos());
    let radius = 6_378_137.0 / (1.0 - squared * sin * sin).sqrt();
    radius * (cos * DVec2::from_angle(degrees.x.to_radians())).extend((1.0 - squared) * sin)
}

#[test]
fn every_projection_gives_ground_metres_and_its_place_on_the_globe() {
    let read =
        |folder: &Folder, name: &str| read_heightmap(&folder.path(name), &Default::default(), &mut Vec::new()).unwrap();
    let grid = |map: &Heightmap| Grid::new(map.georeference().unwrap().clone(), map.size(), Span::EMPTY);
    let folder = Folder::new();
    folder.write("N00E000.hgt", [0; 8]);
    let globe = read(&folder, "N00E000.hgt");
    let mut faults = Vec::new();
    for (system, degrees) in SYSTEMS {
        let (folder, degrees) = (Folder::new(), DVec2::from(degrees));
        let [middle] = folder.gdaltransform(["EPSG:4326", system], [degrees]);
        let steps = [DVec2::ZERO, DVec2::X * 20.0, DVec2::Y * 30.0];
        let [here, east, north] =
            folder.gdaltransform([system, "EPSG:4326"], steps.map(|it| middle + it)).map(in_space);
        let expected = DVec2::new(here.distance(east), here.distance(north));

        // GeoTIFF's keys, the well-known text of a `.aux.xml`, and ESRI's in a `.prj`.
        for name in ["a.tif", "b.png", "c.asc"] {
            write(&folder, name, system, middle);
            let map = read(&folder, name);
            assert_eq!(map.size(), UVec2::splat(3));
            if !(map.cell() / expected).abs_diff_eq(DVec2::ONE, 0.0025) {
                faults.push(format!("{system} in {name}: cells of {}, not {expected}", map.cell()));
            }
            let found = grid(&map).find_in(&grid(&globe), DVec2::ONE);
            let off =
                found.map_or(f64::INFINITY, |at| in_space(globe.georeference().unwrap().locate(at)).distance(here));
            // ESRI's text has no datum shift, nor has GDAL's for a system without a code; NAD27 gets only its mean one.
            let allowed = if name == "c.asc" {
                250.0
            } else if system == "EPSG:26710" {
                20.0
            } else {
                10.0
            };
            if off > allowed {
                faults.push(format!("{system} in {name}: {off:.1} m off"));
            }
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_survey_keeps_its_round_cells_and_what_cannot_be_made_true_is_noted() {
    let folder = Folder::new();
    write(&folder, "utm.tif", "EPSG:32632", DVec2::new(700_000.0, 5_000_000.0));
    let info = Info::of(&folder, "utm.tif");
    assert!(info.0["cell_size"] == serde_json::json!([20.0, 30.0]) && info.notes() == "[]");

    write(&folder, "sheared.tif", "ESRI:54008", DVec2::new(8e6, 6e6));
    assert!(Info::of(&folder, "sheared.tif").notes().contains("from a right angle"));
    write(&folder, "odd.tif", "+proj=vandg +datum=WGS84", DVec2::ZERO);
    assert!(Info::of(&folder, "odd.tif").notes().contains("projection is unknown"));
    write(&folder, "mislabelled.tif", "EPSG:4326", DVec2::new(700_000.0, 5_000_000.0));
    Info::of(&folder, "mislabelled.tif").assert_cell([20.0, 30.0]);
}
