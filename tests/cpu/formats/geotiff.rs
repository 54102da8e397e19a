//! GeoTIFFs that GDAL itself writes.

use oreum::glam::UVec2;

use super::{Info, hill};
use crate::common::program::{Folder, Run};

pub const SIZE: UVec2 = UVec2::new(37, 21);
pub const UTM: &str = "-a_srs EPSG:32610 -a_ullr 500000 5000420 500370 5000000";

/// Writes `a.tif` from these heights.
#[track_caller]
pub fn translate(folder: &Folder, heights: &[f32], options: &str) {
    let values: Vec<_> = heights.iter().map(|height| format!("{height:?}")).collect();
    folder.write(
        "source.asc",
        format!("ncols {}\nnrows {}\nxllcorner 0\nyllcorner 0\ncellsize 1\n{}", SIZE.x, SIZE.y, values.join(" ")),
    );
    folder.gdal(&format!("gdal_translate -q {options} source.asc a.tif"));
}

fn read(options: &str) -> Info {
    let folder = Folder::new();
    translate(&folder, &hill(SIZE, 120.0), options);
    Info::of(&folder, "a.tif")
}

#[test]
fn every_type_and_layout_gives_the_same_metres() {
    let tiled = "-co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16";
    for options in [
        "-ot Byte -co COMPRESS=PACKBITS".into(),
        "-ot Byte -co PIXELTYPE=SIGNEDBYTE -co BLOCKYSIZE=4".into(),
        "-ot Byte -co PHOTOMETRIC=MINISWHITE".into(),
        "-ot Byte -co PHOTOMETRIC=PALETTE".into(),
        "-ot Byte -b 1 -b 1 -b 1 -co COMPRESS=WEBP -co WEBP_LOSSLESS=YES".into(),
        format!("-ot UInt16 -co COMPRESS=LZW -co PREDICTOR=2 {tiled}"),
        "-ot Int16 -co COMPRESS=DEFLATE -co PREDICTOR=2 -co ENDIANNESS=BIG -co BIGTIFF=YES".into(),
        "-ot UInt32 -co COMPRESS=ZSTD".into(),
        format!("-ot Int32 -co ENDIANNESS=BIG {tiled}"),
        "-ot UInt64".into(),
        "-ot Int64 -co COMPRESS=LZW -co PREDICTOR=2".into(),
        "-ot Float32 -co NBITS=16".into(),
        format!("-ot Float32 -co COMPRESS=ZSTD -co PREDICTOR=3 {tiled}"),
        "-ot Float64 -co COMPRESS=DEFLATE -co PREDICTOR=3".into(),
        "-ot Float32 -of COG".into(),
        "-ot Float32 -b 1 -b mask -colorinterp gray,undefined".into(),
        format!("-ot Int16 -b 1 -b mask -b mask -co INTERLEAVE=BAND {tiled}"),
        "-ot Byte -b 1 -b 1 -b 1 -co PHOTOMETRIC=RGB -co INTERLEAVE=BAND -co BLOCKYSIZE=8".into(),
        "-ot Int16 -co PROFILE=BASELINE -co TFW=YES".into(),
    ] {
        println!("{options}");
        let info = read(&format!("{UTM} {options}"));
        info.assert_heights(hill(SIZE, 120.0));
        info.assert_cell([10.0, 20.0]);
    }
}

#[test]
fn voids_come_from_nodata_alpha_a_mask_and_missing_tiles() {
    let folder = Folder::new();
    let with = |void: f32| {
        hill(SIZE, 120.0)
            .into_iter()
            .enumerate()
            .map(move |(index, height)| if index % 37 < 16 { void } else { height })
    };
    for (void, options) in [
        (-9999.9, "-ot Float32 -a_nodata -9999.9"),
        (0.0, "-ot UInt16 -a_nodata 0 -co SPARSE_OK=YES -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16"),
        (-32767.0, "-ot Int16"),
        (-2_147_483_648.0, "-ot Int32 -a_nodata -2147483648"),
        (0.0, "-ot UInt16 -b 1 -b 1 -co ALPHA=YES"),
        (0.0, "-ot Byte -mask 1 --config GDAL_TIFF_INTERNAL_MASK YES"),
        (0.0, "-ot Float32 -mask 1 --config GDAL_TIFF_INTERNAL_MASK YES -co BIGTIFF=YES -co ENDIANNESS=BIG"),
        (0.0, "-ot Int16 -mask 1 -of COG -co BLOCKSIZE=16"),
        (0.0, "-ot Float32 -mask 1 --config GDAL_TIFF_INTERNAL_MASK YES -co COMPRESS=LERC"),
        (0.0, "-ot Byte -mask 1 --config GDAL_TIFF_INTERNAL_MASK NO"),
    ] {
        translate(&folder, &with(void).collect::<Vec<_>>(), &format!("{UTM} {options}"));
        Info::of(&folder, "a.tif").assert_heights(with(f32::NAN));
    }
    assert!(folder.path("a.tif.msk").exists());
}

#[test]
fn cells_become_ground_metres() {
    for version in ["1.0", "1.1"] {
        let cell =
            |srs: &str, corners: &str| read(&format!("-a_srs {srs} -a_ullr {corners} -co GEOTIFF_VERSION={version}"));
        cell("EPSG:4326", "10 60.0105 10.074 59.9895").assert_cell([111.6, 111.412]);
        cell("EPSG:2263", "0 210 370 0").assert_cell([3.048_006; 2]);
        cell("EPSG:2222", "0 210 370 0").assert_cell([3.048; 2]);
        // Latitude 60 lies at a northing of 8,399,738 m, where the map is about twice too large. The ground is
        // WGS 84, whose radii of curvature are there 1.00252 and 1.00083 times that of the projection's sphere.
        for web_mercator in ["EPSG:3857", "ESRI:102100"] {
            cell(web_mercator, "0 8399843 370 8399633").assert_cell([5.0126, 5.0042]);
        }
    }
    // On the Moon a degree is 30,323 m.
    read("-a_srs IAU_2015:30100 -a_ullr 0 10.5 37 -10.5").assert_cell([30_323.4; 2]);
    read("-a_ullr 10 60.0105 10.037 59.9895").assert_cell([55.8, 111.412]);
}

#[test]
fn heights_take_their_unit_scale_and_offset_from_the_file() {
    let heights = |of: fn(f64) -> f64| hill(SIZE, 120.0).into_iter().map(move |height| of(height.into()));
    let feet = "-a_ullr 0 210 370 0 -a_srs EPSG:2263";
    read(&format!("{feet}+6360")).assert_heights(heights(|feet| feet * 1200.0 / 3937.0));
    read(&format!("{feet}+5703")).assert_heights(heights(|metres| metres));
    read(&format!("{feet}+8228 -a_scale 0.5 -a_offset 100"))
        .assert_heights(heights(|stored| (stored * 0.5 + 100.0) * 0.3048));
    read(&format!("{UTM} -ot UInt16 -a_scale 0.1 -a_offset -5")).assert_heights(heights(|stored| stored * 0.1 - 5.0));
    read(feet).assert_heights(heights(|feet| feet * 1200.0 / 3937.0));
    assert!(read(feet).notes().contains("taken as feet too"));

    let folder = Folder::new();
    translate(&folder, &hill(SIZE, 120.0), feet);
    Info::of(&folder, "a.tif --height-scale 1").assert_heights(hill(SIZE, 120.0));
    translate(&folder, &hill(SIZE, 120.0), UTM);
    folder.gdal("gdal_translate -q -of VRT a.tif a.vrt");
    folder.write(
        "a.vrt",
        String::from_utf8(folder.read("a.vrt"))
            .unwrap()
            .replace("<ColorInterp>", "<UnitType>ft</UnitType><ColorInterp>"),
    );
    folder.gdal("gdal_translate -q a.vrt b.tif");
    Info::of(&folder, "b.tif").assert_heights(heights(|feet| feet * 0.3048));
}

#[test]
fn a_south_up_raster_is_turned_over() {
    let info = read("-a_srs EPSG:32610 -a_ullr 500000 5000000 500370 5000420");
    info.assert_heights(hill(SIZE, 120.0).rchunks(37).flatten().copied());
    info.assert_cell([10.0, 20.0]);
}

#[test]
fn what_cannot_be_decoded_goes_to_gdal_and_is_named_where_that_is_missing() {
    for (options, name) in [
        ("-co COMPRESS=LERC", "LERC"),
        ("-co COMPRESS=LZMA", "LZMA"),
        ("-ot UInt16 -co NBITS=12", "12 bits"),
        ("-ot CInt16", "complex"),
    ] {
        let folder = Folder::new();
        translate(&folder, &hill(SIZE, 120.0), &format!("{UTM} {options}"));
        Run::of(folder.command("info a.tif").env("PATH", "")).fails(1, &[name, "gdal-bin"]);
        Info::of(&folder, "a.tif").assert_heights(hill(SIZE, 120.0));
    }
}

#[test]
fn lzw_tiles_that_hang_over_the_edge_end_well() {
    let folder = Folder::new();
    for margin in 1..25 {
        let heights: Vec<_> = (0..)
            .zip(hill(SIZE, 120.0))
            .map(|(index, height)| if index % 37 + margin > 36 { 0.0 } else { height })
            .collect();
        translate(
            &folder,
            &heights,
            &format!(
                "{UTM} -ot Int16 -co COMPRESS=LZW -co TILED=YES -co BLOCKXSIZE=16 -co BLOCKYSIZE=16 -srcwin 0 0 37 16"
            ),
        );
        Info::of(&folder, "a.tif").assert_heights(heights[..37 * 16].to_vec());
    }
}

#[test]
fn what_gdal_keeps_beside_the_file_counts() {
    let info = read(&format!("{UTM} -co PROFILE=BASELINE -ot Int16 -a_scale 0.5 -a_offset 100 -a_nodata 120"));
    info.assert_heights(
        hill(SIZE, 120.0).into_iter().map(|stored| if stored == 120.0 { f32::NAN } else { stored * 0.5 + 100.0 }),
    );
    info.assert_cell([10.0, 20.0]);
}

#[test]
fn a_tiff_of_any_type_serves_as_a_splat_map_or_texture() {
    let folder = Folder::new();
    for (options, expected) in [
        ("-ot Float32 -scale 0 100 0 0.4", [102, 102, 102]),
        ("-ot UInt16 -b 1 -b 1 -b 1 -scale_1 0 100 0 13107 -scale_2 0 100 0 65535 -scale_3 0 255 0 0", [51, 255, 0]),
        ("-ot Byte -b 1 -b mask -b 1 -co COMPRESS=JPEG -co PHOTOMETRIC=YCBCR -co JPEG_QUALITY=100", [100, 255, 100]),
    ] {
        translate(&folder, &[100.0; 37 * 21], options);
        let pixel = oreum::formats::read_picture(&folder.path("a.tif")).unwrap().into_rgb8()[(36, 20)];
        assert!((0..3).all(|channel| pixel[channel].abs_diff(expected[channel]) <= 1), "{options}: {pixel:?}");
    }
}
