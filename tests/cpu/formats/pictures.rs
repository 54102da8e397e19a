use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};
use image::{DynamicImage, GrayImage, ImageBuffer, Luma, Rgb, RgbImage, Rgba, RgbaImage};
use oreum::formats::read_picture;
use oreum::glam::UVec2;

use super::{Info, hill};
use crate::common::program::Folder;

fn png(width: u32, height: u32, data: &[u8], set_up: impl FnOnce(&mut png::Encoder<&mut Vec<u8>>)) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    set_up(&mut encoder);
    encoder.write_header().unwrap().write_image_data(data).unwrap();
    bytes
}

pub fn exr(folder: &Folder, name: &str, size: UVec2, channels: &[(&str, Vec<f32>)]) {
    let channels = channels.iter().map(|(name, values)| AnyChannel::new(*name, FlatSamples::F32(values.clone())));
    let image = Image::from_channels((size.x as usize, size.y as usize), AnyChannels::sort(channels.collect()));
    image.write().non_parallel().to_file(folder.path(name)).unwrap();
}

#[test]
fn sixteen_bits_survive_in_every_form_and_reach_the_top_of_a_range() {
    let folder = Folder::new();
    let grey = DynamicImage::from(ImageBuffer::<Luma<u16>, _>::from_raw(2, 2, vec![1000, 1001, 1002, 65535]).unwrap());
    for picture in [grey.to_luma_alpha16().into(), grey.to_rgb16().into(), grey.to_rgba16().into(), grey] {
        picture.save(folder.path("a.png")).unwrap();
        Info::of(&folder, "a.png --height-scale 1").assert_heights([1000, 1001, 1002, 65535]);
    }
    assert_eq!(Info::of(&folder, "a.png --height-range 0,320.574").number("max"), 320.574);
}

#[test]
fn grey_is_grey_in_every_format_and_under_the_wrong_extension() {
    let (folder, heights) = (Folder::new(), hill(UVec2::new(13, 7), 255.0));
    let grey =
        DynamicImage::from(GrayImage::from_raw(13, 7, heights.iter().map(|&height| height as u8).collect()).unwrap());
    grey.save(folder.path("a.pgm")).unwrap();
    Info::of(&folder, "a.pgm --height-scale 1").assert_heights(heights.clone());
    for name in ["a.png", "a.bmp", "a.tga", "a.webp"] {
        for picture in [grey.clone(), grey.to_rgb8().into(), grey.to_rgba8().into()] {
            picture.save(folder.path(name)).unwrap();
            Info::of(&folder, &format!("{name} --height-scale 1")).assert_heights(heights.clone());
        }
    }
    grey.to_rgb8().save(folder.path("a.jpg")).unwrap();
    folder.write("really-jpeg.png", folder.read("a.jpg"));
    let mean = f64::from(heights.iter().sum::<f32>()) / 91.0;
    assert!((Info::of(&folder, "really-jpeg.png --height-scale 1").number("mean") - mean).abs() < 1.0);
}

#[test]
fn stored_numbers_ignore_gamma_and_keep_their_own_range() {
    let folder = Folder::new();
    folder.write("gamma.png", png(2, 2, &[0, 64, 128, 255], |png| png.set_source_gamma(png::ScaledFloat::new(0.25))));
    Info::of(&folder, "gamma.png --height-scale 1").assert_heights([0, 64, 128, 255]);
    folder.write("two.png", png(2, 2, &[0b0001_0000, 0b1011_0000], |png| png.set_depth(png::BitDepth::Two)));
    Info::of(&folder, "two.png --height-scale 1").assert_heights([0, 1, 2, 3]);
    Info::of(&folder, "two.png --height-range 0,30").assert_heights([0, 10, 20, 30]);
    let palette = png(2, 2, &[0, 1, 1, 0], |png| {
        png.set_color(png::ColorType::Indexed);
        png.set_palette(vec![200, 200, 200, 7, 7, 7]);
    });
    folder.write("palette.png", palette);
    Info::of(&folder, "palette.png --height-scale 1").assert_heights([200, 7, 7, 200]);
    folder.write("a.pgm", "P2\n# a comment\n2 2\n4000\n0 1 1999 4000\n");
    Info::of(&folder, "a.pgm --height-scale 1").assert_heights([0, 1, 1999, 4000]);
    Info::of(&folder, "a.pgm --height-range 0,8000").assert_heights([0, 2, 3998, 8000]);
}

#[test]
fn the_top_left_is_north_west_whichever_way_the_rows_are_stored() {
    let folder = Folder::new();
    for (is_top_down, rows) in [(true, [[255_u8, 0, 0, 0], [0; 4]]), (false, [[0; 4], [255, 0, 0, 0]])] {
        let grey = rows.concat();
        let header = [66 + 12, 0, 54, 40, 4, if is_top_down { -2 } else { 2 }, 24 << 16 | 1, 0, 24, 0, 0, 0, 0];
        let rgb = grey.iter().flat_map(|&grey| [grey; 3]);
        folder.write(
            "a.bmp",
            b"BM".iter().copied().chain(header.into_iter().flat_map(i32::to_le_bytes)).chain(rgb).collect::<Vec<_>>(),
        );
        folder.write(
            "a.tga",
            [&[0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 4, 0, 2, 0, 8, u8::from(is_top_down) << 5], &grey[..]].concat(),
        );
        for name in ["a.bmp", "a.tga"] {
            Info::of(&folder, &format!("{name} --height-scale 1")).assert_heights([255, 0, 0, 0, 0, 0, 0, 0]);
            assert_eq!(read_picture(&folder.path(name)).unwrap().into_luma8()[(0, 0)].0, [255], "as a splat map");
        }
    }
}

#[test]
fn colour_needs_an_encoding_and_tiles_decode_to_metres() {
    let folder = Folder::new();
    let pixels = [[1, 134, 160, 255], [1, 173, 177, 255], [1, 134, 150, 255], [9, 9, 9, 0]];
    RgbaImage::from_fn(2, 2, |x, y| Rgba(pixels[(2 * y + x) as usize])).save(folder.place("1/0/0.png")).unwrap();
    folder.run("info 1/0/0.png").fails(1, &["--encoding", "may be terrain-rgb"]);
    let tile = Info::of(&folder, "1/0/0.png --encoding terrain-rgb");
    tile.assert_heights([0.0, 1000.1, -1.0, f64::NAN]);
    // Half of the equator over two samples, at latitude 66.513, times WGS 84's radii of curvature there.
    tile.assert_cell([1.002_827, 1.001_756].map(|radius| 20_037_508.0 / 2.0 * 0.398_536 * radius));

    // One coloured pixel is enough.
    RgbImage::from_fn(2, 2, |x, y| Rgb([128, 128, if x + y == 2 { 64 } else { 128 }]))
        .save(folder.path("a.bmp"))
        .unwrap();
    folder.run("info a.bmp").fails(1, &["--encoding"]);
    Info::of(&folder, "a.bmp --encoding terrarium").assert_heights([128.5, 128.5, 128.5, 128.25]);
    Info::of(&folder, "a.bmp --encoding red --height-scale 1").assert_heights([128; 4]);
    Info::of(&folder, "a.bmp --encoding luma --height-scale 1").assert_heights([
        128.0,
        128.0,
        128.0,
        128.0 - 64.0 * 0.0722,
    ]);
}

#[test]
fn exr_keeps_full_floats_from_any_lone_channel_or_from_grey() {
    let (folder, size) = (Folder::new(), UVec2::new(3, 2));
    let heights = vec![1000.0, 1000.125, f32::NAN, -3.5, 0.0, 8848.86];
    for names in
        [&["Y"][..], &["R"], &["elevation"], &["R", "G", "B"], &["A", "Y"], &["terrain.B", "terrain.G", "terrain.R"]]
    {
        exr(&folder, "a.exr", size, &names.iter().map(|name| (*name, heights.clone())).collect::<Vec<_>>());
        Info::of(&folder, "a.exr").assert_heights(heights.clone());
    }
    exr(
        &folder,
        "a.exr",
        size,
        &[("R", vec![0.0, 0.25, 0.5, 0.5, 0.5, 0.5]), ("G", vec![0.0; 6]), ("B", vec![0.0; 6])],
    );
    folder.run("info a.exr").fails(1, &["--encoding"]);
    Info::of(&folder, "a.exr --encoding red").assert_heights([0.0, 0.1, 0.2, 0.2, 0.2, 0.2]);
}
