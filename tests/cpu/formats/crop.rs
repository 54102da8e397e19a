//! `--crop`, in every format.

use fastrand::Rng;
use oreum::formats::ReadOptions;
use oreum::glam::UVec2;
use oreum::terrain::{Region, grid};

use super::geotiff::{SIZE, UTM, translate};
use super::{Info, hill, srtm};
use crate::common::program::Folder;
use crate::common::terrains::read_heightmap;

#[test]
fn a_crop_is_that_part_of_the_whole_and_lies_where_it_did() {
    let (folder, mut random) = (Folder::new(), Rng::with_seed(1));
    let mut heights = hill(SIZE, 120.0);
    heights.iter_mut().step_by(11).for_each(|height| *height = 0.0);
    translate(&folder, &heights, &format!("{UTM} -ot Byte -a_nodata 0 -co BLOCKYSIZE=4"));
    for (name, options) in [
        ("tiled.tif", "-co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16 -co COMPRESS=LZW"),
        ("masked.tif", "-a_nodata none -mask 1 -of COG -co BLOCKSIZE=16"),
        ("b.png", ""),
        ("c.bmp", ""),
        ("d.asc", ""),
    ] {
        folder.gdal(&format!("gdal_translate -q {options} a.tif {name}"));
    }
    folder.place("tiles/tile");
    folder.gdal("gdal_retile.py -ps 16 8 -targetDir tiles a.tif");
    folder.write("N10E010.hgt", srtm::tile(41));
    folder.write("e.r8", hill(UVec2::splat(40), 200.0).iter().map(|&height| height as u8).collect::<Vec<_>>());

    for name in ["a.tif", "tiled.tif", "masked.tif", "b.png", "c.bmp", "d.asc", "tiles", "N10E010.hgt", "e.r8"] {
        for turn in 0..20 {
            let options = ReadOptions { height_scale: Some(1.0), flip_rows: Some(turn % 2 == 1), ..Default::default() };
            let read = |crop| read_heightmap(&folder.path(name), &ReadOptions { crop, ..options }, &mut Vec::new());
            let whole = read(None).unwrap();
            let first = UVec2::new(random.u32(..whole.last().x), random.u32(..whole.last().y));
            let last = UVec2::new(random.u32(first.x + 1..whole.size().x), random.u32(first.y + 1..whole.size().y));
            let part = read(Some(Region { first, last })).unwrap();
            assert_eq!(part.size(), last - first + 1);
            for at in grid::points(part.size()) {
                assert_eq!(part.is_void(at), whole.is_void(at + first), "{name} from {first} to {last}");
                assert!(
                    part.is_void(at) || part.height(at) == whole.height(at + first),
                    "{name} from {first} to {last}"
                );
            }
            let places = [(&part, UVec2::ZERO), (&whole, first)]
                .map(|(map, at)| Some(map.georeference()?.locate(at.as_dvec2())));
            assert!(
                places[0].zip(places[1]).map_or(name == "e.r8", |(a, b)| a.abs_diff_eq(b, 1e-9)),
                "{name}: {places:?}"
            );
        }
    }
    folder.run("info a.tif --crop 30,0,8,5").fails(1, &["37,4", "37x21"]);
    folder.run("info a.tif --crop 0,0,1,5").fails(2, &["at least 2"]);
}

#[test]
fn what_lies_outside_a_crop_is_not_read() {
    let folder = Folder::new();
    let expected = || hill(SIZE, 120.0).chunks(37).take(4).flat_map(|row| row[..5].to_vec()).collect::<Vec<_>>();
    // Each file's last samples are spoilt.
    translate(
        &folder,
        &hill(SIZE, 120.0),
        &format!("{UTM} -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16 -co COMPRESS=DEFLATE"),
    );
    folder.place("tiles/tile");
    folder.gdal("gdal_retile.py -ps 16 8 -co COMPRESS=DEFLATE -targetDir tiles a.tif");
    folder.gdal("gdal_translate -q a.tif a.asc");
    folder.gdal("gdal_translate -q tiles/a_3_3.tif last.tif");
    let last = folder.read("last.tif");
    folder.write("tiles/a_3_3.tif", &last[..last.len() - 20]);
    for name in ["a.tif", "a.asc"] {
        let mut bytes = folder.read(name);
        bytes.iter_mut().rev().take(20).for_each(|byte| *byte = b'x');
        folder.write(name, bytes);
    }
    for name in ["a.tif", "a.asc", "tiles"] {
        folder.run(&format!("info {name}")).fails(1, &[name]);
        Info::of(&folder, &format!("{name} --crop 0,0,5,4")).assert_heights(expected());
    }

    // These are far past the limit on samples, and take no room on disk.
    folder.gdal("gdal_create -outsize 200000 200000 -ot Float32 -co SPARSE_OK=YES -co TILED=YES -co BLOCKXSIZE=2048 -co BLOCKYSIZE=2048 huge.tif");
    folder.gdal("gdal_translate -q -of VRT huge.tif huge.vrt");
    std::fs::File::create(folder.path("huge.r8")).unwrap().set_len(150_000 * 150_000).unwrap();
    for name in ["huge.tif", "huge.vrt", "huge.r8"] {
        folder.run(&format!("info {name}")).fails(1, &["limit", "crop"]);
        Info::of(&folder, &format!("{name} --crop 140000,140000,3,2")).assert_heights([0; 6]);
    }
}
