use oreum::glam::UVec2;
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
    image::GrayImage::new(4, 4).save_with_format(folder.path("t/a.tif"), image::ImageFormat::Png).unwrap();
    folder.run("info t").fails(1, &["a.tif", "really a Png"]);
    folder.write("empty/notes.txt", "no tiles");
    folder.run("info empty").fails(1, &["no .hgt"]);
}
