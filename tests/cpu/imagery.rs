//! Textures and splat maps, which must lie where they belong. GDAL moves them into other grids and projections.

use std::path::PathBuf;

use image::{DynamicImage, ImageBuffer, Rgb, RgbImage, Rgba, RgbaImage};
use oreum::edit::Document;
use oreum::glam::{DVec2, UVec2};
use oreum::scene::{Scene, SceneOptions, Weights};
use oreum::terrain::{Region, grid};

use crate::common::program::Folder;
use crate::common::strokes;

/// The terrain has these samples, 10 m apart, and the first is at 500205, 5199795 in UTM zone 32.
const SAMPLES: UVec2 = UVec2::new(61, 41);
const PLACE: &str = "-a_srs EPSG:32632 -a_ullr 500000 5200000 501000 5199200";

/// A colour that tells its own place, given in metres east and south of the photograph's corner.
fn colour_at(metres: DVec2) -> [f64; 3] {
    [metres.x / 4.0, metres.y / 4.0, 250.0 - metres.x / 4.0]
}

fn expected_at(sample: UVec2) -> [f64; 3] {
    colour_at(205.0 + 10.0 * sample.as_dvec2())
}

/// Has `dem.tif`, and `photo.tif` with pixels of 4 m, which reaches 200 m beyond it on each side.
fn with_photo() -> Folder {
    let folder = Folder::new();
    let pixel = |x, y| Rgb(colour_at(4.0 * (UVec2::new(x, y).as_dvec2() + 0.5)).map(|level| level.round() as u8));
    RgbImage::from_fn(250, 200, pixel).save(folder.path("plain.png")).unwrap();
    folder.gdal(&format!("gdal_translate -q {PLACE} plain.png photo.tif"));
    folder.gdal("gdal_translate -q -b 1 -ot Float32 -projwin 500200 5199800 500810 5199390 -tr 10 10 -r bilinear photo.tif dem.tif");
    folder.gdal("gdal_edit.py -a_ullr 500200 5199800 500810 5199390 dem.tif");
    folder
}

fn load(folder: &Folder, input: &str, change: impl Fn(&mut SceneOptions)) -> anyhow::Result<(Scene, String)> {
    let (mut options, mut notes) = (SceneOptions::default(), Vec::new());
    options.ground.layers = ["grass", "rock", "snow"].map(|name| PathBuf::from(name).into()).into();
    change(&mut options);
    let scene = Scene::load(&options.with_input(&folder.path(input))?, &mut notes)?;
    Ok((scene, notes.join("\n")))
}

#[track_caller]
fn draped(folder: &Folder, name: &str, bands: Option<[u32; 3]>) -> (Scene, String) {
    let loaded = load(folder, "dem.tif", |options| {
        (options.ground.texture, options.ground.bands) = (Some(folder.path(name)), bands)
    });
    loaded.unwrap_or_else(|error| panic!("{error:#}"))
}

/// The texture over a sample, or `None` where the layers show.
fn shown_at(scene: &Scene, sample: UVec2) -> Option<[f64; 3]> {
    let image = scene.ground.image.as_ref().unwrap();
    let uv = ((sample.as_dvec2() - image.corner) / image.extent).as_vec2();
    let Rgba([rgb @ .., alpha]) = image::imageops::sample_bilinear(&image.pixels, uv.x, uv.y)?;
    (alpha > 127).then_some(rgb.map(f64::from))
}

fn is_near(found: Option<[f64; 3]>, expected: [f64; 3], tolerance: f64) -> bool {
    found.is_some_and(|found| (0..3).all(|channel| (found[channel] - expected[channel]).abs() <= tolerance))
}

/// A step of colour is 4 m, or 0.4 of a cell.
#[track_caller]
fn assert_in_place(scene: &Scene, first: UVec2, what: &str) {
    for at in grid::points(scene.terrain.size()) {
        let (found, expected) = (shown_at(scene, at), expected_at(first + at));
        assert!(is_near(found, expected, 1.6), "{what}, at {at}: {found:?} is not {expected:?}");
    }
}

#[test]
fn a_texture_lies_where_it_belongs_in_any_extent_resolution_projection_and_row_order() {
    let folder = with_photo();
    for (name, command) in [
        ("wider.tif", "gdal_translate -q"),
        ("coarse.tif", "gdal_translate -q -tr 40 25 -r bilinear"),
        ("south-up.tif", "gdalwarp -q -te 500000 5200000 501000 5199200 -ts 250 200"),
        ("degrees.tif", "gdalwarp -q -r bilinear -t_srs EPSG:4326"),
        ("polar.tif", "gdalwarp -q -r bilinear -t_srs EPSG:3413 -dstalpha"),
        ("other-datum.tif", "gdalwarp -q -r bilinear -t_srs EPSG:21781"),
        ("web.tif", "gdalwarp -q -r bilinear -t_srs EPSG:3857 -co COMPRESS=WEBP -co WEBP_LOSSLESS=YES -co TILED=YES"),
        ("world.png", "gdal_translate -q -co WORLDFILE=YES --config GDAL_PAM_ENABLED NO"),
        ("bytes-as-floats.tif", "gdal_translate -q -ot Float32"),
        ("wide.tif", "gdal_translate -q -ot UInt16 -scale 0 255 0 65535 -co INTERLEAVE=BAND"),
    ] {
        folder.gdal(&format!("{command} photo.tif {name}"));
        let (scene, _) = draped(&folder, name, None);
        assert_in_place(&scene, UVec2::ZERO, name);
        assert!(scene.ground.image.unwrap().hides_all(SAMPLES), "{name}");
    }

    // With the terrain's own axes, no pixel is blended with another.
    let (photo, image) = (
        image::open(folder.path("plain.png")).unwrap().into_rgba8(),
        draped(&folder, "photo.tif", None).0.ground.image.unwrap(),
    );
    let first = ((205.0 + 10.0 * image.corner) / 4.0).round().as_uvec2();
    assert!(
        image.pixels.width() < 160
            && image.pixels.enumerate_pixels().all(|(x, y, it)| *it == photo[(x + first.x, y + first.y)])
    );
}

#[test]
fn files_of_one_system_lie_on_each_other_whichever_way_each_names_it() {
    let folder = with_photo();
    // Imagine files and ESRI's text lose the datum's shift. The last two pair a system with heights.
    for system in ["EPSG:27700", "EPSG:2100", "EPSG:21781", "EPSG:7405", "EPSG:5972"] {
        for (terrain, image) in [("a.tif", "b.img"), ("c.asc", "d.tif"), ("e.img", "f.png")] {
            folder.gdal(&format!("gdal_translate -q -a_srs {system} dem.tif {terrain}"));
            folder.gdal(&format!("gdal_translate -q -a_srs {system} photo.tif {image}"));
            let (scene, notes) =
                load(&folder, terrain, |options| options.ground.texture = Some(folder.path(image))).unwrap();
            assert_in_place(&scene, UVec2::ZERO, &format!("{image} on {terrain} in {system}"));
            assert!(!notes.contains("projection of"), "{system}: {notes}");
        }
    }
    for system in ["EPSG:4979", "EPSG:4326+5773"] {
        folder.gdal("gdal_create -outsize 4 4 -a_ullr 9.004 46.951 9.008 46.947 degrees.tif");
        folder.gdal(&format!("gdal_translate -q -a_srs {system} degrees.tif degrees.asc"));
        let (scene, _) =
            load(&folder, "degrees.asc", |options| options.ground.texture = Some(folder.path("photo.tif"))).unwrap();
        assert!(scene.ground.image.unwrap().hides_all(UVec2::splat(4)), "{system}");
    }
}

#[test]
fn an_image_of_the_whole_globe_lies_on_a_terrain_across_180_degrees() {
    let folder = Folder::new();
    let pixel = |x: u32, y: u32| Rgb([if x < 360 { 200 } else { 40 }, (y / 2) as u8, 0]);
    RgbImage::from_fn(720, 360, pixel).save(folder.path("globe.png")).unwrap();
    folder.gdal("gdal_translate -q -a_srs EPSG:4326 -a_ullr -180 90 180 -90 globe.png globe.tif");
    folder.gdal("gdal_create -outsize 41 21 -ot Float32 -a_srs EPSG:4326 -a_ullr 169.75 -9.75 190.25 -20.25 dem.tif");
    let (scene, _) = draped(&folder, "globe.tif", None);
    for at in grid::points(UVec2::new(41, 21)).filter(|at| at.x.abs_diff(20) > 1) {
        let expected = [if at.x < 20 { 40.0 } else { 200.0 }, 99.5 + f64::from(at.y) / 2.0, 0.0];
        assert!(is_near(shown_at(&scene, at), expected, 1.0), "{at}: {:?}", shown_at(&scene, at));
    }
}

#[test]
fn the_layers_show_where_a_texture_has_no_data_or_does_not_reach() {
    let folder = with_photo();
    // It ends 500 m east of the photograph's corner, between columns 29 and 30.
    folder.gdal("gdal_translate -q -srcwin 0 0 125 200 photo.tif west.tif");
    let whole = "gdalwarp -q -te 500000 5199200 501000 5200000";
    folder.gdal(&format!("{whole} -dstnodata 0 west.tif nodata.tif"));
    folder.gdal(&format!("{whole} -dstalpha west.tif alpha.tif"));
    folder.gdal("gdal_translate -q -b 1 -b 2 -b 3 -mask 4 --config GDAL_TIFF_INTERNAL_MASK YES alpha.tif masked.tif");
    folder.gdal("gdal_translate -q -b 1 -b 2 -b 3 -mask 4 alpha.tif beside.png");
    folder.gdal("gdal_translate -q alpha.tif alpha.png");
    folder.gdal("gdal_translate -q nodata.tif nodata.bmp");
    folder.gdal("gdalwarp -q -r bilinear -t_srs EPSG:3413 -dstalpha west.tif turned.tif");
    for name in
        ["west.tif", "nodata.tif", "alpha.tif", "masked.tif", "beside.png", "alpha.png", "nodata.bmp", "turned.tif"]
    {
        let (scene, notes) = draped(&folder, name, None);
        for at in grid::points(SAMPLES).filter(|at| at.x != 29 && at.x != 30) {
            assert!(
                if at.x < 30 {
                    is_near(shown_at(&scene, at), expected_at(at), 1.6)
                } else {
                    shown_at(&scene, at).is_none()
                },
                "{name} at {at}"
            );
        }
        assert!(notes.contains("covers 49%") || notes.contains("covers 50%"), "{notes}");
        assert!(scene.ground.layers.len() == 3 && !scene.ground.image.unwrap().hides_all(SAMPLES));
    }
}

#[test]
fn an_image_that_misses_the_terrain_is_an_error_with_both_extents() {
    let folder = with_photo();
    folder.gdal("gdal_translate -q -a_ullr 512000 5200000 513000 5199200 photo.tif beside.tif");
    folder.gdal("gdal_translate -q -a_srs EPSG:4326 -a_ullr -120 40 -119 39 photo.tif far.tif");
    folder.gdal("gdalwarp -q -te 500000 5199200 513000 5200000 -dstnodata 0 beside.tif empty.tif");
    let layers = "--layer grass --layer rock --layer snow";
    for (flag, phrase) in [
        ("--texture beside.tif", "x 512000.0 to 513000.0"),
        ("--splat beside.tif", "x 512000.0 to 513000.0"),
        ("--texture far.tif", "longitude -120.0000 to -119.0000, latitude 39.0000 to 40.0000"),
        ("--texture empty.tif", "has no data on"),
    ] {
        folder
            .run(&format!("export dem.tif {layers} {flag} --weights w.png"))
            .fails(1, &[phrase, "x 500200.0 to 500810.0", "longitude 9.0026"]);
    }

    // A saved scene opens whatever has become of its texture.
    folder.run("export dem.tif --texture photo.tif -o saved.toml").succeeds();
    folder.write("photo.tif", folder.read("beside.tif"));
    assert!(
        folder
            .run("export saved.toml --weights w.png")
            .succeeds()
            .stderr
            .contains("stretched over the terrain instead")
    );
    assert!(
        folder
            .run("export --grid 4x4 --texture far.tif --weights w.png --force")
            .succeeds()
            .stderr
            .contains("the terrain is not")
    );
}

#[test]
fn a_satellite_s_counts_are_stretched_and_bands_are_chosen() {
    let folder = with_photo();
    for (name, options) in [
        ("counts.tif", "-ot UInt16 -scale 0 255 0 3000"),
        ("signed.tif", "-ot Int16 -scale 0 255 -200 2800"),
        ("landsat.tif", "-ot UInt16 -scale 0 255 7000 16000"),
        ("reflectance.tif", "-ot Float32 -scale 0 255 0 0.3"),
        ("counts.png", "-ot UInt16 -scale 0 255 0 3000"),
    ] {
        folder.gdal(&format!("gdal_translate -q {options} photo.tif {name}"));
        let (scene, notes) = draped(&folder, name, None);
        assert!(notes.contains(name) && notes.contains("stretched"), "{notes}");
        // Red runs from the darkest value on the terrain to the brightest.
        let reds: Vec<_> = (0..SAMPLES.x).map(|x| shown_at(&scene, UVec2::new(x, 20)).unwrap()[0]).collect();
        assert!(
            reds.is_sorted() && reds[0] < 40.0 && reds[60] > 240.0 && (90.0..170.0).contains(&reds[30]),
            "{name}: {reds:?}"
        );
    }
    // Some cloud does not make the land dark.
    let cloudy =
        ImageBuffer::from_fn(250, 200, |x, y| Rgb([if y % 25 == 0 { 45_000 } else { 7000 + 40 * x as u16 }; 3]));
    cloudy.save(folder.path("cloudy.png")).unwrap();
    folder.gdal(&format!("gdal_translate -q {PLACE} cloudy.png cloudy.tif"));
    let land = [0, 60].map(|x| shown_at(&draped(&folder, "cloudy.tif", None).0, UVec2::new(x, 5)).unwrap()[0]);
    assert!(land[0] < 60.0 && land[1] > 140.0, "{land:?}");
    // A dark picture with no place is left as it is.
    ImageBuffer::from_fn(8, 8, |x, _| Rgb([257 * (40 + x as u16); 3])).save(folder.path("dark.png")).unwrap();
    assert_eq!(draped(&folder, "dark.png", None).0.ground.image.unwrap().pixels[(2, 0)].0, [42, 42, 42, 255]);

    for (options, bands) in [
        (
            "-b 3 -b 2 -b 1 -b 2 -b 2 -colorinterp gray,undefined,undefined,undefined,undefined -co PHOTOMETRIC=MINISBLACK",
            Some([3, 2, 1]),
        ),
        ("-b 3 -b 2 -b 1 -colorinterp blue,green,red -co PHOTOMETRIC=MINISBLACK", None),
        ("-b 3 -b 3 -b 2 -b 1 -co PHOTOMETRIC=RGB -colorinterp red,green,blue,undefined", Some([4, 3, 2])),
        ("-b 1 -b 2 -b 3 -b 1 -co PHOTOMETRIC=RGB -co ALPHA=YES", None),
        ("-b 2 -b 3 -b 1 -of PNG", Some([3, 1, 2])),
    ] {
        folder.gdal(&format!("gdal_translate -q {options} photo.tif bands.tif"));
        assert_in_place(&draped(&folder, "bands.tif", bands).0, UVec2::ZERO, options);
    }
    folder.run("export dem.tif --texture photo.tif --bands 4,3,2 --weights w.png").fails(1, &["band 4", "has 3"]);
    folder.run("export dem.tif --bands 4,3,2 --weights w.png").fails(1, &["--texture"]);
}

#[test]
fn palettes_and_exif_rotation_give_the_picture_that_a_viewer_shows() {
    let folder = with_photo();
    let colours = [[200, 30, 30], [30, 200, 30], [30, 30, 200], [200, 200, 30]];
    let index = |x: u32, y: u32| (x / 9 + 2 * (y / 8)) as u8;
    let upright = RgbImage::from_fn(18, 16, |x, y| Rgb(colours[usize::from(index(x, y))]));
    let mut encoder = png::Encoder::new(std::fs::File::create(folder.path("indexed.png")).unwrap(), 18, 16);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(colours.as_flattened());
    let indices: Vec<_> = grid::points(UVec2::new(18, 16)).map(|at| index(at.x, at.y)).collect();
    encoder.write_header().unwrap().write_image_data(&indices).unwrap();
    let pixels_of = |name: &str| -> RgbaImage { draped(&folder, name, None).0.ground.image.unwrap().pixels.clone() };
    for options in ["", "-co NBITS=2 -co COMPRESS=LZW", "-co NBITS=4 -co ENDIANNESS=BIG -co BIGTIFF=YES", "-ot UInt16"]
    {
        folder.gdal(&format!("gdal_translate -q {options} indexed.png palette.tif"));
        assert!(pixels_of("palette.tif") == DynamicImage::from(upright.clone()).into_rgba8(), "{options}");
    }

    // EXIF's orientation 6 says that the stored picture must be turned clockwise.
    let exif = [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0".as_slice(), &[0; 4]].concat();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new_with_quality(
        std::fs::File::create(folder.path("phone.jpg")).unwrap(),
        100,
    );
    image::ImageEncoder::set_exif_metadata(&mut encoder, exif).unwrap();
    image::imageops::rotate270(&upright).write_with_encoder(encoder).unwrap();
    let found = pixels_of("phone.jpg");
    assert_eq!(found.dimensions(), (18, 16));
    for at in [(2, 2), (15, 2), (2, 13), (15, 13)] {
        assert!((0..3).all(|channel| found[at][channel].abs_diff(upright[at][channel]) < 12), "{at:?}");
    }
}

fn weights_of(scene: &Scene) -> Vec<[f32; 3]> {
    let lit = scene.tile_source().unwrap();
    let weights = Weights::new(scene, &*lit, scene.terrain.region()).unwrap();
    scene.terrain.region().points().map(|at| *weights.at(at.as_dvec2()).first_chunk().unwrap()).collect()
}

#[test]
fn a_splat_map_lies_where_it_belongs_and_leaves_the_base_where_it_ends() {
    let folder = with_photo();
    folder.gdal("gdal_translate -q -srcwin 0 0 125 200 photo.tif west.tif");
    folder.gdal("gdalwarp -q -r bilinear -t_srs EPSG:3413 -dstalpha west.tif turned.tif");
    folder.gdal("gdal_translate -q -ot Float32 west.tif floats.tif");
    for name in ["west.tif", "turned.tif", "floats.tif"] {
        let (scene, _) = load(&folder, "dem.tif", |options| options.ground.splats = vec![folder.path(name)]).unwrap();
        for (at, found) in grid::points(SAMPLES).zip(weights_of(&scene)).filter(|(at, _)| at.x != 29 && at.x != 30) {
            let expected = if at.x < 30 { expected_at(at) } else { [1.0, 0.0, 0.0] };
            let shares = expected.map(|weight| weight / expected.iter().sum::<f64>());
            assert!(is_near(Some(found.map(f64::from)), shares, 0.012), "{name} at {at}: {found:?} is not {shares:?}");
        }
    }
}

#[test]
fn a_mask_that_a_gis_has_burnt_in_has_full_weight_in_any_type() {
    let folder = with_photo();
    for (kind, value) in [("Byte", 1), ("Byte", 255), ("UInt16", 255), ("Int16", 1), ("UInt16", 65535), ("Float32", 1)]
    {
        folder.gdal(&format!("gdal_create -outsize 8 8 -ot {kind} -burn {value} {PLACE} mask.tif"));
        let (scene, _) =
            load(&folder, "dem.tif", |options| options.ground.splats = vec![folder.path("mask.tif"); 2]).unwrap();
        assert!(weights_of(&scene).iter().all(|weights| weights[2] > 0.999), "{value} in {kind}");
    }
}

#[test]
fn images_follow_a_crop_and_a_save_keeps_them_in_place_without_their_files() {
    let folder = with_photo();
    folder.gdal("gdalwarp -q -r bilinear -t_srs EPSG:4326 photo.tif degrees.tif");
    folder.gdal("gdal_translate -q -co WORLDFILE=YES degrees.tif world.png");
    let plain =
        RgbImage::from_fn(SAMPLES.x, SAMPLES.y, |x, y| Rgb(expected_at(UVec2::new(x, y)).map(|it| it.round() as u8)));
    plain.save(folder.path("samples.png")).unwrap();
    let first = UVec2::new(20, 10);
    for name in ["degrees.tif", "world.png", "samples.png"] {
        let mut flags = SceneOptions::default();
        flags.terrain.read.crop = Some(Region { first, last: UVec2::new(45, 30) });
        flags.ground.layers = ["grass", "rock", "snow"].map(|name| PathBuf::from(name).into()).into();
        (flags.ground.texture, flags.ground.splats) = (Some(folder.path(name)), vec![folder.path(name)]);
        let mut document = Document::open(Some(&folder.path("dem.tif")), &flags, &mut Vec::new()).unwrap();
        let weights = weights_of(&document.scene);
        let [red, green, blue] = expected_at(first);
        assert!((f64::from(weights[0][1]) - green / (red + green + blue)).abs() < 0.012, "{name}");
        assert_in_place(&document.scene, first, name);

        for saved in ["named.toml", "copied.toml"] {
            document.save_copy(&folder.path(&format!("{name}-{saved}"))).unwrap();
            let reopened = strokes::open(&folder, &format!("{name}-{saved}")).scene;
            assert_in_place(&reopened, first, &format!("{name}, {saved}"));
            assert!(weights_of(&reopened) == weights, "{name}, {saved}");
            let _ = std::fs::remove_file(folder.path(name));
        }
    }
}

#[test]
fn a_save_keeps_the_weights_of_a_splat_map_that_had_to_be_converted() {
    let folder = with_photo();
    folder.gdal("gdal_translate -q plain.png plain.vrt");
    folder.gdal("gzip -k plain.png");
    for name in ["plain.vrt", "plain.png.gz"] {
        let flags = format!("dem.tif --layer grass --layer rock --layer snow --splat {name}");
        folder.run(&format!("export {flags} -o saved.toml --weights before.png --force")).succeeds();
        folder.run("export saved.toml --weights after.png --force").succeeds();
        assert!(folder.read("before.png") == folder.read("after.png"), "{name}");
    }
}

#[test]
fn a_saved_scene_can_be_cropped_with_its_paint_and_voids() {
    let folder = Folder::new();
    strokes::write_survey(&folder, SAMPLES);
    let mut document = strokes::open(&folder, "survey.asc");
    let brush = oreum::edit::Brush { tool: oreum::edit::Tool::Paint(2), radius: 60.0, strength: 1.0, falloff: 0.5 };
    strokes::Stroke::still(brush, DVec2::new(200.0, 130.0), 0.5).apply(&mut document);
    document.save_copy(&folder.path("saved.toml")).unwrap();
    let crop = Region { first: UVec2::new(20, 10), last: UVec2::new(45, 30) };
    let (part, _) = load(&folder, "saved.toml", |options| {
        (options.terrain.read.crop, options.ground.layers) = (Some(crop), Vec::new())
    })
    .unwrap();
    let state =
        |scene: &Scene, at| (scene.terrain.height(at), scene.terrain.is_void(at), scene.paint.as_ref().unwrap().at(at));
    assert!(part.terrain.has_voids() && (0..4).any(|layer| part.paint.as_ref().unwrap().of_layer(layer).is_some()));
    assert!(crop.points().all(|at| state(&part, at - crop.first) == state(&document.scene, at)));
    folder.run("info saved.toml --flip-rows").fails(1, &["--flip-rows"]);
}
