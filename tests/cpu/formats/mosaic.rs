use oreum::glam::{DVec2, UVec2};
use oreum::terrain::grid;

use super::Info;
use super::srtm::zipped;
use crate::common::program::Folder;

/// Of a world that is counted in samples from longitude 10 and latitude 47.
fn world(at: UVec2) -> i16 {
    (100 + at.x + 30 * at.y) as i16
}

fn hgt(first: UVec2, side: u32) -> Vec<u8> {
    grid::points(UVec2::splat(side)).flat_map(|at| world(first + at).to_be_bytes()).collect()
}

/// A TIFF of 6 by 4 samples with a world file. `steps` is its cell, eastward and northward.
fn write_tiff(folder: &Folder, name: &str, first: [u32; 2], corner: [f64; 2], steps: [f64; 2]) {
    let row = |y| if steps[1] > 0.0 { 3 - y } else { y };
    let values: Vec<_> =
        grid::points(UVec2::new(6, 4)).map(|at| world(UVec2::from(first) + at.with_y(row(at.y)))).collect();
    let file = std::fs::File::create(folder.place(&format!("{name}.tif"))).unwrap();
    tiff::encoder::TiffEncoder::new(file)
        .unwrap()
        .write_image::<tiff::encoder::colortype::GrayI16>(6, 4, &values)
        .unwrap();
    folder.write(&format!("{name}.tfw"), format!("{} 0 0 {} {} {}", steps[0], steps[1], corner[0], corner[1]));
}

#[test]
fn srtm_tiles_share_their_edges_and_a_missing_one_is_a_void() {
    let folder = Folder::new();
    folder.write("alps/N46E010.hgt", hgt(UVec2::ZERO, 11));
    folder.write("alps/n46e011.HGT", hgt(UVec2::new(10, 0), 11));
    folder.write("alps/N45E010.hgt.zip", zipped(&[("N45E010.hgt", &hgt(UVec2::new(0, 10), 11))]));
    folder.write("alps/README.txt", "passed over");
    folder.write("alps/._N45E011.hgt", "so is this");
    let info = Info::of(&folder, "alps");
    info.assert_heights(
        grid::points(UVec2::splat(21)).map(|at| if at.min_element() > 10 { f64::NAN } else { world(at).into() }),
    );
    // A degree at latitude 46, the middle of all three.
    info.assert_cell([77_463.0 / 10.0, 111_151.0 / 10.0]);

    folder.write("alps/N45E011.hgt", hgt(UVec2::splat(10), 21));
    folder.run("info alps").fails(1, &["N45E011.hgt has cells of 0.05 by 0.05, not 0.1"]);
    std::fs::rename(folder.path("alps/N45E011.hgt"), folder.path("alps/somewhere.hgt")).unwrap();
    folder.run("info alps").fails(1, &["somewhere.hgt does not say where it lies"]);
    std::fs::remove_file(folder.path("alps/somewhere.hgt")).unwrap();
    folder.write("alps/N45E010.hgt", hgt(UVec2::new(0, 10), 11));
    folder.run("info alps").fails(1, &["N45E010.hgt and N45E010.hgt.zip cover the same ground"]);
    std::fs::rename(folder.path("alps/N45E010.hgt"), folder.path("alps/S20W070.hgt")).unwrap();
    folder.run("info alps").fails(1, &["S20W070.hgt lies far from"]);
    folder.write("alps/S20W070.hgt", "cut off");
    folder.run("info alps").fails(1, &["S20W070.hgt", "cut off"]);
}

#[test]
fn a_map_that_gdal_has_cut_up_is_whole_again_with_its_slivers() {
    let (folder, size) = (Folder::new(), UVec2::new(33, 17));
    let header = "ncols 33 nrows 17 xllcorner 500000 yllcorner 4000000 cellsize 30\n".to_owned();
    folder.write("a.asc", grid::points(size).fold(header, |text, at| text + &format!("{} ", world(at))));
    for overlap in ["0", "4"] {
        folder.place(&format!("{overlap}/tile"));
        folder.gdal(&format!("gdal_retile.py -ps 16 16 -overlap {overlap} -targetDir {overlap} a.asc"));
        Info::of(&folder, overlap).assert_heights(grid::points(size).map(world));
    }
}

#[test]
fn tiffs_may_abut_overlap_or_lie_south_up_and_one_off_the_grid_is_named() {
    let folder = Folder::new();
    write_tiff(&folder, "t/b", [0, 0], [500_000.0, 4000.0], [30.0, -30.0]);
    write_tiff(&folder, "t/c", [6, 0], [500_180.0, 3910.0], [30.0, 30.0]);
    write_tiff(&folder, "t/d", [10, 0], [500_300.0, 4000.0], [30.0, -30.0]);
    let info = Info::of(&folder, "t/");
    info.assert_heights(grid::points(UVec2::new(16, 4)).map(world));
    info.assert_cell([30.0, 30.0]);
    folder.write("scene.toml", "version = 1\nterrain.file = 't'");
    assert_eq!(Info::of(&folder, "scene.toml").size(), info.size());
    folder.run("export t -o t/b.tif --force").fails(1, &["b.tif"]);

    write_tiff(&folder, "t/a", [0, 4], [500_010.0, 3880.0], [30.0, -30.0]);
    folder.run("info t").fails(1, &["a.tif lies 0.33 of a cell off the grid"]);
    folder.write("empty/notes.txt", "no tiles");
    folder.run("info empty").fails(1, &["no .hgt"]);
}

/// Writes part of the world as an ESRI grid, with its south-west corner and its cell.
fn write_grid(folder: &Folder, name: &str, heights: (UVec2, impl Fn(UVec2) -> f64), corner: [f64; 2], cell: [f64; 2]) {
    let (UVec2 { x, y }, [west, south], [dx, dy]) = (heights.0, corner, cell);
    let header = format!("ncols {x} nrows {y} xllcorner {west} yllcorner {south} dx {dx} dy {dy}\n");
    folder.write(name, grid::points(heights.0).fold(header, |text, at| text + &format!("{} ", heights.1(at))));
}

#[test]
fn esri_grids_and_other_surveys_are_tiles_too() {
    let (folder, size) = (Folder::new(), UVec2::new(6, 4));
    for (name, first) in [("a", 0), ("b", 6), ("c", 12)] {
        let heights = (size, |at| world(at + UVec2::X * first).into());
        write_grid(
            &folder,
            &format!("t/{name}.asc"),
            heights,
            [500_000.0 + 30.0 * f64::from(first), 4000.0],
            [30.0; 2],
        );
    }
    let expected = || grid::points(UVec2::new(18, 4)).map(world);
    Info::of(&folder, "t").assert_heights(expected());

    folder.gdal("gdal_translate -q -of EHdr t/b.asc t/b.bil");
    folder.gdal("gzip t/c.asc");
    std::fs::remove_file(folder.path("t/b.asc")).unwrap();
    Info::of(&folder, "t").assert_heights(expected());

    // The kind that most files have is taken.
    folder.gdal("gdaldem hillshade -q t/a.asc t/hillshade.tif");
    Info::of(&folder, "t").assert_heights(expected());
    assert!(Info::of(&folder, "t").notes().contains("not hillshade.tif"));
}

#[test]
fn tiles_meet_across_the_180th_meridian() {
    let folder = Folder::new();
    folder.write("fiji/S17E179.hgt", hgt(UVec2::ZERO, 11));
    folder.write("fiji/S17W180.hgt", hgt(UVec2::new(10, 0), 11));
    folder.write("fiji/S17W179.hgt", hgt(UVec2::new(20, 0), 11));
    Info::of(&folder, "fiji").assert_heights(grid::points(UVec2::new(31, 11)).map(world));
}

#[test]
fn tiles_with_fewer_columns_towards_the_pole_are_interpolated() {
    // Heights that are linear in longitude and latitude survive interpolation exactly.
    let plane = |degrees: DVec2| 1000.0 + 240.0 * (degrees.x - 8.0) + 96.0 * (degrees.y - 49.0);
    // Copernicus has a sample's middle on each whole degree. Most other surveys have a cell's corner there.
    for (columns, inset) in [(8, 0.5), (6, 0.5), (4, 0.5), (8, 0.0), (4, 0.0)] {
        let folder = Folder::new();
        let middle = |at: UVec2, cell: DVec2, north: f64| {
            DVec2::new(8.0, north) + (at.as_dvec2() + 0.5 - inset) * cell * DVec2::new(1.0, -1.0)
        };
        let fine = DVec2::new(1.0 / 12.0, 0.25);
        for (north, size) in [(50.0, UVec2::new(12, 4)), (51.0, UVec2::new(columns, 4))] {
            let cell = size.as_dvec2().recip();
            let corner = [8.0 - inset * cell.x, north - 1.0 + inset * cell.y];
            write_grid(&folder, "a.asc", (size, |at| plane(middle(at, cell, north))), corner, cell.into());
            folder.place("t/tile");
            folder.gdal(&format!("gdal_translate -q -a_srs EPSG:4326 -ot Float32 a.asc t/n{north}.tif"));
        }
        // Beyond a narrow tile's outermost samples, those samples are repeated.
        let reach = [0, columns - 1].map(|x| middle(UVec2::X * x, DVec2::splat(1.0 / f64::from(columns)), 51.0).x);
        let expected = |at: UVec2| {
            let point = middle(at, fine, 51.0);
            plane(if at.y < 4 { point.with_x(point.x.clamp(reach[0], reach[1])) } else { point })
        };
        Info::of(&folder, "t").assert_heights(grid::points(UVec2::new(12, 8)).map(expected));
        Info::of(&folder, "t --crop 5,2,4,4")
            .assert_heights(grid::points(UVec2::splat(4)).map(|at| expected(at + UVec2::new(5, 2))));
    }
}

#[test]
fn tiles_that_are_named_by_x_and_y_tell_their_overlap_and_order_by_their_edges() {
    let (count, size) = (UVec2::new(3, 2), UVec2::splat(9));
    for (pattern, overlap, runs_north, is_south_first) in [
        ("height_x{x}_y{y}.png", 1, false, false),
        ("Height Out_X0{x}_Y0{y}.r16", 0, false, false),
        ("island_y{y}_x{x}.png", 0, true, false),
        ("a-x{x}-y{y}.r16", 1, true, false),
        ("unity_x{x}_y{y}.r16", 1, true, true),
    ] {
        let folder = Folder::new();
        for tile in grid::points(count) {
            let y = if runs_north { count.y - 1 - tile.y } else { tile.y };
            let name = format!("t/{}", pattern.replace("{x}", &tile.x.to_string()).replace("{y}", &y.to_string()));
            let row = |y: u32| if is_south_first { size.y - 1 - y } else { y };
            let heights = grid::points(size).map(|at| world(tile * (size - overlap) + at.with_y(row(at.y))) as u16);
            if name.ends_with("png") {
                let image = image::ImageBuffer::<image::Luma<u16>, Vec<_>>::from_raw(size.x, size.y, heights.collect());
                image.unwrap().save(folder.place(&name)).unwrap();
            } else {
                folder.write(&name, heights.flat_map(u16::to_le_bytes).collect::<Vec<_>>());
            }
        }
        let flags = format!("t --height-scale 1 --flip-rows={is_south_first}");
        Info::of(&folder, &flags).assert_heights(grid::points(count * (size - overlap) + overlap).map(world));

        folder.write("t/colour_x0_y0.tif", "never read");
        if pattern.to_lowercase().starts_with("height") {
            assert!(Info::of(&folder, &flags).notes().contains("not colour_x0_y0.tif"));
        } else {
            folder.run("info t").fails(1, &["more than one set", "colour_*.tif"]);
        }
    }
}
